"""Faults that an administrator must hear of."""

from datetime import datetime

from django.utils.translation import gettext as _

from conversations.models import Alarm
from plumbing.database import write_transaction
from plumbing.jobs.workers import a_worker_is_alive, work_is_late
from plumbing.text import storable


def raise_alarm(kind: Alarm.Kind, subject: str, detail: str, *, now: datetime) -> None:
    latest = {"detail": storable(detail), "seen_at": now}
    with write_transaction():
        Alarm.objects.update_or_create(
            kind=kind, subject=subject, cleared_at=None, defaults=latest, create_defaults={**latest, "raised_at": now}
        )


def clear_alarm(kind: str, subject: str, *, now: datetime) -> None:
    standing = Alarm.objects.filter(kind=kind, subject=subject, cleared_at=None)
    if standing.exists():  # Nearly always false, and a read needs no write lock.
        with write_transaction():
            standing.update(cleared_at=now)


def report_bug(where: str, error: Exception, *, now: datetime) -> None:
    """Only the type is kept: an exception's text may quote a secret. The log has the traceback."""
    raise_alarm(Alarm.Kind.BUG, where, type(error).__name__, now=now)


def work_problem(*, now: datetime) -> str:
    """Why customers are not being answered, if they are not. Worked out afresh, since a dead worker raises nothing."""
    if not a_worker_is_alive(now=now):
        return _("No worker is running, so nobody is being answered. Start Roteiro with “roteiro serve”.")
    if work_is_late(now=now):
        return _("Work is piling up, and customers are waiting longer than they should.")
    return ""
