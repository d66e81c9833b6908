"""The job that sends a scheduled message, makes it wait, or tells staff why it cannot go.

The message enters the outbox in the transaction that marks it sent, so no crash can lose it or double it.
"""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from conversations.alarms import report_bug
from conversations.channels.formatting import render
from conversations.channels.parts import TemplatePart
from conversations.engine import outbox, ownership
from conversations.engine.lock import locked, open_attempt
from conversations.engine.timer import IDLE_RECHECK, waiting_messages
from conversations.models import Conversation, Delivery, Inbox, Message, ScheduledMessage, TriageReason, Turn
from conversations.scheduled.checks import still_passes
from conversations.scheduled.reminders import REPLY_RECHECK, finish, has_opted_out, next_sending_time, wake_at
from conversations.scheduled.templates import wrap_in_reminder_template
from plumbing.clock import confirmed_time
from plumbing.http import OutboundError
from plumbing.jobs.queue import Lease

Origin = ScheduledMessage.Origin
Status = ScheduledMessage.Status
Reason = ScheduledMessage.Reason
State = Conversation.State

_RECHECK = timedelta(minutes=1)
_WORTH_WAITING_OUT = (Reason.WITH_STAFF, Reason.NO_TEMPLATES)


def run_scheduled(lease: Lease) -> None:
    if found := _still_scheduled(lease.subject_id).select_related("conversation__inbox").first():
        try:
            _advance(found, timezone.now())
        except Conversation.DoesNotExist:  # Erased, or merged into another, which now has the message.
            wake_at(found, timezone.now())


def _advance(found: ScheduledMessage, now: datetime) -> None:
    # These two may be slow, so they come before the lock.
    is_due = found.send_at <= now
    template = _choose_template(found, now) if is_due else None
    is_held = is_due and found.origin == Origin.AGENT and not still_passes(found, now=now)
    now = timezone.now()
    with locked(found.conversation_id, now=now) as conversation:
        if (scheduled := _still_scheduled(found.pk).first()) is None:
            return
        scheduled.conversation = conversation
        if scheduled.origin == Origin.FOLLOW_UP and not _is_follow_up_wanted(scheduled):
            scheduled.delete()
        elif scheduled.awaits_reply and not _settle_reply(scheduled, now):
            return
        elif not is_due:
            wake_at(scheduled, scheduled.send_at)
        elif scheduled.origin == Origin.FOLLOW_UP and (quiet_at := _quiet_long_enough_at(scheduled, now)) > now:
            wake_at(scheduled, quiet_at)
        else:
            _send_or_wait(scheduled, template, is_held=is_held, now=now)


def give_up_scheduled(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    pass_to_staff(lease.subject_id, Reason.INTERNAL_ERROR, now=now)


def pass_to_staff(scheduled_id: int, reason: Reason, *, now: datetime) -> None:
    if found := _still_scheduled(scheduled_id).first():
        with locked(found.conversation_id, now=now) as conversation:
            if scheduled := ScheduledMessage.objects.pending().filter(pk=scheduled_id).first():
                scheduled.conversation = conversation
                _give_up(scheduled, reason, now)


def send_now(scheduled: ScheduledMessage, *, now: datetime, by: User) -> None:
    """Staff send it themselves, at any hour. Raises `ValidationError` or `AlreadyTaken`."""
    template = _choose_template(scheduled, now)
    with locked(scheduled.conversation_id, now=now) as conversation:
        scheduled.refresh_from_db()
        if not scheduled.is_open:
            raise ValidationError(_("Nothing was sent: that message has already been sent or cancelled."))
        ownership.check_not_taken(conversation, by)
        if has_opted_out(conversation):
            raise ValidationError(_("This customer asked not to get reminders."))
        if isinstance(template, Reason):
            raise ValidationError(f"{template.label}.")
        scheduled.conversation = conversation
        _queue(scheduled, template, now, by=by)
        others = conversation.scheduled_messages.filter(status=Status.NOT_SENT)
        if _is_in_triage_for_this(conversation) and not others.exists():
            ownership.release(conversation.pk, now=now, by=by)
            conversation.is_back_from_staff = False  # To the customer, the bot never left.


def _still_scheduled(scheduled_id: int) -> QuerySet[ScheduledMessage]:
    return ScheduledMessage.objects.filter(pk=scheduled_id, status=Status.SCHEDULED)


def _choose_template(scheduled: ScheduledMessage, now: datetime) -> TemplatePart | Reason | None:
    """The template that must go in place of its text, or why there is none. None if the text can go."""
    conversation, inbox = scheduled.conversation, scheduled.conversation.inbox
    if scheduled.text and not inbox.channel_type.is_window_closed(conversation, now + _RECHECK):
        return None
    if scheduled.template:
        return scheduled.template
    if not (inbox.reminder_template and inbox.channel_type.list_templates):
        return Reason.WINDOW_CLOSED
    text = render(scheduled.text, "plain") if scheduled.origin == Origin.AGENT else scheduled.text
    try:
        return wrap_in_reminder_template(inbox, text) or Reason.BAD_TEMPLATE
    except OutboundError:
        return Reason.NO_TEMPLATES


def _is_follow_up_wanted(scheduled: ScheduledMessage) -> bool:
    """Not once the scenario has been switched off, or published with no follow-up."""
    if scheduled.turn_id is None:
        return False
    is_on = Turn.objects.filter(
        pk=scheduled.turn_id, version__scenario__enabled=True, version__scenario__live_version__follow_up_minutes__gt=0
    )
    is_quiet = ScheduledMessage.objects.pending().filter(pk=scheduled.pk).exists()
    return is_quiet and is_on.exists() and not _is_bot_at_work(scheduled.conversation)


def _quiet_long_enough_at(follow_up: ScheduledMessage, now: datetime) -> datetime:
    """The customer's silence counts from when the reply left, which an outage may have put off."""
    version = follow_up.turn.version if follow_up.turn else None
    reply = follow_up.conversation.deliveries.filter(message__turn=follow_up.turn_id, kind=Delivery.Kind.MESSAGE).last()
    if reply and reply.status == Delivery.Status.QUEUED:
        return now + _RECHECK
    if reply and reply.tried_at and version:
        return reply.tried_at + timedelta(minutes=version.follow_up_minutes)
    return now


def _settle_reply(scheduled: ScheduledMessage, now: datetime) -> bool:
    """Says whether the reminder stands. If the customer was never told of it, staff are told, or it is undone."""
    conversation = scheduled.conversation
    said = conversation.messages.filter(turn=scheduled.turn_id, role__in=[Message.Role.AGENT, Message.Role.STAFF])
    statuses = set(said.values_list("status", flat=True)) if scheduled.turn_id else set()
    is_turn_open = scheduled.turn is not None and scheduled.turn.status == Turn.Status.OPEN
    if is_turn_open or Message.Status.QUEUED in statuses:
        wake_at(scheduled, now + REPLY_RECHECK)
        return False
    scheduled.awaits_reply = False
    scheduled.save(update_fields=["awaits_reply"])
    if Message.Status.SENT in statuses:
        return True
    if not conversation.is_with_staff:
        finish(scheduled, Status.CANCELLED, now=now, reason=Reason.UNANNOUNCED)
    with translation.override(conversation.inbox.locale):
        outcome = (
            _("The reminder still stands: cancel it if it is not wanted.")  # They may yet send that reply.
            if conversation.is_with_staff
            else _("The reminder was cancelled.")
        )
        ownership.add_note(conversation.pk, f"{_describe(scheduled, Reason.UNANNOUNCED)}\n{outcome}", now=now)
    return conversation.is_with_staff


def _send_or_wait(
    scheduled: ScheduledMessage, template: TemplatePart | Reason | None, *, is_held: bool, now: datetime
) -> None:
    conversation = scheduled.conversation
    allowed_at = next_sending_time(conversation.inbox, now)
    if allowed_at > scheduled.expires_at:
        if now > scheduled.expires_at > confirmed_time(now, after=IDLE_RECHECK):  # The clock may have jumped.
            wake_at(scheduled, now + IDLE_RECHECK)
        else:
            _give_up(scheduled, Reason(scheduled.reason or Reason.TOO_LATE), now)
    elif allowed_at > now:
        wake_at(scheduled, allowed_at)
    elif _is_bot_at_work(conversation):  # It neither cuts into an answer, nor stops one by calling staff.
        wake_at(scheduled, now + _RECHECK)
    elif reason := _find_obstacle(scheduled) or (Reason.HELD if is_held else None):
        _hold(scheduled, reason, now)
    elif isinstance(template, Reason):
        _hold(scheduled, template, now)
    else:
        _queue(scheduled, template, now)


def _is_bot_at_work(conversation: Conversation) -> bool:
    return conversation.is_bot_active and bool(open_attempt(conversation) or waiting_messages(conversation.pk))


def _is_in_triage_for_this(conversation: Conversation) -> bool:
    return conversation.state == State.TRIAGE and conversation.triage_reason == TriageReason.REMINDER_NOT_SENT


def _is_by_the_holder(scheduled: ScheduledMessage) -> bool:
    conversation = scheduled.conversation
    is_theirs = scheduled.created_by_id is not None and scheduled.created_by_id == conversation.assignee_id
    return conversation.state == State.HUMAN and is_theirs


def _find_obstacle(scheduled: ScheduledMessage) -> Reason | None:
    conversation = scheduled.conversation
    if has_opted_out(conversation):
        return Reason.OPTED_OUT
    if conversation.mode == Inbox.Mode.PAUSED:
        return Reason.PAUSED
    if conversation.mode == Inbox.Mode.DRAFT_ONLY and scheduled.origin != Origin.STAFF:
        return Reason.NEEDS_APPROVAL
    if not conversation.is_with_staff:
        return None
    is_unanswered = conversation.messages.filter(status=Message.Status.WAITING, role=Message.Role.CUSTOMER).exists()
    may_go = not is_unanswered and (_is_by_the_holder(scheduled) or _is_in_triage_for_this(conversation))
    return None if may_go else Reason.WITH_STAFF


def _hold(scheduled: ScheduledMessage, reason: Reason, now: datetime) -> None:
    if reason not in _WORTH_WAITING_OUT:
        _give_up(scheduled, reason, now)
        return
    scheduled.reason = reason
    scheduled.save(update_fields=["reason"])
    wake_at(scheduled, now + _RECHECK)


def _give_up(scheduled: ScheduledMessage, reason: Reason, now: datetime) -> None:
    """Calls a person. Most follow-ups get only a note: they are not worth taking the bot off a conversation."""
    conversation = scheduled.conversation
    finish(scheduled, Status.NOT_SENT, now=now, reason=reason)
    with translation.override(conversation.inbox.locale):
        detail = _describe(scheduled, reason)
    needs_a_person = scheduled.origin != Origin.FOLLOW_UP or reason in (Reason.NEEDS_APPROVAL, Reason.WINDOW_CLOSED)
    if needs_a_person and not conversation.is_with_staff:
        if conversation.state == State.RESOLVED:
            conversation.episode += 1  # Or giving it back would reopen what staff had closed.
        ownership.escalate(conversation.pk, TriageReason.REMINDER_NOT_SENT, now=now, detail=detail, notify=False)
        return
    ownership.note_reason(conversation, TriageReason.REMINDER_NOT_SENT, detail, now=now)
    if needs_a_person:
        conversation.waiting_since = conversation.waiting_since or now


def _describe(scheduled: ScheduledMessage, reason: Reason) -> str:
    when = date_format(scheduled.send_at.astimezone(scheduled.conversation.inbox.zone), "SHORT_DATETIME_FORMAT")
    return f"{reason.label}.\n{when}: “{scheduled.shown_text}”"


def _queue(
    scheduled: ScheduledMessage, template: TemplatePart | None, now: datetime, *, by: User | None = None
) -> None:
    """What staff or their program wrote becomes a staff message, and so evidence. It does not take the conversation."""
    conversation, version = scheduled.conversation, scheduled.turn and scheduled.turn.version
    is_standard_follow_up = scheduled.origin == Origin.FOLLOW_UP and not (version and version.follow_up_text)
    role = Message.Role.AGENT if scheduled.origin == Origin.AGENT or is_standard_follow_up else Message.Role.STAFF
    text, parts = ("", [template]) if template else (scheduled.text, [])
    message = outbox.queue_message(conversation, role, text, now=now, user=by or scheduled.created_by, parts=parts)
    if by is None and not _is_by_the_holder(scheduled):
        message.deliveries.update(is_from_staff=False)  # So that a person who takes the conversation still stops it.
    scheduled.message = message
    finish(scheduled, Status.SENT, now=now)
