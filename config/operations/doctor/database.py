"""Checks of the database, its tables, and the secrets in them."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from django.apps import apps
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from config.operations.backups.archive import BackupError
from config.operations.backups.schema import Schema, applied_migrations
from config.operations.stored_secrets import unreadable_secrets
from plumbing.diagnostics.checks import Check, Level

_MOST_DRIFT_SECONDS = 2
_CROWDED = 0.8
# The releases that have the fix for sqlite.org/wal.html#walresetbug: from each on, up to the next series.
_SOUND_SQLITE = (((3, 44, 6), (3, 45)), ((3, 50, 7), (3, 51)), ((3, 51, 3), (4,)))


def check_connection() -> Iterator[Check]:
    return _check_sqlite() if connection.vendor == "sqlite" else _check_postgresql()


def _check_sqlite() -> Iterator[Check]:
    path = Path(connection.settings_dict["NAME"])
    if not path.exists():  # Connecting would make it.
        yield Check(Level.FAILED, f"There is no {path}. Check ROTEIRO_DATA_DIR, or make it with `roteiro serve`.")
        return
    try:
        connection.introspection.table_names()
    except DatabaseError as error:
        text = f"{path} cannot be read. Check its owner, or move it away and restore a backup."
        yield Check(Level.FAILED, text, str(error))
        return
    yield Check(Level.OK, f"SQLite {sqlite3.sqlite_version}, in {path}.")
    if not any(first <= sqlite3.sqlite_version_info < end for first, end in _SOUND_SQLITE):
        yield Check(
            Level.WARNING,
            "This SQLite has a rare race that can corrupt a database when two connections write at once. Run one "
            "`roteiro serve` and keep backups; if it is busy, use PostgreSQL or a Python with SQLite 3.51.3 or later.",
        )


def _check_postgresql() -> Iterator[Check]:
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT current_setting('server_version'), current_setting('max_connections')::int, count(*) "
                "FROM pg_stat_activity WHERE datname IS NOT NULL"
            )
            version, most, in_use = cursor.fetchone()
    except DatabaseError as error:
        text = "PostgreSQL cannot be reached. Start it, or correct DATABASE_URL."
        yield Check(Level.FAILED, text, str(error).partition("\n")[0])
        return
    yield Check(Level.OK, f"PostgreSQL {version.split()[0]}, with {in_use} of {most} connections in use.")
    if in_use > most * _CROWDED:
        yield Check(Level.WARNING, "Connections are running out. Raise max_connections, or run fewer processes.")


def check_clock() -> Iterator[Check]:
    """Leases and deadlines are set by one machine and read by another. PostgreSQL's clock is the one they all see."""
    if connection.vendor == "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        drift = abs((cursor.fetchone()[0] - timezone.now()).total_seconds())
    if drift > _MOST_DRIFT_SECONDS:
        yield Check(Level.WARNING, f"This machine and the database are {drift:.0f} s apart. Turn on NTP on both.")
    else:
        yield Check(Level.OK, "This machine and the database agree on the time.")


def check_migrations() -> Iterator[Check]:
    try:
        Schema(applied_migrations())
    except BackupError as error:
        yield Check(Level.FAILED, str(error))
        return
    executor = MigrationExecutor(connection)
    if pending := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Check(Level.FAILED, f"{len(pending)} are not applied. Run `roteiro migrate`, or start `roteiro serve`.")
    else:
        yield Check(Level.OK, "All are applied.")


def check_secrets() -> Iterator[Check]:
    if unreadable := unreadable_secrets(apps.get_models()):
        text = (
            "Some were encrypted with another secret key. Put the original `secret_key` file back in the data folder, "
            "or set ROTEIRO_SECRET_KEY to its content. If it is lost, make a backup and restore it with "
            "--replace --forget-secrets."
        )
        yield Check(Level.FAILED, text, ", ".join(unreadable))
    else:
        yield Check(Level.OK, "The secret key decrypts all that are stored.")
