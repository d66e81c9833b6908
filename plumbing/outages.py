"""Tracks database outages and a full disk. The state is in memory, since it could not be stored."""

import shutil
import sqlite3
from pathlib import Path

from django.db import connection
from django.utils.translation import gettext as _

MEGABYTE = 1000 * 1000
_FULL_BYTES = 5 * MEGABYTE  # SQLite's log alone grows to 4 MB.
_LOW_BYTES, _LOW_SHARE = 1000 * MEGABYTE, 0.1
_POSTGRES_DISK_FULL = "53100"

_is_failing = _failed_for_space = False


def record_outage(error: Exception) -> None:
    global _is_failing, _failed_for_space
    _is_failing, _failed_for_space = True, is_disk_full(error)


def record_recovery() -> None:
    global _is_failing, _failed_for_space
    _is_failing = _failed_for_space = False


def storage_problem() -> str:
    """Why nothing can be stored, or "". It makes no query."""
    if _failed_for_space or is_disk_full():
        return _(
            "The disk is full, so messages cannot be received or answered. "
            "Tell whoever looks after Roteiro to make room."
        )
    if _is_failing:
        return _(
            "The database is not storing anything, so messages cannot be received or answered. "
            "Tell whoever looks after Roteiro."
        )
    return ""


def disk_warning() -> str:
    if (free := low_disk_bytes()) is None or free < _FULL_BYTES:
        return ""
    return _(
        "The disk is nearly full: %(megabytes)d MB are left. When it fills, the bot stops. "
        "Tell whoever looks after Roteiro to make room."
    ) % {"megabytes": free // MEGABYTE}


def low_disk_bytes() -> int | None:
    """What is left beside the SQLite file, if that is little. PostgreSQL's disk cannot be seen from here."""
    if connection.vendor != "sqlite":
        return None
    try:
        usage = shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent)
    except OSError:  # The folder is missing, which the database's own error says.
        return None
    return usage.free if usage.free < reserved_bytes(usage.total) else None


def reserved_bytes(disk_size: int) -> float:
    """A disk with less than this free is nearly full."""
    return max(min(_LOW_BYTES, disk_size * _LOW_SHARE), 10 * _FULL_BYTES)


def is_disk_full(error: Exception | None = None) -> bool:
    """By the database's error, or by the disk itself: SQLite calls some of those failures "I/O error"."""
    cause = error and error.__cause__
    return (
        getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or ((free := low_disk_bytes()) is not None and free < _FULL_BYTES)
    )
