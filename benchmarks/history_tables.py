"""Writes millions of rows quickly. The columns come from the models, so a new one gets its default."""

import json
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from functools import lru_cache
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction

from plumbing.search.fields import SearchKeysField

_ROWS_A_WRITE = 20_000

# Both databases read these forms.
_AS_TEXT: dict[str, Callable[[Any], str]] = {
    "DateTimeField": lambda time: str(time.astimezone(UTC).replace(tzinfo=None)),
    "JSONField": json.dumps,
    "UUIDField": lambda uid: uid.hex,
}


class Table:
    def __init__(self, model: type[models.Model]) -> None:
        self.model = model
        self.count = 0
        self._fields = [field for field in model._meta.fields if not getattr(field, "generated", False)]
        self._places = {field.attname: place for place, field in enumerate(self._fields)}
        self._defaults = [field.get_default() for field in self._fields]
        self._uids = [place for place, field in enumerate(self._fields) if field.default is uuid.uuid4]
        kinds = enumerate(field.get_internal_type() for field in self._fields)
        self._conversions = [(place, _AS_TEXT[kind]) for place, kind in kinds if kind in _AS_TEXT]
        self._searched = [
            (place, lru_cache(100)(field.keys_for), field.sources)  # The bot says the same things again and again.
            for place, field in enumerate(self._fields)
            if isinstance(field, SearchKeysField)
        ]
        self._rows: list[list[Any]] = []

    def add(self, **values: Any) -> int:
        """Returns the row's id: its place in the table, unless one is given."""
        self.count += 1
        row = self._defaults.copy()
        values.setdefault("id", self.count)
        for place in self._uids:
            row[place] = uuid.uuid4()
        for name, value in values.items():
            row[self._places[name]] = value
        for place, keys_for, sources in self._searched:
            row[place] = keys_for(*(row[self._places[source]] for source in sources))
        for place, convert in self._conversions:
            if row[place] is not None:
                row[place] = convert(row[place])
        self._rows.append(row)
        if len(self._rows) >= _ROWS_A_WRITE:
            self.write()
        return values["id"]

    def write(self) -> None:
        columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in self._fields)
        target = f"{self.model._meta.db_table} ({columns})"
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in self._rows:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(self._fields))})", self._rows)
        self._rows.clear()


@contextmanager
def loading(tables: Sequence[Table]) -> Iterator[None]:
    """Indexes and foreign keys are made again afterwards, which is far quicker than keeping them up row by row."""
    set_aside = [pair for table in tables for pair in _indexes_and_keys(table.model._meta.db_table)]
    with connection.cursor() as cursor:
        for drop, _create in set_aside:
            cursor.execute(drop)
        with connection.constraint_checks_disabled():
            yield
            for table in tables:
                table.write()
        if connection.vendor == "postgresql":
            cursor.execute("SET maintenance_work_mem = '512MB'")
        for _drop, create in set_aside:
            cursor.execute(create)
        for statement in connection.ops.sequence_reset_sql(no_style(), [table.model for table in tables]):
            cursor.execute(statement)
        if connection.vendor == "postgresql":  # As autovacuum would. Nothing analyses a SQLite database by itself.
            cursor.execute("VACUUM ANALYZE")


def _indexes_and_keys(table: str) -> list[tuple[str, str]]:
    """The statements that drop each one and make it again."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "SELECT 'DROP INDEX ' || name, sql FROM sqlite_master "
                "WHERE type = 'index' AND tbl_name = %s AND sql IS NOT NULL",
                [table],
            )
        else:
            cursor.execute(
                """
                SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
                FROM pg_index WHERE indrelid = %(table)s::regclass AND NOT indisunique
                UNION ALL
                SELECT 'ALTER TABLE ' || conrelid::regclass || ' DROP CONSTRAINT ' || quote_ident(conname),
                       'ALTER TABLE ' || conrelid::regclass || ' ADD CONSTRAINT ' || quote_ident(conname) || ' '
                       || pg_get_constraintdef(oid)
                FROM pg_constraint WHERE conrelid = %(table)s::regclass AND contype = 'f'
                """,
                {"table": table},
            )
        return cursor.fetchall()
