"""Typed values read from text. One module a kind; `kinds` registers them."""
