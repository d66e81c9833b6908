"""Moves a table's rows in SQL, so that no manager hides one, no field rewrites one and no secret is decrypted."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from typing import Any

from django.db import connection
from django.db.models import Field, Model

from config.operations.backups.archive import Row

Convert = Callable[[Any], Any]
_ROWS_AT_ONCE = 500


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)  # SQLite keeps no zone.


# JSON stays as its text, which keeps `null` apart from an empty column.
_AS_THEY_ARE = ("AutoField", "IntegerField", "FloatField", "CharField", "SlugField", "TextField", "JSONField")
_TO_FILE: dict[str, Convert] = {
    "BooleanField": bool,
    "DateField": date.isoformat,
    "DateTimeField": lambda moment: _in_utc(moment).isoformat(timespec="microseconds"),
    "UUIDField": lambda value: str(uuid.UUID(str(value))),
    "GenericIPAddressField": str,
}
# PostgreSQL reads each value as it is in the file.
_TO_SQLITE: dict[str, Convert] = {
    "DateTimeField": lambda text: str(datetime.fromisoformat(text).replace(tzinfo=None)),
    "UUIDField": lambda text: uuid.UUID(text).hex,
}


def columns_of(model: type[Model]) -> list[str]:
    return [field.column for field in model._meta.local_concrete_fields if field.column]


def read_rows(model: type[Model]) -> Iterator[Row]:
    columns, quote = columns_of(model), connection.ops.quote_name
    query = f"SELECT {', '.join(map(quote, columns))} FROM {quote(model._meta.db_table)}"
    convert = _converter(model, columns, _TO_FILE)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"{query} ORDER BY {quote(str(model._meta.pk.column))}")
        while batch := cursor.fetchmany(_ROWS_AT_ONCE):
            yield from map(convert, batch)


def write_rows(model: type[Model], columns: list[str], rows: Iterable[Row]) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")  # A migration may have added rows.
        if connection.vendor == "sqlite":
            insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})"
            converted: Any = map(_converter(model, columns, _TO_SQLITE), rows)  # SQLite takes them one at a time.
            cursor.executemany(insert, converted)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


def _converter(model: type[Model], columns: list[str], by_type: dict[str, Convert]) -> Callable[[Iterable[Any]], Row]:
    types = {field.column: _type_of(field) for field in model._meta.local_concrete_fields}
    steps = [(index, by_type[types[column]]) for index, column in enumerate(columns) if types[column] in by_type]

    def convert(values: Iterable[Any]) -> Row:
        row = list(values)
        for index, step in steps:
            if row[index] is not None:
                row[index] = step(row[index])
        return row

    return convert


def _type_of(field: Field[Any, Any]) -> str:
    if target := getattr(field, "target_field", None):
        return _type_of(target)
    name = field.get_internal_type()
    if name not in _TO_FILE and not name.endswith(_AS_THEY_ARE):
        raise NotImplementedError(f"Backups do not know how to write a {name}, such as {field}.")
    return name
