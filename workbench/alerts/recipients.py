"""Starts a recipient's job, tests the recipient, and keeps count of how sending to it goes."""

import uuid
from datetime import datetime, timedelta

from django.utils import translation

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm
from plumbing.database import write_transaction
from plumbing.jobs.queue import schedule
from workbench.alerts.digests import write_test_digest
from workbench.alerts.transports import NotSent, send_digest
from workbench.models.alert import AlertRecipient

ALERT_JOB = "alert"
WEEKLY_JOB = "weekly_summary"
_PAUSES_SECONDS = (30, 60, 120, 300, 900)
_FAILURES_BEFORE_AN_ALARM = 3
_WORKING = {"failures": 0, "retry_at": None, "problem": "", "problem_detail": ""}


def start_alerting(recipient: AlertRecipient, *, now: datetime) -> None:
    """Schedule a saved recipient's job at once, since its settings may have been corrected."""
    _update_recipient(recipient, **_WORKING)
    clear_stale_alarms(now=now)
    if recipient.enabled:
        schedule(ALERT_JOB, recipient.pk, at=now, owner_id=recipient.pk)
    if recipient.wants_weekly_summary:
        schedule(WEEKLY_JOB, recipient.pk, at=now, owner_id=recipient.pk)


def clear_stale_alarms(*, now: datetime) -> None:
    """Clear the alarms about recipients that have been edited or deleted."""
    failing = AlertRecipient.objects.filter(failures__gt=0).values("slug")
    for alarm in Alarm.objects.filter(kind=Alarm.Kind.ALERTS, cleared_at=None).exclude(subject__in=failing):
        clear_alarm(alarm.kind, alarm.subject, now=now, is_dismissal=True)


def send_test(recipient: AlertRecipient, *, now: datetime) -> None:
    """Raises `NotSent`. A test starts no quiet period, and raises no alarm: someone is looking at the result."""
    with translation.override(recipient.locale):
        digest = write_test_digest(str(uuid.uuid4()), recipient)
    try:
        send_digest(recipient, digest)
    except NotSent as failure:
        record_problem(recipient, failure)
        raise
    record_success(recipient, now=now, starts_quiet_period=False)


def record_problem(recipient: AlertRecipient, failure: NotSent) -> None:
    """Show it on the recipient's page, without delaying its alerts."""
    _update_recipient(recipient, problem=failure.problem, problem_detail=failure.detail)


def record_success(recipient: AlertRecipient, *, now: datetime, starts_quiet_period: bool = True) -> None:
    _update_recipient(recipient, **_WORKING, **({"sent_at": now} if starts_quiet_period else {}))
    clear_alarm(Alarm.Kind.ALERTS, recipient.slug, now=now)


def record_failure(recipient: AlertRecipient, failure: NotSent, *, now: datetime) -> None:
    """Set the next try. There is always one: what is unsent is worked out afresh each time, so nothing piles up."""
    failures = recipient.failures + 1
    pause = _PAUSES_SECONDS[min(failures, len(_PAUSES_SECONDS)) - 1]
    retry_at = now + timedelta(seconds=min(max(pause, failure.retry_after or 0), _PAUSES_SECONDS[-1]))
    is_stored = _update_recipient(
        recipient, failures=failures, retry_at=retry_at, problem=failure.problem, problem_detail=failure.detail
    )
    if is_stored and failures >= _FAILURES_BEFORE_AN_ALARM:
        with translation.override(recipient.locale):
            raise_alarm(Alarm.Kind.ALERTS, recipient.slug, f"{failure.problem.label}\n{failure.detail}", now=now)


def _update_recipient(recipient: AlertRecipient, **values: object) -> bool:
    """Save only these fields, since an administrator may be editing the rest. False if it has been deleted."""
    with write_transaction():
        return bool(AlertRecipient.objects.filter(pk=recipient.pk).update(**values))
