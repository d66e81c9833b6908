"""Extraction of typed values (money, dates, phones…) from text. One module a kind; `kinds` lists them."""
