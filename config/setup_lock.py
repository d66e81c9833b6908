"""A lock across processes, so that those which start together take turns at migrating and making the first rows."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from django.db import DEFAULT_DB_ALIAS, connection, connections

_ADVISORY_KEY = int.from_bytes(b"roteiro")


def setup_lock() -> AbstractContextManager[None]:
    """Waits for its turn, and must not be nested. The lock has a connection of its own, and dies with the process."""
    return _lock_beside_the_file() if connection.vendor == "sqlite" else _advisory_lock()


@contextmanager
def _advisory_lock() -> Iterator[None]:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder, holder.cursor() as cursor:
        holder.set_autocommit(False)  # A lock for one transaction also holds behind a pooler such as PgBouncer.
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_ADVISORY_KEY])
        yield


@contextmanager
def _lock_beside_the_file() -> Iterator[None]:
    """An empty database is a file lock that works on every system."""
    with connection.wrap_database_errors:
        holder = sqlite3.connect(f"{connection.settings_dict['NAME']}.lock", timeout=0.5, isolation_level=None)
    with closing(holder):
        while not _try_to_lock(holder):
            pass  # Each wait is short, so that Ctrl+C is heard.
        yield


def _try_to_lock(holder: sqlite3.Connection) -> bool:
    with connection.wrap_database_errors:
        try:
            holder.execute("PRAGMA journal_mode=MEMORY")  # Or the lock could not be had on a full disk.
            holder.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
    return True
