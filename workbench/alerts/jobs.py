"""Each recipient that is switched on has one job, which looks twice a minute. With none, nothing runs."""

from datetime import timedelta

from django.utils import timezone

from conversations.alarms import report_bug
from plumbing.clock import DEADLINES
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.alerts.recipients import ALERT_JOB
from workbench.alerts.telling import tell
from workbench.models.alert import AlertRecipient

_BETWEEN_LOOKS = timedelta(seconds=30)
_AFTER_A_BUG = timedelta(minutes=5)


def register_jobs() -> None:
    JOB_KINDS.register(ALERT_JOB, JobKind("alerts", _look, _survive_bug))
    DEADLINES.append((AlertRecipient.objects.all(), "retry_at"))


def _look(lease: Lease) -> None:
    if recipient := AlertRecipient.objects.filter(pk=lease.subject_id, enabled=True).first():
        tell(recipient, now=timezone.now())
        _look_again(lease, _BETWEEN_LOOKS)


def _survive_bug(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    _look_again(lease, _AFTER_A_BUG)


def _look_again(lease: Lease, pause: timedelta) -> None:
    with write_transaction():
        schedule(ALERT_JOB, lease.subject_id, at=timezone.now() + pause, owner_id=lease.subject_id)
