"""Stored articles and tables: looking them up, changing them, and taking a change back."""

from scenarios.knowledge.freshness import has_changed_since, last_edits, still_holding

__all__ = ["has_changed_since", "last_edits", "still_holding"]
