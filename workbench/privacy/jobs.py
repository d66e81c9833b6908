"""The retention job: one for each inbox with a retention period, due when something can be old enough."""

from typing import Any

from django.db.models.signals import post_delete, post_save
from django.utils import timezone

from conversations.alarms import clear_alarm, report_bug
from conversations.models import Alarm, Conversation, Inbox
from plumbing.clock import confirmed_time
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.privacy.retention import MIN_INTERVAL, apply_retention
from workbench.privacy.sweep import SWEEP_JOB, schedule_sweep, sweep

RETENTION_JOB = "apply_retention"


def register_jobs() -> None:
    JOB_KINDS.register(RETENTION_JOB, JobKind("agents", _run, _try_again))  # The lane with threads to spare.
    post_save.connect(_schedule_retention, sender=Inbox)
    JOB_KINDS.register(SWEEP_JOB, JobKind("agents", sweep))
    post_delete.connect(schedule_sweep, sender=Conversation)


def _schedule_retention(instance: Inbox, **signal: Any) -> None:
    """Make the job due now, whichever way the inbox was saved. The job reads the period for itself."""
    if instance.retention_days:
        schedule(RETENTION_JOB, instance.pk, at=timezone.now())


def _run(lease: Lease) -> None:
    row = Inbox.objects.filter(pk=lease.subject_id, retention_days__gt=0)
    if (inbox := row.first()) is None:
        return
    confirmed = confirmed_time(now := timezone.now())
    due = apply_retention(inbox, now=confirmed)
    if confirmed < now:  # The jump may be confirmed at any time.
        due = now + min(due - confirmed, MIN_INTERVAL)
    with write_transaction():
        # A period that has changed meanwhile has set its own time.
        if row.select_for_update(no_key=True).filter(retention_days=inbox.retention_days).exists():
            schedule(RETENTION_JOB, inbox.pk, at=due)
    clear_alarm(Alarm.Kind.BUG, RETENTION_JOB, now=timezone.now())


def _try_again(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    schedule(RETENTION_JOB, lease.subject_id, at=now + MIN_INTERVAL)
