"""Search a knowledge base, and find nothing when nothing in it answers."""

from scenarios.search.index import Entry, SearchIndex

__all__ = ["Entry", "SearchIndex"]
