"""Tells a reply typed on the business's phone from the app's automatic greeting or away message.

The channel marks neither. An automatic one is the same text, at once, in chat after chat. Until that has been seen,
the bot keeps quiet as it would for a person, and the customer stays in the queue as if nobody had answered.
"""

import hashlib
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations.engine.lock import locked
from conversations.engine.ownership import add_note, note_staff_answer, release, take
from conversations.models import Conversation, Message, PhoneMessage
from plumbing.jobs.queue import Lease, schedule

GREETINGS_JOB = "recognise_greetings"

_INSTANT = timedelta(seconds=8)
_SOON = timedelta(minutes=1)
_LONGEST_LAG = timedelta(minutes=30)  # Between two webhooks about the same moment.
_STILL_TYPING = timedelta(minutes=10)
_TYPED_IN_AN_INSTANT = 20  # Characters. It takes one more chat to believe that so short a text is automatic.
_COPIES_READ = 20
_MESSAGES_READ = 10


def process_phone_message(message: Message, *, now: datetime) -> None:
    """Call under the conversation's lock, once it is stored as staff's."""
    conversation = message.conversation
    if now - message.written_at > timedelta(minutes=conversation.inbox.resolve_after_minutes):
        # Whoever wrote it has long gone, so it only answers what came before it.
        waiting = conversation.messages.filter(status=Message.Status.WAITING, role=Message.Role.CUSTOMER)
        waiting.filter(sent_at__lte=message.written_at).update(status=Message.Status.RECEIVED)
        return
    if conversation.is_group or message.attachments or not message.text.strip():
        note_staff_answer(conversation, now=now)
        return
    digest = hashlib.blake2b(" ".join(message.text.split()).encode(), digest_size=16).hexdigest()
    row = PhoneMessage(message=message, inbox_id=conversation.inbox_id, digest=digest)
    is_known = _is_automatic_text(row)
    was_typing = conversation.staff_wrote_at is not None and now - conversation.staff_wrote_at < _STILL_TYPING
    asked = list(conversation.messages.filter(role=Message.Role.CUSTOMER).order_by("-pk")[:_MESSAGES_READ])
    row.was_instant = (is_known or not was_typing) and any(_follows_at_once(message, one) for one in asked)
    row.save(force_insert=True)
    if row.was_instant and _is_automatic_text(row):
        _mark_automatic(row, now)
    elif row.was_instant or is_known or (not was_typing and _may_be_a_slow_greeting(row, asked)):
        _hold_in_doubt(conversation, now, is_answer=row.was_instant)
        _look_again(row, now)
    else:
        note_staff_answer(conversation, now=now)


def recheck_phone_messages(customers: Message, *, now: datetime) -> None:
    """A greeting may have overtaken the message that caused it. Call under the lock, once that is stored."""
    conversation = customers.conversation
    if not conversation.is_with_staff:
        return
    earlier = conversation.messages.filter(created_at__gt=now - _LONGEST_LAG, role=Message.Role.STAFF)
    latest = list(earlier.order_by("-pk")[:_MESSAGES_READ])
    instant = [message for message in latest if _follows_at_once(message, customers)]
    for row in PhoneMessage.objects.filter(message__in=instant, was_instant=False).select_related("message"):
        if len(instant) < len(latest) and not _is_automatic_text(row):
            continue  # A person is at work in this chat, and may well be that quick.
        row.was_instant, row.message.conversation = True, conversation
        row.save(update_fields=["was_instant"])
        if _is_automatic_text(row):
            _mark_automatic(row, now)
        else:
            _look_again(row, now)


def recognise_greetings(lease: Lease) -> None:
    """Gives the bot back the chats in which this message's text came before it was known to be automatic."""
    row = PhoneMessage.objects.filter(pk=lease.subject_id).select_related("message").first()
    if row is None or not _is_automatic_text(row):
        return
    mistaken = _copies(row).filter(was_instant=True, message__role=Message.Role.STAFF)
    for pk, conversation_id in list(mistaken.values_list("pk", "message__conversation")[:_COPIES_READ]):
        now = timezone.now()
        with suppress(Conversation.DoesNotExist), locked(conversation_id, now=now) as conversation:
            if message := conversation.messages.filter(pk=pk, role=Message.Role.STAFF).first():
                _stop_counting_as_staff(message, now)


def _follows_at_once(reply: Message, customers: Message) -> bool:
    """Without the channel's times, the two may have arrived in either order."""
    if reply.sent_at and customers.sent_at:
        return timedelta(0) <= reply.sent_at - customers.sent_at <= _INSTANT
    return abs(reply.created_at - customers.created_at) <= _INSTANT


def _copies(row: PhoneMessage) -> QuerySet[PhoneMessage]:
    return PhoneMessage.objects.filter(inbox=row.inbox_id, digest=row.digest).order_by("-pk")


def _is_automatic_text(row: PhoneMessage) -> bool:
    """Someone who greets every customer with the same words is seldom that quick, so most copies must be instant."""
    copies = list(_copies(row).values_list("was_instant", "message__conversation")[:_COPIES_READ])
    chats = {conversation_id for was_instant, conversation_id in copies if was_instant}
    fewest = 3 if len(row.message.text) <= _TYPED_IN_AN_INSTANT else 2
    return len(chats) >= fewest and 2 * sum(was_instant for was_instant, _chat in copies) > len(copies)


def _may_be_a_slow_greeting(row: PhoneMessage, asked: list[Message]) -> bool:
    """A phone that was asleep sends it late, and so looks like a person who pastes the same text."""
    message = row.message
    is_soon = any(timedelta(0) <= message.written_at - one.written_at <= _SOON for one in asked)
    elsewhere = _copies(row).exclude(message__conversation=message.conversation_id)
    return is_soon and len(message.text) > _TYPED_IN_AN_INSTANT and elsewhere.exists()


def _mark_automatic(row: PhoneMessage, now: datetime) -> None:
    _stop_counting_as_staff(row.message, now)
    _look_again(row, now)


def _look_again(row: PhoneMessage, now: datetime) -> None:
    """In a job, since other conversations cannot be locked here, and another chat's copy may not be committed yet."""
    schedule(GREETINGS_JOB, row.pk, at=now, owner_id=row.inbox_id)


def _hold_in_doubt(conversation: Conversation, now: datetime, *, is_answer: bool) -> None:
    """Silence the bot, but leave the customer waiting for a person."""
    if conversation.is_with_staff:
        return
    take(conversation.pk, now=now)
    if is_answer and conversation.waiting_since:
        with translation.override(conversation.inbox.locale):
            text = _(
                "The phone answered at once, so this may be its automatic greeting. If it is, give the "
                "conversation back to the bot. Roteiro will know it once it has been sent to other customers."
            )
        add_note(conversation.pk, text, now=now)


def _stop_counting_as_staff(message: Message, now: datetime) -> None:
    conversation = message.conversation
    message.role = Message.Role.SYSTEM
    message.save(update_fields=["role"])
    if conversation.staff_wrote_at == message.created_at:
        conversation.staff_wrote_at = None
    if _was_taken_by_a_greeting(conversation) and now - conversation.state_since <= conversation.inbox.max_age:
        release(conversation.pk, now=now)
        conversation.is_back_from_staff = False  # To the customer, nobody came.


def _was_taken_by_a_greeting(conversation: Conversation) -> bool:
    """From the bot, and with no sign of a person since."""
    if conversation.state != Conversation.State.HUMAN or conversation.assignee_id:
        return False
    since = conversation.messages.filter(created_at__gte=conversation.state_since)
    before = conversation.state_changes.order_by("-pk").values_list("state", flat=True)[1:2]
    return (
        Conversation.State.TRIAGE not in before
        and since.filter(role=Message.Role.SYSTEM, created_at=conversation.state_since).exists()
        and not since.filter(role=Message.Role.STAFF).exists()
    )
