"""Search a knowledge base, and find nothing when nothing in it answers."""

from scenarios.search.articles import Entry
from scenarios.search.index import SearchIndex

__all__ = ["Entry", "SearchIndex"]
