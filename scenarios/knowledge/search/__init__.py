"""Search a knowledge base, and find nothing when nothing in it answers."""

from scenarios.knowledge.search.articles import Entry
from scenarios.knowledge.search.index import SearchIndex

__all__ = ["Entry", "SearchIndex"]
