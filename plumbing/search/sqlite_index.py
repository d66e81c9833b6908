"""On SQLite, each `SearchIndex` is an FTS5 table of the same name, which triggers keep in step with `search_keys`.

It is derived data, so neither migrations nor backups hold it. Django drops a table's triggers whenever a migration
rebuilds it, and so does a restore: `build_missing_indexes` runs after every `migrate` and builds such an index anew.
"""

from collections.abc import Iterator
from time import sleep
from typing import Any

from django.apps import apps as current_apps
from django.db import connection
from django.db.models import Model

from plumbing.database import write_transaction
from plumbing.search.fields import SearchIndex

_PAGES_A_STEP = 500
_PAUSE_SECONDS = 0.005

_TABLE = """
    CREATE VIRTUAL TABLE {index} USING fts5(
        search_keys, content={table}, content_rowid=id, tokenize=ascii, detail=none, columnsize=0
    )
"""
_ADD = "INSERT INTO {index} (rowid, search_keys) VALUES (new.id, new.search_keys);"
_REMOVE = "INSERT INTO {index} ({index}, rowid, search_keys) VALUES ('delete', old.id, old.search_keys);"
_TRIGGERS = {
    "insert": "AFTER INSERT ON {table} BEGIN " + _ADD + " END",
    "delete": "AFTER DELETE ON {table} BEGIN " + _REMOVE + " END",
    "update": "AFTER UPDATE OF search_keys ON {table} WHEN old.search_keys != new.search_keys "
    "BEGIN " + _REMOVE + _ADD + " END",
}


def index_name(model: type[Model]) -> str:
    return next(index.name for index in model._meta.indexes if isinstance(index, SearchIndex))


def build_missing_indexes(*, apps: Any = current_apps, **signal: Any) -> None:
    for index, table in _indexes(apps):
        if not _has_triggers(index):
            _build(index, table)


def purge_deleted_keys() -> None:
    """FTS5 only marks a deleted row's keys, until it merges the parts that hold them. This merges every part."""
    for index, _table in _indexes(current_apps):
        pages = -_PAGES_A_STEP  # A negative number begins the merge, and a positive one goes on with it.
        while _merge(index, pages):
            pages = _PAGES_A_STEP
            sleep(_PAUSE_SECONDS)  # Lets other writers in.


def _indexes(apps: Any) -> Iterator[tuple[str, str]]:
    for model in apps.get_models() if connection.vendor == "sqlite" else ():
        yield from ((one.name, model._meta.db_table) for one in model._meta.indexes if isinstance(one, SearchIndex))


def _has_triggers(index: str) -> bool:
    with connection.cursor() as cursor:
        names = {name for (name,) in cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")}
    return names >= {f"{index}_{event}" for event in _TRIGGERS}


def _build(index: str, table: str) -> None:
    with write_transaction(), connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE IF EXISTS {index}")
        cursor.execute(_TABLE.format(index=index, table=table))
        cursor.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
        # With more, a few new messages would make a step of `purge_deleted_keys` do nothing, and so end it early.
        cursor.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('usermerge', 2)")
        for event, body in _TRIGGERS.items():
            cursor.execute(f"DROP TRIGGER IF EXISTS {index}_{event}")
            cursor.execute(f"CREATE TRIGGER {index}_{event} {body.format(index=index, table=table)}")


def _merge(index: str, pages: int) -> bool:
    """Whether there was anything to do, which FTS5 tells only by the number of rows changed."""
    with write_transaction(), connection.cursor() as cursor:
        before = connection.connection.total_changes
        cursor.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', %s)", [pages])
        return connection.connection.total_changes - before > 1
