"""Query-planner hints that keep a figure's cost to that of its period, however long the history."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import BooleanField, Func, QuerySet, Subquery
from django.db.models.expressions import RawSQL


class InSubquery(Func):
    """Like `column__in=rows`, but `rows` are found first: PostgreSQL may otherwise start from the whole other table."""

    template, arg_joiner = "(%(expressions)s)", " IN "

    def __init__(self, column: str, rows: QuerySet[Any], key: str = "pk") -> None:
        super().__init__(column, Subquery(rows.values(key)), output_field=BooleanField())

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s))", arg_joiner=" = ANY(ARRAY")


@contextmanager
def force_index_scans() -> Iterator[None]:
    """Make PostgreSQL use indexes: it prices recent rows as if they were on disk, and would scan years of history.

    The same high estimates make it compile these queries, which takes longer than running them.
    """
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        switches = ["enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit"]
        cursor.execute("SELECT set_config(name, 'off', true) FROM unnest(%s::text[]) AS name", [switches])
        yield


def as_subquery(ids: Collection[int]) -> RawSQL:
    """The ids as a subquery with one parameter, since SQLite limits how many a query may have."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [list(ids)])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])
