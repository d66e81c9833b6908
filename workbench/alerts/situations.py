"""Situations that need a person. They are read from the state, so no code that changes it has to raise an alert."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from conversations.alarms import alarms_affecting, with_subject_names, work_problem
from conversations.models import Alarm, Conversation, Inbox
from plumbing.access import may_affect
from plumbing.outages import disk_warning, low_disk_bytes
from workbench.accounts.second_factor import must_enrol
from workbench.desk.queue import may_see_conversations
from workbench.models.alert import Alert, AlertRecipient, Topic
from workbench.push.names import customer_name, hides_names

_STALLED_KEY, _DISK_KEY = "work", "disk"
_TIME_TO_RESTART = timedelta(seconds=50)  # After a restart, work is late for a moment.


@dataclass(frozen=True)
class Situation:
    """One thing to alert about. It quotes no message and no error."""

    topic: Topic
    key: str  # The same for as long as it lasts, and different if it happens again.
    text: str
    path: str
    since: datetime | None = None
    inbox: str | None = None
    conversation: int | None = None
    reason: str | None = None
    is_over: bool = False
    is_deferred: bool = False
    must_last: timedelta = timedelta(0)


def find_situations(recipient: AlertRecipient, *, now: datetime) -> list[Situation]:
    inboxes = list(Inbox.objects.all() if recipient.has_every_inbox else recipient.inboxes.all())
    found = [*_waits(recipient, inboxes, now), *_faults(recipient, inboxes)]
    if problem := work_problem(now=now):
        found.append(
            Situation(Topic.STALLED, _STALLED_KEY, problem, reverse("admin:index"), must_last=_TIME_TO_RESTART)
        )
    if warning := disk_warning():
        found.append(Situation(Topic.FAULT, _DISK_KEY, warning, reverse("admin:index"), reason=_DISK_KEY))
    return [situation for situation in found if situation.topic in recipient.topics]


def find_recovery(alert: Alert) -> Situation | None:
    """The notice that an alert's situation is over. Dismissing an alarm is not a recovery."""
    if alert.topic == Topic.STALLED:
        text = _("Roteiro is keeping up with its work again.")
        return Situation(Topic.STALLED, alert.key, text, reverse("admin:index"), is_over=True)
    if alert.key == _DISK_KEY and low_disk_bytes() is None:
        text = _("The disk has room again.")
        return Situation(Topic.FAULT, alert.key, text, reverse("admin:index"), reason=_DISK_KEY, is_over=True)
    if alert.topic == Topic.FAULT:
        kind, _colon, subject = alert.key.partition(":")
        alarm = with_subject_names(Alarm.objects.filter(kind=kind, subject=subject)).first()
        if alarm and alarm.cleared_at and not alarm.was_dismissed:
            text = _("Fixed: %(problem)s") % {"problem": alarm}
            return Situation(Topic.FAULT, alert.key, text, _page_of(alarm), reason=kind, is_over=True)
    return None


def _page_of(alarm: Alarm) -> str:
    if alarm.kind == Alarm.Kind.SOURCE:  # Whoever looks after the knowledge may be no administrator.
        return reverse("admin:scenarios_knowledgebase_sources")
    return reverse("admin:conversations_alarm_change", args=[alarm.pk])


def _faults(recipient: AlertRecipient, inboxes: list[Inbox]) -> Iterator[Situation]:
    alarms = alarms_affecting(None if recipient.has_every_inbox else [inbox.pk for inbox in inboxes])
    standing = alarms.filter(cleared_at=None).exclude(kind=Alarm.Kind.ALERTS, subject=recipient.slug)
    for alarm in with_subject_names(standing).order_by("pk"):
        # Not by its id: a provider that fails and recovers by turns is one piece of news.
        key = f"{alarm.kind}:{alarm.subject}"
        yield Situation(Topic.FAULT, key, str(alarm), _page_of(alarm), alarm.raised_at, reason=alarm.kind)


def _inboxes_with_names(recipient: AlertRecipient, inboxes: list[Inbox]) -> set[int]:
    """Customers are named only to the mailbox of a member of staff who may see them, and does not hide names."""
    if recipient.kind != AlertRecipient.Kind.EMAIL:
        return set()
    readers = list(User.objects.filter(email__iexact=recipient.email, is_active=True, is_staff=True))
    if not readers or any(hides_names(user) or must_enrol(user) or not may_see_conversations(user) for user in readers):
        return set()
    return {inbox.pk for inbox in inboxes if all(may_affect(user, [inbox.pk]) for user in readers)}


def _waits(recipient: AlertRecipient, inboxes: list[Inbox], now: datetime) -> Iterator[Situation]:
    by_id = {inbox.pk: inbox for inbox in inboxes}
    overdue = {inbox.pk: inbox.overdue_before(now) for inbox in inboxes}
    untaken = {inbox.pk: inbox.overdue_before(overdue[inbox.pk]) for inbox in inboxes}
    kept = {inbox.pk for inbox in inboxes if recipient.only_in_business_hours and not inbox.hours.is_open(now)}
    waiting = Conversation.objects.filter(
        state__in=[Conversation.State.TRIAGE, Conversation.State.HUMAN], waiting_since__isnull=False, inbox__in=inboxes
    ).select_related("inbox", "contact")
    named = _inboxes_with_names(recipient, inboxes)
    for conversation in waiting.order_by("waiting_since", "pk"):
        inbox, since = by_id[conversation.inbox_id], conversation.waiting_since
        assert since is not None
        is_in_triage = conversation.state == Conversation.State.TRIAGE
        reason = conversation.triage_reason if is_in_triage else None
        text = _("%(inbox)s, conversation %(number)s: %(reason)s") % {
            "inbox": " ".join(inbox.name.split()),
            "number": conversation.pk,
            "reason": conversation.get_triage_reason_display() if reason else conversation.get_state_display(),
        }
        if inbox.pk in named and (name := customer_name(conversation)):
            text = f"{name} · {text}"
        for topic, holds, began in (
            (Topic.UNTAKEN, is_in_triage and since <= untaken[inbox.pk], since),
            (Topic.OVERDUE, since <= overdue[inbox.pk], since),
            (Topic.TRIAGE, is_in_triage, conversation.state_since),
        ):
            if holds:
                yield Situation(
                    topic,
                    f"{conversation.pk}:{began.timestamp()}",
                    text,
                    reverse("admin:conversations_conversation_change", args=[conversation.pk]),
                    since,
                    inbox=inbox.slug,
                    conversation=conversation.pk,
                    reason=reason,
                    is_deferred=inbox.pk in kept,
                )
