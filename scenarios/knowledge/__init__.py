"""Stored articles and tables: looking them up, changing them, and taking a change back."""

from scenarios.knowledge.freshness import has_changed_since, still_holding

__all__ = ["has_changed_since", "still_holding"]
