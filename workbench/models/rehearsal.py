"""Saved conversations with expectations, and their runs."""
