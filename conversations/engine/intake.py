"""Stores what arrives from a channel or from the business, once, and decides whether it awaits an answer."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError
from django.db.models import Q, QuerySet

from conversations.attachments.kinds import with_captions
from conversations.channels.base import Incoming
from conversations.channels.markdown_escaping import escape_markdown
from conversations.contact_ids import (
    choose_stored_id,
    find_alias_owner_id,
    insert_contact,
    is_new_person,
    resolve_contact_id,
)
from conversations.engine.group_messages import process_group_message
from conversations.engine.incoming_files import process_attachments
from conversations.engine.lock import insert_locked, locked
from conversations.engine.outbox import record_echo
from conversations.engine.ownership import escalate, expect_answer, note_staff_answer, release, send_away_notice
from conversations.engine.phone_messages import process_phone_message, recheck_phone_messages
from conversations.groups.memory_index import index_message
from conversations.groups.speakers import record_speaker
from conversations.models import Contact, Conversation, Delivery, Inbox, Message, TriageReason
from conversations.own_numbers import is_own_number
from conversations.scheduled.opt_out import apply_opt_out
from plumbing.database import write_transaction
from plumbing.prepared import first, insert, prepared
from plumbing.text import storable, storable_json

_ECHO_WINDOW = timedelta(minutes=1)  # Short, since staff may well type the same greeting themselves.
_UNSETTLED_ECHO_WINDOW = timedelta(minutes=30)  # A send that timed out may leave much later.
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def accept_message(inbox: Inbox, incoming: Incoming, *, now: datetime) -> bool:
    """Store a message. False if it is already here: a repeat, or the echo of something that we sent."""
    # Someone else may make or erase its sender at this very moment, and then its conversation.
    for _race in range(2):
        with suppress(Conversation.DoesNotExist, IntegrityError):
            return _accept(inbox, incoming, now)
    return _accept(inbox, incoming, now)


def accept_direct_message(inbox: Inbox, ids: Sequence[str], incoming: Incoming, *, now: datetime) -> bool:
    """`accept_message`, for a customer who has these ids, in their own chat. It fills in the sender and conversation.

    It does what `resolve_contact_id` would, but stores a new person and their message in one transaction.
    """
    if is_new_person(inbox, ids):
        stored_id = choose_stored_id(ids)
        with suppress(IntegrityError):  # Another message of theirs may be arriving too.
            return _accept(inbox, replace(incoming, sender_id=stored_id, conversation_id=stored_id), now, new_ids=ids)
    stored_id = resolve_contact_id(inbox, ids, now=now, sent_at=incoming.sent_at)
    return accept_message(inbox, replace(incoming, sender_id=stored_id, conversation_id=stored_id), now=now)


def _accept(inbox: Inbox, incoming: Incoming, now: datetime, new_ids: Sequence[str] = ()) -> bool:
    is_from_business = incoming.role != Message.Role.CUSTOMER or is_own_number(inbox, incoming.sender_id)
    with write_transaction():
        if new_ids:
            used_at = min(incoming.sent_at or now, now)
            sender, stored = insert_contact(inbox, new_ids, name=_sender_name(incoming), used_at=used_at, now=now), None
        else:
            known = first(_contacts(inbox.pk, incoming.sender_id))
            stored = first(_conversations(inbox.pk, incoming.conversation_id))
            if not (known and stored) and (current := _with_current_ids(inbox, incoming, known)) != incoming:
                return _accept(inbox, current, now)
            sender = _record_sender(inbox, known, incoming, now)
        customer = None if is_from_business else sender
        with (
            locked(stored.pk, now=now)
            if stored
            else _create_conversation(inbox, incoming, customer, now) as conversation
        ):
            if stored and find_received(conversation, incoming.id):
                return False
            if is_from_business and _absorb_echo(conversation, incoming, now):
                return False
            if not is_from_business:
                conversation.contact_id = conversation.contact_id or sender.pk
            if awaits_answer := not (is_from_business or conversation.is_group or incoming.is_automatic):
                expect_answer(conversation, now=now)
            elif incoming.role == Message.Role.STAFF and not incoming.is_from_phone:
                note_staff_answer(conversation, now=now)
            message = insert(
                Message(
                    conversation=conversation,
                    external_id=incoming.id,
                    role=incoming.role,
                    status=Message.Status.WAITING if awaits_answer else Message.Status.RECEIVED,
                    sender=sender,
                    text=storable(with_captions(incoming.text, incoming.attachments)),
                    attachments=storable_json(incoming.attachments),
                    mentions_bot=incoming.mentions_bot,
                    edited_at=incoming.edited_at,
                    sent_at=incoming.sent_at and min(incoming.sent_at, now),
                    created_at=now,
                    **_quote_fields(conversation, incoming),
                )
            )
            if message.attachments:
                process_attachments(message, now=now)
            if incoming.role == Message.Role.NOTE:
                return True
            if incoming.is_from_phone:
                process_phone_message(message, now=now)
            elif awaits_answer:
                recheck_phone_messages(message, now=now)
            if conversation.is_group:
                speaker = record_speaker(conversation, sender, incoming.sender_name, now=now)
                if incoming.is_automatic:
                    index_message(message, speaker)
                else:
                    process_group_message(message, speaker, now=now)
            elif incoming.is_automatic and not is_from_business:
                _show_to_staff_if_unprompted(conversation, now)
            elif awaits_answer:
                apply_opt_out(conversation, sender, message, now=now)
                send_away_notice(conversation, now=now)
            conversation.last_message_at = now
    return True


def accept_event(conversation_id: int, text: str, *, now: datetime, data: Any = None, event_id: str = "") -> bool:
    """Store a trusted business event, which starts a turn when the bot has the conversation. False for a repeat."""
    external_id = f"event:{event_id}" if event_id else ""  # The business's ids may collide with the channel's.
    with locked(conversation_id, now=now) as conversation:
        if external_id and find_received(conversation, external_id):
            return False
        if conversation.state == Conversation.State.RESOLVED:
            release(conversation.pk, now=now)
        conversation.messages.create(
            external_id=external_id,
            role=Message.Role.EVENT,
            status=Message.Status.WAITING,
            text=storable(text),
            data=storable_json(data),
            created_at=now,
        )
        if conversation.is_with_staff:
            conversation.waiting_since = conversation.waiting_since or now
    return True


def _show_to_staff_if_unprompted(conversation: Conversation, now: datetime) -> None:
    """One that answers nothing of ours may be a booking site's notice, which somebody must read."""
    was_written_to = conversation.messages.filter(role__in=[Message.Role.AGENT, Message.Role.STAFF]).exists()
    is_being_answered = conversation.messages.filter(Q(status=Message.Status.WAITING) | Q(turn__isnull=False)).exists()
    if not (was_written_to or is_being_answered or conversation.is_with_staff):
        escalate(conversation.pk, TriageReason.AUTOMATIC_MESSAGE, now=now, notify=False)


def _create_conversation(
    inbox: Inbox, incoming: Incoming, contact: Contact | None, now: datetime
) -> AbstractContextManager[Conversation]:
    times = dict.fromkeys(("state_since", "created_at", "last_message_at"), now)
    new = Conversation(inbox=inbox, external_id=incoming.conversation_id, kind=incoming.kind, contact=contact, **times)
    return insert_locked(new, now=now)


def _with_current_ids(inbox: Inbox, incoming: Incoming, sender: Contact | None) -> Incoming:
    """Their contact may have been merged into another since the connector looked up its id."""
    unknown = set() if sender else {incoming.sender_id}
    if incoming.kind == Conversation.Kind.DIRECT and incoming.role != Message.Role.CUSTOMER:
        unknown.add(incoming.conversation_id)
    elif sender and sender.known_ids and incoming.conversation_id == incoming.sender_id:
        unknown.add(incoming.sender_id)
    current = {one: find_alias_owner_id(inbox, one) or one for one in unknown}
    return replace(
        incoming,
        sender_id=current.get(incoming.sender_id, incoming.sender_id),
        conversation_id=current.get(incoming.conversation_id, incoming.conversation_id),
    )


def _record_sender(inbox: Inbox, sender: Contact | None, incoming: Incoming, now: datetime) -> Contact:
    name = _sender_name(incoming)
    if sender is None:
        return insert(Contact(inbox=inbox, external_id=incoming.sender_id, name=name, created_at=now))
    if name and name != sender.name:
        sender.name = name
        # Not `save`, which raises if it has just been merged or erased. Storing the message is then tried again.
        Contact._base_manager.filter(pk=sender.pk).update(name=name)
    return sender


def _sender_name(incoming: Incoming) -> str:
    return storable(incoming.sender_name)[:200]


def find_received(conversation: Conversation, external_id: str) -> Message | None:
    return first(_received(conversation.pk, external_id))


def find_sent(conversation: Conversation, external_id: str) -> Delivery | None:
    """By the channel's id for it, or by ours."""
    named = Q(external_id=external_id)
    if _UUID.fullmatch(external_id):
        named |= Q(uid=external_id)
    return conversation.deliveries.filter(named).select_related("message").first()


def _quote_fields(conversation: Conversation, incoming: Incoming) -> dict[str, Any]:
    quoted = None
    if incoming.reply_to_id and not (quoted := find_received(conversation, incoming.reply_to_id)):
        delivery = find_sent(conversation, incoming.reply_to_id)
        quoted = delivery.message if delivery else None
    if quoted and (quoted.role == Message.Role.NOTE or quoted.is_withdrawn):
        return {}  # A quote would carry a private note, or deleted words, to the agent.
    return {"reply_to": quoted, "quoted_text": storable(incoming.quoted_text)}


def _absorb_echo(conversation: Conversation, incoming: Incoming, now: datetime) -> bool:
    """Recognise our own message by its id or else its text. It may arrive before the channel has answered the send."""
    if incoming.role == Message.Role.NOTE:
        return False
    echoed = find_sent(conversation, incoming.id)
    if echoed is None and not incoming.attachments:
        sent_at = min(incoming.sent_at or now, now)
        unsettled = Q(may_have_arrived=True, tried_at__gte=sent_at - _UNSETTLED_ECHO_WINDOW)
        sent = Q(status=Delivery.Status.SENT, tried_at__gte=sent_at - _ECHO_WINDOW)
        if incoming.is_from_phone:  # One that has another id from the channel is another message.
            sent &= Q(external_id="")
        recent = conversation.deliveries.filter(unsettled | sent, kind=Delivery.Kind.MESSAGE, was_echoed=False)
        # What staff typed may have been sent as escaped Markdown, and come back as the customer read it.
        spellings = (incoming.text.split(), escape_markdown(incoming.text).split())
        echoed = next((delivery for delivery in recent if delivery.text.split() in spellings), None)
    if echoed:
        record_echo(echoed, incoming.id, now=now)
    return echoed is not None


@prepared
def _contacts(inbox_id: int, external_id: str) -> QuerySet[Contact]:
    return Contact.with_trials.filter(inbox=inbox_id, external_id=external_id)


@prepared
def _conversations(inbox_id: int, external_id: str) -> QuerySet[Conversation]:
    return Conversation.with_trials.filter(inbox=inbox_id, external_id=external_id).only("pk")


@prepared
def _received(conversation_id: int, external_id: str) -> QuerySet[Message]:
    # Excluding the empty id lets SQLite use the partial index.
    return Message.objects.filter(conversation=conversation_id, external_id=external_id).exclude(external_id="")
