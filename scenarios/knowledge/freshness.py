"""Whether what a lookup said is still what the knowledge says."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, Protocol, TypeVar

from django.db.models import QuerySet

from scenarios.knowledge.indexes import UNSAVED_ID
from scenarios.models import Article, KnowledgeBase, Table


class StoredLookup(Protocol):
    """A stored `ToolOutput`."""

    @property
    def started_at(self) -> datetime: ...
    @property
    def article_ids(self) -> Any: ...
    @property
    def table_ids(self) -> Any: ...
    @property
    def holds_until(self) -> date | None: ...


Call = TypeVar("Call", bound=StoredLookup)


def fresh_calls(calls: Iterable[Call], *, today: date) -> list[Call]:
    """The calls whose knowledge has not been edited, deleted or outdated since. `today` is the inbox's."""
    calls = [call for call in calls if call.holds_until is None or today <= call.holds_until]
    quoted_articles = Article.objects.filter(pk__in={pk for call in calls for pk in call.article_ids})
    quoted_tables = Table.objects.filter(pk__in={pk for call in calls for pk in call.table_ids})
    articles, tables = (dict(rows.values_list("pk", "updated_at")) for rows in (quoted_articles, quoted_tables))

    def is_unedited(call: Call) -> bool:
        edits = [*(articles.get(pk) for pk in call.article_ids if pk != UNSAVED_ID), *map(tables.get, call.table_ids)]
        return all(edited_at is not None and edited_at <= call.started_at for edited_at in edits)

    return list(filter(is_unedited, calls))


def has_changed_since(bases: QuerySet[KnowledgeBase], moment: datetime) -> bool:
    """Whether any of their articles or tables was added or edited after it."""
    return (
        bases.filter(articles__updated_at__gt=moment).exists() or bases.filter(tables__updated_at__gt=moment).exists()
    )
