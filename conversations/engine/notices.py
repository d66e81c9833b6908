"""What a customer is told when a person is called, and when staff are away."""

from datetime import datetime, timedelta

from babel.dates import format_date, format_skeleton, format_time
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Conversation, Inbox, Message, TriageReason, Turn
from guardrails.languages import all_languages, get_language, guess_language
from plumbing.text import fold, locale_of

_FAULTS = {
    TriageReason.AGENT_ERROR,
    TriageReason.DELIVERY_FAILED,
    TriageReason.INTERNAL_ERROR,
    TriageReason.TIMEOUT,
    TriageReason.TOOL_INTERRUPTED,
    TriageReason.TOOL_LIMIT,
    TriageReason.TOO_OLD,
}
_NEVER_TOLD = {TriageReason.NO_BOT, TriageReason.AUTOMATIC_MESSAGE, TriageReason.REMINDER_NOT_SENT}
_STAFF_ARE_STILL_THERE = timedelta(minutes=30)
_MESSAGES_READ_FOR_LANGUAGE = 5


def write_notice(
    conversation: Conversation, turn: Turn | None, reason: TriageReason, *, now: datetime, announces_handoff: bool
) -> str:
    """Empty if there is nothing to say. Even where the bot has announced the hand-off, it does not know the hours."""
    if reason == TriageReason.NEEDS_APPROVAL:
        return write_away_notice(conversation, now=now)
    inbox, language = conversation.inbox, customer_language(conversation, turn)
    with translation.override(locale_of(language)):
        handoff = _handoff(inbox, turn, reason, language) if announces_handoff else ""
        is_told = reason not in _NEVER_TOLD and _is_after_hours(conversation, now)
        absence = _absence(inbox, language, now) if is_told else ""
    return "\n\n".join(filter(None, [handoff, absence]))


def write_away_notice(conversation: Conversation, *, now: datetime) -> str:
    """Empty within business hours, while staff are at work in this conversation, and once the customer knows."""
    if not _is_after_hours(conversation, now) or _was_told(conversation, now) or _has_staff_at_work(conversation, now):
        return ""
    language = customer_language(conversation, None)
    with translation.override(locale_of(language)):
        return _absence(conversation.inbox, language, now)


def customer_language(conversation: Conversation, turn: Turn | None) -> str:
    """That of their latest message that shows one, which "ok" does not. Otherwise the inbox's."""
    written = conversation.messages.filter(role=Message.Role.CUSTOMER).order_by("-pk")
    if conversation.is_group:
        written = written.filter(turn=turn) if turn else written.filter(status=Message.Status.WAITING)
    texts = list(written.values_list("text", flat=True)[:_MESSAGES_READ_FOR_LANGUAGE])
    inbox = conversation.inbox
    return next(filter(None, (_language_of(text, inbox) for text in [*texts, " ".join(texts)])), inbox.language)


def _language_of(text: str, inbox: Inbox) -> str | None:
    folded = fold(text)
    guess = guess_language(folded, get_language(inbox.language))
    if guess.code != inbox.language:
        return guess.code if guess.code in Inbox.Language.values else None
    # The guess falls back on the expected language, so that one counts only if it wins whatever is expected.
    return guess.code if all(guess_language(folded, other) is guess for other in all_languages().values()) else None


def _handoff(inbox: Inbox, turn: Turn | None, reason: TriageReason, language: str) -> str:
    """The scenario's policy speaks first, then the inbox's, then the standard words."""
    standard = _("I'm passing you to someone from our team, who will continue from here.")
    for policy in (inbox.policy_for(turn.version if turn else None), inbox.policy_for(None)):
        if notice := (reason in _FAULTS and policy.failure_notice) or policy.handoff_notice:
            is_foreign = language not in (inbox.language, _language_of(notice, inbox))
            return f"{standard}\n\n{notice}" if is_foreign else notice  # Kept, since it may give a number to call.
    return standard


def _is_after_hours(conversation: Conversation, now: datetime) -> bool:
    # A rehearsal must have the same result at any hour.
    if conversation.is_trial or (not conversation.is_group and conversation.contact and conversation.contact.no_bot):
        return False
    return not conversation.inbox.hours.is_open(now)


def _was_told(conversation: Conversation, now: datetime) -> bool:
    """Every notice that is written after hours says when staff are back."""
    notices = conversation.messages.filter(role=Message.Role.SYSTEM)
    notices = notices.exclude(status__in=[Message.Status.CANCELLED, Message.Status.RECEIVED])  # Or the phone's own.
    told_at, hours = notices.values_list("created_at", flat=True).last(), conversation.inbox.hours
    return told_at is not None and hours.next_open(told_at) == hours.next_open(now)


def _has_staff_at_work(conversation: Conversation, now: datetime) -> bool:
    since = now - _STAFF_ARE_STILL_THERE
    if conversation.state == Conversation.State.HUMAN and conversation.state_since > since:
        return True
    by_staff = Q(role=Message.Role.STAFF) | Q(role=Message.Role.AGENT, user__isnull=False)
    return conversation.messages.filter(by_staff, created_at__gt=since).exists()


def _absence(inbox: Inbox, language: str, now: datetime) -> str:
    if (back := inbox.hours.next_open(now)) is None:
        return _("Our team is away at the moment.")
    back = back.astimezone(inbox.zone)
    clock = format_time(back, "short", tzinfo=inbox.zone, locale=language).replace("\u202f", " ")
    when = {
        "at_time": ngettext("at %(time)s", "at %(time)s", back.hour) % {"time": clock},  # "a la 1:00", "a las 2:00".
        "weekday": format_date(back, "EEEE", locale=language),
        "date": format_skeleton("MMMMd", back.date(), locale=language),
    }
    days = (back.date() - now.astimezone(inbox.zone).date()).days
    if days <= 0:
        return _("Our team is away at the moment and will be back today %(at_time)s.") % when
    if days == 1:
        return _("Our team is away at the moment and will be back tomorrow %(at_time)s.") % when
    if days < 7:
        return _("Our team is away at the moment and will be back on %(weekday)s %(at_time)s.") % when
    return _("Our team is away at the moment and will be back on %(date)s %(at_time)s.") % when
