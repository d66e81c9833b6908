"""The `roteiro` command: Django's own, with the database made ready first."""

import gc
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from config.database import database_settings
from config.environment import data_folder, read_environment
from config.setup_lock import setup_lock
from plumbing.database import has_tables
from plumbing.outages import is_disk_full

# Only these may create a database.
SETS_UP = {"serve", "worker", "load", "knowledge import", "apikey create", "createsuperuser", "loaddata"}
MAKES_ITS_OWN_TABLES = {"migrate", "restore"}
# Where there is no database, these fail: they were probably run in the wrong folder.
NEEDS_DATABASE = {
    "backup",
    "rehearse",
    "sendalerts",
    "apikey",
    "secretkey",
    "unlock",
    "resettwostep",
    "adoptstorage",
    "changepassword",
    "clearsessions",
    "dumpdata",
    "shell",
    "dbshell",
}
NEVER_MIGRATES = {"backup", "dbshell"}  # So that a new release can back up before it upgrades.

USAGE = """\
Usage: roteiro COMMAND [options]

  serve [--host H] [--port P] [--demo]   Run the web server and the background work
  worker [--queues turns,deliveries]     Do background work, beside other processes
  load FILE [--dry-run] [--force]        Apply a configuration file
  dump                                   Print the configuration, without secrets
  knowledge import SOURCE --base SLUG    Import a file or a web address; takes --dry-run
  rehearse [SCENARIO...] [--json]        Run the rehearsals; exit with 1 unless all pass
  evaluate WHAT FILE [--json]            Try labelled cases: replies, routing or requests
  sendalerts                             Send the alerts that are due, from cron
  apikey create|list|revoke              Manage API keys
  doctor [--connections] [--json]        Say what is wrong, and how to fix it
  backup FILE                            Save the database and its files, even while serving
  restore FILE [--replace] [--resume]    Fill the database from a backup
  changepassword USER                    Set a new password for the admin
  unlock USER                            Let someone who is locked out sign in again
  resettwostep USER                      Remove the second factor of someone who lost it
  secretkey rotate|finish                Replace the secret key

Any other Django command works too; `roteiro help` lists them."""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    words = sys.argv[1:]
    if not words or words[0] in ("-h", "--help"):
        print(USAGE)
        return
    try:
        _run(words)
    except ImproperlyConfigured as error:
        sys.exit(str(error))


def _run(words: list[str]) -> None:
    command = "help" if {"-h", "--help"} & set(words) else words[0]
    sets_up = command != "help" and not SETS_UP.isdisjoint([command, " ".join(words[:2])])
    may_create = (sets_up and "--dry-run" not in words) or command in MAKES_ITS_OWN_TABLES
    # Before the settings are read, which makes the data folder and its secret key. The doctor reports it itself.
    missing = None if may_create or command == "doctor" else _missing_sqlite_file()
    if missing and not sets_up:
        _report_no_database(command, f"There is no database at {missing}.")
    with _throwaway_data_folder() if missing else nullcontext():
        if sets_up or (command in {*NEEDS_DATABASE, "dump"} - NEVER_MIGRATES and not missing):
            _migrate(command, may_create=sets_up)
        with _exclusive_database() if command == "migrate" else nullcontext():
            execute_from_command_line(["roteiro", *words])


def _missing_sqlite_file() -> Path | None:
    env = read_environment()
    database = database_settings(env, data_folder(env))
    path = Path(database["NAME"])
    return path if database["ENGINE"].endswith("sqlite3") and not path.exists() else None


def _report_no_database(command: str, problem: str) -> None:
    advice = "Run this in Roteiro's folder, or check ROTEIRO_DATA_DIR and DATABASE_URL."
    if command in NEEDS_DATABASE or (command == "dump" and _is_in_the_wrong_folder()):
        sys.exit(f"{problem} {advice}")
    if command == "dump":  # An empty data folder has an empty configuration.
        print(problem, advice, file=sys.stderr)


def _is_in_the_wrong_folder() -> bool:
    """Nothing names a data folder or a database, and the default folder is not here: as under cron, with no `cd`."""
    env = read_environment()
    return not (env.str("ROTEIRO_DATA_DIR", "") or env.str("DATABASE_URL", "") or data_folder(env).exists())


@contextmanager
def _throwaway_data_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="roteiro-", ignore_cleanup_errors=True) as folder:
        os.environ.update(ROTEIRO_DATA_DIR=folder, DATABASE_URL="")
        yield


def _migrate(command: str, *, may_create: bool) -> None:
    _set_up_django()
    with _exclusive_database():
        if not (may_create or has_tables()):
            _report_no_database(command, "The database is empty.")
        elif may_create or _has_unapplied_migrations():  # It writes even with none, which a full disk would refuse.
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _has_unapplied_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _set_up_django() -> None:
    """What is loaded now stays until the end, so looking for garbage in it would only slow the start and the exit."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


@contextmanager
def _exclusive_database() -> Iterator[None]:
    try:
        with setup_lock():
            yield
    except OperationalError as error:
        advice = "The disk is full: make room." if is_disk_full(error) else "Check DATABASE_URL and ROTEIRO_DATA_DIR."
        sys.exit(f"The database cannot be opened. {advice}\n{error}")
