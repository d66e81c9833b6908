"""The weekly e-mail's job: one for each recipient that wants it, which sends whatever has fallen due."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime, time, timedelta

from django.utils import timezone, translation

from conversations.alarms import report_bug
from conversations.models import Inbox
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from plumbing.key_rotation import lasting_digest
from workbench.alerts.recipients import WEEKLY_JOB, record_problem, record_success
from workbench.alerts.transports import NotSent, send_email
from workbench.dashboard.scope import FigureScope
from workbench.models.alert import AlertRecipient
from workbench.reports.summary import Summary
from workbench.reports.weekly_email import write_weekly_email

_SENT_AT = time(8)  # On Monday.
_WEEK = timedelta(days=7)
_INTERVAL = timedelta(minutes=15)


def register_jobs() -> None:
    JOB_KINDS.register(WEEKLY_JOB, JobKind("alerts", _run, _retry_after_bug))


def _run(lease: Lease) -> None:
    recipient = AlertRecipient.objects.filter(pk=lease.subject_id).first()
    if recipient and recipient.wants_weekly_summary:
        try:
            _send_what_is_due(recipient, lease, timezone.now())
        except NotSent as failure:
            record_problem(recipient, failure)
        _run_again(lease)


def _send_what_is_due(recipient: AlertRecipient, lease: Lease, now: datetime) -> None:
    """One e-mail for the inboxes whose Monday morning came at the same moment."""
    if recipient.summarised_until > now + _WEEK:  # The clock was wrong then.
        _record_progress(recipient, now)
    due = defaultdict(list)
    for inbox in Inbox.objects.all() if recipient.has_every_inbox else recipient.inboxes.all():
        if (moment := _latest_monday_morning(inbox, now)) > recipient.summarised_until:
            due[moment.astimezone(UTC)].append(inbox)
    for moment in sorted(due):
        with translation.override(recipient.locale):
            summaries = [Summary(_week_before(moment, inbox), now) for inbox in due[moment]]
            active = [summary for summary in summaries if summary.figures["conversations"].rows]
            email = write_weekly_email(active) if active else None
        if not lease.is_held():
            return
        if email:
            send_email(recipient.email, *email, _message_id(recipient, moment))
        with write_transaction():
            # `now` at the end, so that moving an inbox to a later time zone does not repeat its week.
            _record_progress(recipient, now if moment == max(due) else moment)
            if email:
                record_success(recipient, now=now, starts_quiet_period=False)


def _latest_monday_morning(inbox: Inbox, now: datetime) -> datetime:
    today = now.astimezone(inbox.zone).date()
    morning = datetime.combine(today - timedelta(days=today.weekday()), _SENT_AT, inbox.zone)
    return morning if morning <= now else morning - _WEEK


def _week_before(moment: datetime, inbox: Inbox) -> FigureScope:
    monday = moment.astimezone(inbox.zone).date()
    return FigureScope([inbox], monday - _WEEK, monday - timedelta(days=1))


def _message_id(recipient: AlertRecipient, moment: datetime) -> str:
    """The same on every try, so that a mailbox can drop a copy sent by a process that died before recording it."""
    return str(uuid.UUID(lasting_digest("roteiro.weekly", f"{recipient.pk}|{moment}")[:32], version=4))


def _record_progress(recipient: AlertRecipient, until: datetime) -> None:
    with write_transaction():
        AlertRecipient.objects.filter(pk=recipient.pk).update(summarised_until=until)


def _retry_after_bug(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    _run_again(lease)


def _run_again(lease: Lease) -> None:
    with write_transaction():
        schedule(WEEKLY_JOB, lease.subject_id, at=timezone.now() + _INTERVAL, owner_id=lease.subject_id)
