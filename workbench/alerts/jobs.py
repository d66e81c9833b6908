"""The alert job: one for each enabled recipient, run twice a minute. With none, nothing runs."""

from datetime import timedelta

from django.utils import timezone

from conversations.alarms import report_bug
from plumbing.clock import DEADLINES
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.alerts.pending import send_pending_alerts
from workbench.alerts.recipients import ALERT_JOB
from workbench.models.alert import AlertRecipient

_INTERVAL = timedelta(seconds=30)
_AFTER_A_BUG = timedelta(minutes=5)


def register_jobs() -> None:
    JOB_KINDS.register(ALERT_JOB, JobKind("alerts", _run, _retry_after_bug))
    DEADLINES.append((AlertRecipient.objects.all(), "retry_at"))


def _run(lease: Lease) -> None:
    if recipient := AlertRecipient.objects.filter(pk=lease.subject_id, enabled=True).first():
        send_pending_alerts(recipient, now=timezone.now())
        _run_again(lease, _INTERVAL)


def _retry_after_bug(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    _run_again(lease, _AFTER_A_BUG)


def _run_again(lease: Lease, pause: timedelta) -> None:
    with write_transaction():
        schedule(ALERT_JOB, lease.subject_id, at=timezone.now() + pause, owner_id=lease.subject_id)
