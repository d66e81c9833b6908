"""Searches stored articles."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from django.db.models import Count, Max, QuerySet

from scenarios.models import Article, KnowledgeBase
from scenarios.search import Entry, SearchIndex


def search_articles(query: str, *, bases: QuerySet[KnowledgeBase], language: str) -> list[Entry]:
    """The articles that answer `query`, best first. Empty when none does."""
    editions = bases.annotate(size=Count("articles"), edited=Max("articles__updated_at")).order_by("pk")
    return _search_index(language, tuple(editions.values_list("pk", "size", "edited"))).search(query)


def last_edits(article_ids: Iterable[int]) -> dict[int, datetime]:
    return dict(Article.objects.filter(pk__in=set(article_ids)).values_list("pk", "updated_at"))


@lru_cache(maxsize=32)
def _search_index(language: str, editions: tuple[tuple[int, int, datetime | None], ...]) -> SearchIndex:
    """Any edit changes a base's size or its latest edit time, and with them the cache key."""
    articles = Article.objects.filter(knowledge_base__in=[base_id for base_id, _size, _edited in editions])
    return SearchIndex([Entry(*row) for row in articles.values_list("pk", "question", "answer", "phrasings")], language)
