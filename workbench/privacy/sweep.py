"""The daily job that deletes the shared prompt pieces, search keys and files that a removal has left."""

from datetime import datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from conversations.prompts.storage import delete_unused_shared_pieces
from plumbing.clock import confirmed_time
from plumbing.database import autocommit_writes
from plumbing.file_sweep import sweep_forgotten_files
from plumbing.jobs.queue import Lease, schedule
from plumbing.search.sqlite_index import purge_deleted_keys

SWEEP_JOB = "sweep_removed"


def schedule_sweep(**signal: Any) -> None:
    """Schedule it after the commit, so that removals do not queue for the job's row."""
    transaction.on_commit(_schedule)


def sweep(lease: Lease) -> None:
    purge_deleted_keys()
    sweep_forgotten_files(now=confirmed_time(timezone.now()))
    if delete_unused_shared_pieces(now=confirmed_time(timezone.now())):
        _schedule()


def _schedule() -> None:
    """Schedule it for a set hour, which later removals cannot put off."""
    now = timezone.now()
    with autocommit_writes():
        schedule(SWEEP_JOB, 0, at=datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo))
