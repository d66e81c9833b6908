"""Schedules a message, and cancels one."""

import uuid
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.channels.parts import TemplatePart, part_to_json
from conversations.contact_ids import find_contact_id, resolve_contact_id
from conversations.engine.lock import locked_without_saving
from conversations.hours.notation import DAYS
from conversations.hours.schedule import Schedule
from conversations.models import Contact, Conversation, Inbox, ScheduledMessage, Turn
from plumbing.database import write_transaction
from plumbing.jobs.queue import schedule
from plumbing.text import storable

SEND_JOB = "send_scheduled"
MOST_PENDING = 50  # In one conversation.
MOST_DAYS_AHEAD = 366
LATEST = timedelta(hours=3)  # After its time, unless it was given an expiry of its own.
REPLY_RECHECK = timedelta(seconds=30)
_JUST_PAST = timedelta(minutes=5)  # Another machine's "now", or the time that a form took to fill in.

Origin = ScheduledMessage.Origin
Status = ScheduledMessage.Status


def next_sending_time(inbox: Inbox, moment: datetime) -> datetime:
    """`moment` itself within the inbox's hours for reminders, or else when they next begin."""
    hours = Schedule.read(inbox.zone, dict.fromkeys(DAYS, inbox.sending_hours), ())
    if hours.is_open(moment - timedelta(minutes=1)):  # Whoever is told "until 21:00" may choose 21:00.
        return moment
    opens_at = hours.next_open(moment)
    assert opens_at is not None, "Every day has these hours"
    return opens_at


def check_time(inbox: Inbox, at: datetime, *, now: datetime, may_move: bool = False) -> None:
    """Raises `ValidationError`. Whoever can choose again is refused a time at night, and is not given another."""
    if at < now - _JUST_PAST:
        raise ValidationError(_("That time has already passed."), code="in_the_past")
    if at > now + timedelta(days=MOST_DAYS_AHEAD):
        raise ValidationError(_("Choose a time within a year."), code="too_far_ahead")
    if not may_move and next_sending_time(inbox, at) != at:
        message = _("Reminders leave only within these hours: %(hours)s. Choose another time.")
        raise ValidationError(message % {"hours": inbox.sending_hours}, code="outside_sending_hours")


def has_opted_out(conversation: Conversation) -> bool:
    """Read afresh: the conversation's own copy of its contact may be from before its lock was won."""
    if conversation.is_group or conversation.contact_id is None:
        return False
    return Contact.objects.filter(pk=conversation.contact_id, opted_out=True).exists()


def schedule_message(
    conversation_id: int,
    origin: Origin,
    *,
    at: datetime,
    now: datetime,
    text: str = "",
    template: TemplatePart | None = None,
    expires_at: datetime | None = None,
    external_id: str = "",
    turn: Turn | None = None,
    by: User | None = None,
) -> ScheduledMessage:
    """Raises `ValidationError`, or `IntegrityError` if the inbox already has one with this `external_id`."""
    with locked_without_saving(conversation_id) as conversation:
        if has_opted_out(conversation):
            raise ValidationError(_("This customer asked not to get reminders."), code="opted_out")
        if conversation.scheduled_messages.pending().count() >= MOST_PENDING:
            message = _("This conversation already has %(most)d scheduled messages. Cancel one first.")
            raise ValidationError(message % {"most": MOST_PENDING}, code="too_many")
        send_at, uid = next_sending_time(conversation.inbox, max(at, now)), uuid.uuid4()
        if expires_at and expires_at <= send_at:
            message = _("It would expire before it could leave. Reminders leave only within these hours: %(hours)s.")
            raise ValidationError(message % {"hours": conversation.inbox.sending_hours}, code="expires_too_soon")
        scheduled = conversation.scheduled_messages.create(
            uid=uid,
            inbox_id=conversation.inbox_id,
            external_id=external_id or str(uid),
            origin=origin,
            text=storable(text),
            template_data=part_to_json(template) if template else None,
            send_at=send_at,
            expires_at=expires_at or send_at + LATEST,
            awaits_reply=origin == Origin.AGENT,
            turn=turn,
            created_by=by,
            created_at=now,
        )
        wake_at(scheduled, min(send_at, now + REPLY_RECHECK) if scheduled.awaits_reply else send_at)
        return scheduled


def wake_at(scheduled: ScheduledMessage, moment: datetime) -> None:
    schedule(SEND_JOB, scheduled.pk, at=moment, owner_id=scheduled.inbox_id)


def cancel_scheduled(scheduled: ScheduledMessage, *, now: datetime) -> bool:
    """Says whether it is cancelled now. One that has gone to the outbox cannot be."""
    with locked_without_saving(scheduled.conversation_id):
        scheduled.refresh_from_db()
        if scheduled.is_open:
            finish(scheduled, Status.CANCELLED, now=now)
        return scheduled.status == Status.CANCELLED


def finish(scheduled: ScheduledMessage, status: Status, *, now: datetime, reason: str = "") -> None:
    """Call under the conversation's lock."""
    scheduled.status, scheduled.reason, scheduled.finished_at = status, reason, now
    scheduled.save(update_fields=["status", "reason", "finished_at", "message"])


def find_or_start_conversation(inbox: Inbox, address: str, *, name: str = "", now: datetime) -> Conversation:
    """The direct conversation with someone who may never have written. Raises `ValidationError`."""
    if (normalize := inbox.channel_type.normalize_address) is None:
        raise ValidationError(_("This inbox's channel cannot write first."), code="cannot_write_first")
    typed = normalize(address)  # It must not replace the id that the channel gave, to which replies go.
    contact_id = find_contact_id(inbox, typed) or resolve_contact_id(inbox, [typed], now=now)
    with write_transaction():
        contact, _is_new = inbox.contacts.get_or_create(external_id=contact_id, defaults={"created_at": now})
        if name and not contact.name:
            contact.name = storable(name)
            contact.save(update_fields=["name"])
        times = dict.fromkeys(("state_since", "created_at", "last_message_at"), now)
        new = {"contact": contact, "state": Conversation.State.RESOLVED, **times}  # Their answer opens it.
        return inbox.conversations.get_or_create(external_id=contact_id, defaults=new)[0]
