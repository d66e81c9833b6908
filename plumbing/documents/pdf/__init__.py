"""Reads a PDF, working out its headings, paragraphs and tables from where each letter is drawn."""
