"""Finds the newest rows that have some keys, in one query."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL

from plumbing.search.fields import BLOCK_SIZE, INDEXED_KEYS
from plumbing.search.sqlite_index import index_name

MOST_MATCHES = 1000

# "id + 0", OFFSET 0 and the scalar subquery keep the planner from any plan that reads a whole table.
_BY_BLOCK = """
    SELECT hit.value
    FROM generate_series(
        (SELECT max(id) / {size} FROM {table}), (SELECT min(id) / {size} FROM {table}), -1
    ) AS block, LATERAL (
        SELECT {column} AS value FROM {table}
        WHERE {indexed} @> string_to_array(replace(%s, '#', block::text), ' ')
        ORDER BY id + 0 DESC OFFSET 0
    ) AS hit
    WHERE ({allowed}) IS NOT NULL
    LIMIT {limit}
"""
# CROSS JOIN makes SQLite start from the index, which gives the newest rows first.
_BY_FTS5 = """
    SELECT hit.{column} FROM {index} CROSS JOIN {table} AS hit ON hit.id = {index}.rowid
    WHERE {index} MATCH %s AND EXISTS ({allowed})
    ORDER BY {index}.rowid DESC LIMIT {limit}
"""


def has_keys(keys: Sequence[str], path: str = "") -> Q:
    """Uses no index, so it is for rows that something else has narrowed down."""
    return Q(*((f"{path}search_keys__contains", f" {key}") for key in keys))


def newest_matches(
    model: type[Model], keys: Sequence[str], *, among: QuerySet[Any], column: str = "id", equals: str = "pk"
) -> list[int]:
    """`column` of the newest `MOST_MATCHES` rows with these keys, where it is the field `equals` of a row `among`."""
    if not keys:
        return []
    is_sqlite, quote = connection.vendor == "sqlite", connection.ops.quote_name
    try:
        value = RawSQL(f"hit.{quote(column)}" if is_sqlite else "hit.value", [])
        allowed, parameters = among.order_by().filter(**{equals: value}).values("pk")[:1].query.sql_with_params()
    except EmptyResultSet:
        return []
    names = {"table": quote(model._meta.db_table), "column": quote(column), "allowed": allowed, "limit": MOST_MATCHES}
    if is_sqlite:
        sql, wanted = _BY_FTS5.format(index=index_name(model), **names), " ".join(f'"{key}"' for key in keys)
        with connection.cursor() as cursor:
            return [value for (value,) in cursor.execute(sql, [wanted, *parameters])]

    sql = _BY_BLOCK.format(size=BLOCK_SIZE, indexed=INDEXED_KEYS, **names)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")  # The planner expects to read every block, and would compile for longer.
        cursor.execute(sql, [" ".join(f"#{key}" for key in keys), *parameters])
        return [value for (value,) in cursor.fetchall()]
