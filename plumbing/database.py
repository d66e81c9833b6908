"""Transactions and connections, for SQLite and PostgreSQL alike."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction

_sqlite_writer = threading.RLock()

# A process that freezes or drops off the network would keep its row locks for hours, and every worker would queue
# behind them. This is short enough that their leases outlast the wait.
_LONGEST_SILENCE = "10s"
_SYNC_AT_CHECKPOINTS = 1  # SQLite's NORMAL, which cannot corrupt a database that has a write-ahead log.
_OUTAGE_CODES = ("25P03", "25006")  # Silent for too long; read-only, as during a fail-over.


@contextmanager
def write_transaction(*, may_be_slow: bool = False) -> Iterator[None]:
    """A short transaction that writes. Never make a network call inside one."""
    is_limited = connection.vendor != "sqlite" and not connection.in_atomic_block and not may_be_slow
    with autocommit_writes(), transaction.atomic():
        if is_limited:
            postgresql: Any = connection
            postgresql.begin_with(f"SET LOCAL idle_in_transaction_session_timeout = '{_LONGEST_SILENCE}'")
        yield


def autocommit_writes() -> AbstractContextManager[object]:
    """For statements that each stand alone, and so need no transaction around them.

    SQLite has one writer and makes the others sleep and poll, so a process's writers queue on a lock instead.
    Inside a transaction the database's own lock is already held, and taking ours could deadlock.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return nullcontext()
    connection.ensure_connection()  # First, since those who have the connections may be waiting for the lock.
    return _sqlite_writer


@contextmanager
def unflushed_writes() -> Iterator[None]:
    """Autocommit writes that skip SQLite's fsync. The next ordinary commit flushes them, moments later.

    Only for what a power cut may take back: a job's lease, and an open attempt's prompt or token count.
    """
    with autocommit_writes():
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            yield
            return
        sqlite = connection.connection
        [(usual,)] = sqlite.execute("PRAGMA synchronous")
        sqlite.execute(f"PRAGMA synchronous = {min(usual, _SYNC_AT_CHECKPOINTS)}")
        try:
            yield
        finally:
            sqlite.execute(f"PRAGMA synchronous = {usual}")


def has_tables() -> bool:
    """Whether Roteiro was ever set up in this database."""
    return "plumbing_job" in connection.introspection.table_names()


def is_outage(error: Exception) -> bool:
    """Whether the database is away, which is no fault of the code that met the error."""
    code = getattr(error.__cause__, "sqlstate", None)
    return isinstance(error, OperationalError | InterfaceError) or code in _OUTAGE_CODES


def release_connection() -> None:
    """Return this thread's connection to the pool, so that threads which wait for a far end do not use it up."""
    if not connection.in_atomic_block:
        connection.close()
