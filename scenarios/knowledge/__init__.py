"""Stored articles and tables: looking them up, changing them, and taking a change back."""
