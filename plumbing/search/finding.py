"""Finds the newest rows that have some keys, in one query."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL

from plumbing.search.fields import BLOCK_SIZE, INDEXED_KEYS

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


def has_keys(keys: Sequence[str], path: str = "") -> Q:
    """Uses no index, so it is for rows that something else has narrowed down."""
    return Q(*((f"{path}search_keys__contains", f" {key}") for key in keys))


def newest_matches(
    model: type[Model], keys: Sequence[str], *, among: QuerySet[Any], column: str = "id", equals: str = "pk"
) -> list[int]:
    """`column` of the newest `MOST_MATCHES` rows with these keys, where it is the field `equals` of a row `among`."""
    if not keys:
        return []
    among = among.order_by()
    if connection.vendor != "postgresql":
        rows = model._base_manager.filter(has_keys(keys), Exists(among.filter(**{equals: OuterRef(column)})))
        return list(rows.order_by("-pk").values_list(column, flat=True)[:MOST_MATCHES])

    try:
        allowed = among.filter(**{equals: RawSQL("hit.value", [])}).values("pk")[:1]
        allowed_sql, parameters = allowed.query.sql_with_params()
    except EmptyResultSet:
        return []
    sql = _BY_BLOCK.format(
        table=connection.ops.quote_name(model._meta.db_table),
        column=connection.ops.quote_name(column),
        size=BLOCK_SIZE,
        indexed=INDEXED_KEYS,
        allowed=allowed_sql,
        limit=MOST_MATCHES,
    )
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")  # The planner expects to read every block, and would compile for longer.
        cursor.execute(sql, [" ".join(f"#{key}" for key in keys), *parameters])
        return [value for (value,) in cursor.fetchall()]
