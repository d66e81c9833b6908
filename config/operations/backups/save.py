"""Saves a backup of the whole database as it was at one moment, while others go on writing to it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import IO

from django.db import connection

from config.operations.backups.archive import BackupError, Header, Section, write_archive
from config.operations.backups.files import FileReport, read_files
from config.operations.backups.rows import columns_of, read_rows
from config.operations.backups.schema import Schema, applied_migrations, has_rows, our_tables
from config.operations.stored_secrets import unreadable_secrets
from plumbing.models import StoredFile

# A session's row is enough to sign in with, and a worker's would make a restored copy seem to be running.
# The clock that was read is the machine's. A password link that has been used since must not come back.
LEFT_OUT = (
    "django_session",
    "plumbing_worker",
    "plumbing_clockreading",
    "workbench_passwordlink",
    "workbench_linkrequest",
    "workbench_countedattempt",
)
# A database with rows in these alone has been started, but holds nothing of anyone's.
_FILLED_BY_ITSELF = {
    "django_migrations",
    "django_content_type",
    "auth_permission",
    "auth_group",
    "auth_group_permissions",
    "plumbing_job",
    *LEFT_OUT,
}


@dataclass(frozen=True)
class Saved:
    rows: int
    fits_the_key: bool  # Whether this process's secret key is the one to keep with it.
    files: FileReport


def save_backup(file: IO[bytes], *, now: datetime, with_files: bool = True) -> Saved:
    """Migrates nothing, so that a newer release can back up before it upgrades."""
    with ExitStack() as snapshot:
        snapshot.enter_context(_snapshot())
        if not (migrations := applied_migrations()) or not holds_data():
            raise BackupError("The database is empty. Check DATABASE_URL and ROTEIRO_DATA_DIR.")
        models = Schema(migrations).models()
        fits_the_key = not unreadable_secrets(models.values())
        has_files = with_files and StoredFile._meta.db_table in models
        stored = list(StoredFile.objects.only("uid", "size", "storage_id").order_by("pk")) if has_files else []

        def sections() -> Iterator[Section]:
            for table, model in models.items():
                if table not in LEFT_OUT:
                    yield Section(table, columns_of(model), read_rows(model))
            snapshot.close()  # Before the storage is called.

        header, report = Header(version("roteiro"), now.isoformat(timespec="seconds"), migrations), FileReport()
        return Saved(write_archive(file, header, sections(), read_files(stored, report)), fits_the_key, report)


def holds_data() -> bool:
    return any(has_rows(table) for table in our_tables() if table not in _FILLED_BY_ITSELF)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Django's own transaction would take SQLite's write lock, and let PostgreSQL show later commits."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
