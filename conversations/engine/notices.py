"""What a customer is told when a person is called."""

from datetime import datetime, timedelta

from babel.dates import format_date, format_skeleton, format_time
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Conversation, Inbox, Message, TriageReason, Turn

_FAULTS = {
    TriageReason.AGENT_ERROR,
    TriageReason.DELIVERY_FAILED,
    TriageReason.INTERNAL_ERROR,
    TriageReason.TIMEOUT,
    TriageReason.TOOL_INTERRUPTED,
    TriageReason.TOOL_LIMIT,
    TriageReason.TOO_OLD,
}
_NEVER_TOLD = {TriageReason.NO_BOT, TriageReason.AUTOMATIC_MESSAGE}
_STAFF_ARE_STILL_THERE = timedelta(minutes=30)


def write_notice(
    conversation: Conversation, turn: Turn | None, reason: TriageReason, *, now: datetime, announces_handoff: bool
) -> str:
    """Empty if there is nothing to say. Even where the bot has announced the hand-off, it does not know the hours."""
    with translation.override(conversation.inbox.locale):
        handoff = _handoff(conversation.inbox, turn, reason) if announces_handoff else ""
        return "\n\n".join(filter(None, [handoff, _absence(conversation, reason, now)]))


def _handoff(inbox: Inbox, turn: Turn | None, reason: TriageReason) -> str:
    """The scenario's policy speaks first, then the inbox's, then the standard words."""
    for policy in (inbox.policy_for(turn.version if turn else None), inbox.policy_for(None)):
        if notice := (reason in _FAULTS and policy.failure_notice) or policy.handoff_notice:
            return notice
    return _("I'm passing you to someone from our team, who will continue from here.")


def _absence(conversation: Conversation, reason: TriageReason, now: datetime) -> str:
    inbox = conversation.inbox
    # A rehearsal must have the same result at any hour.
    if conversation.is_trial or reason in _NEVER_TOLD or inbox.hours.is_open(now):
        return ""
    if reason == TriageReason.NEEDS_APPROVAL and _is_being_approved_after_hours(conversation, now):
        return ""
    if (back := inbox.hours.next_open(now)) is None:
        return _("Our team is away at the moment.")
    back = back.astimezone(inbox.zone)
    clock = format_time(back, "short", tzinfo=inbox.zone, locale=inbox.language).replace("\u202f", " ")
    when = {
        "at_time": ngettext("at %(time)s", "at %(time)s", back.hour) % {"time": clock},  # "a la 1:00", "a las 2:00".
        "weekday": format_date(back, "EEEE", locale=inbox.language),
        "date": format_skeleton("MMMMd", back.date(), locale=inbox.language),
    }
    days = (back.date() - now.astimezone(inbox.zone).date()).days
    if days <= 0:
        return _("Our team is away at the moment and will be back today %(at_time)s.") % when
    if days == 1:
        return _("Our team is away at the moment and will be back tomorrow %(at_time)s.") % when
    if days < 7:
        return _("Our team is away at the moment and will be back on %(weekday)s %(at_time)s.") % when
    return _("Our team is away at the moment and will be back on %(date)s %(at_time)s.") % when


def _is_being_approved_after_hours(conversation: Conversation, now: datetime) -> bool:
    recent = conversation.messages.filter(created_at__gt=now - _STAFF_ARE_STILL_THERE, user__isnull=False)
    return recent.exclude(role=Message.Role.NOTE).exists()
