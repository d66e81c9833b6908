"""Reads documents from the web: one file, one page or a small site."""
