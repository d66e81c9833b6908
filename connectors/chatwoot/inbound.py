"""Applies one webhook to its conversation: all of it or none, so that no turn can start in between."""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from django.db import IntegrityError

from connectors.chatwoot import echoes, statuses
from connectors.chatwoot.labels import follow_labels
from connectors.chatwoot.payloads import UNSUPPORTED, Author, Event, Said
from connectors.chatwoot.window import note_window
from conversations.attachments.kinds import transcript_of
from conversations.channels.base import Incoming
from conversations.engine.edits import delete_message, edit_message
from conversations.engine.intake import accept_message, find_received
from conversations.engine.lock import locked
from conversations.engine.voice_notes import start_transcription
from conversations.models import Contact, Conversation, Inbox, Message
from conversations.models.chatwoot import ChatwootConversation
from plumbing.database import write_transaction
from plumbing.text import storable_json

Outcome = Literal["accepted", "duplicate", "ignored"]

_ROLES = {
    Author.CUSTOMER: Message.Role.CUSTOMER,
    Author.DASHBOARD: Message.Role.STAFF,
    Author.PHONE: Message.Role.STAFF,
    Author.NOTE: Message.Role.NOTE,
}


def receive(inbox: Inbox, event: Event, *, now: datetime) -> Outcome:
    try:
        return _receive(inbox, event, now)
    except (Conversation.DoesNotExist, IntegrityError):  # Its conversation or sender was erased at this very moment.
        return _receive(inbox, event, now)


def _receive(inbox: Inbox, event: Event, now: datetime) -> Outcome:
    with write_transaction():
        if (stored := _find_conversation(inbox, event, now)) is None:
            return "ignored"
        with locked(stored.pk, now=now) as conversation:
            if event.is_group:  # Version 0.1.0 stored groups as direct conversations.
                conversation.kind = Conversation.Kind.GROUP
            remote, _created = ChatwootConversation.objects.get_or_create(conversation_id=conversation.pk)
            said = event.said
            if said and (event.name == "message_updated" or said.is_edit or said.is_deleted):
                outcome = _apply_update(conversation, remote, said, now)
                if event.name in ("message_created", "message_updated"):
                    return outcome
                event = replace(event, said=None)
            elif event.name == "message_updated":
                return "ignored"
            outcome = _apply(conversation, remote, event, now)
            remote.save()
            return outcome


def _find_conversation(inbox: Inbox, event: Event, now: datetime) -> Conversation | None:
    """A receipt or a late echo starts none, or it would bring back a customer who has been erased."""
    if stored := inbox.conversations.filter(external_id=event.conversation_id).first():
        return stored
    if event.name == "message_created" and event.said:
        is_a_start = event.said.author in (Author.CUSTOMER, Author.DASHBOARD, Author.PHONE)
    else:  # It may have overtaken the first message, which still says "pending".
        is_a_start = event.name in ("conversation_opened", "conversation_status_changed") and event.status == "open"
    if not is_a_start:
        return None
    contact = None  # A group's is whoever writes first.
    if not event.is_group:
        contact, _created = Contact.objects.get_or_create(
            inbox=inbox, external_id=event.customer.id, defaults={"name": event.customer.name, "created_at": now}
        )
    fields = {"contact": contact, "state_since": now, "created_at": now, "last_message_at": now}
    return Conversation.objects.get_or_create(inbox=inbox, external_id=event.conversation_id, defaults=fields)[0]


def _apply(conversation: Conversation, remote: ChatwootConversation, event: Event, now: datetime) -> Outcome:
    said = event.said
    if said and find_received(conversation, said.id):
        if event.name == "message_created":
            return "duplicate"
        said = None
    role = _ROLES.get(said.author) if said else None
    is_from_staff = role == Message.Role.STAFF
    if said and (ours := echoes.find_ours(conversation, said, now=now)):
        echoes.note_report(ours, said, now=now)
        role, is_from_staff = None, bool(ours.message and ours.message.role == Message.Role.STAFF)
    customer_wrote = role == Message.Role.CUSTOMER

    seen = statuses.note_sighting(conversation, remote, event, now=now)
    remote.medium = event.medium or remote.medium
    if customer_wrote or not seen.is_stale:
        note_window(remote, event, now, customer_wrote=customer_wrote)
    if event.labels is not None and not seen.is_stale:
        follow_labels(conversation, remote, event.labels, now)

    if not is_from_staff:
        statuses.give_back_if_pending(conversation, remote, seen, now)
    has_moved_on = event.status != remote.status and remote.status in ("pending", "resolved")
    if said and role == Message.Role.STAFF and has_moved_on:
        _store_as_history(conversation, said, now)
    elif said and role:
        accept_message(conversation.inbox, _incoming(conversation, said, role), now=now)
    if said and role == Message.Role.NOTE:
        echoes.note_bridge_failure(conversation, remote, said, now=now)
    if role != Message.Role.STAFF:
        statuses.step_aside(conversation, remote, seen, now, customer_wrote=customer_wrote)
    if is_from_staff:
        statuses.open_for_staff(conversation, remote, now)
    statuses.drop_needless_signals(conversation, remote)
    return "accepted"


def _apply_update(conversation: Conversation, remote: ChatwootConversation, said: Said, now: datetime) -> Outcome:
    """Its status is not read: the job that sends a message reports the status that it found when it began."""
    if ours := echoes.find_ours(conversation, said, now=now):
        echoes.note_report(ours, said, now=now)
        return "accepted"
    message = find_received(conversation, said.id)
    if message is None and said.author != Author.CUSTOMER:
        return "ignored"
    if said.is_deleted:
        is_changed = delete_message(conversation.inbox, conversation.external_id, said.id, now=now)
    else:
        is_changed = said.is_edit and _apply_edit(conversation, remote, said, message, now)
        if message and not is_changed and message.role == Message.Role.CUSTOMER and not message.is_withdrawn:
            is_changed = _add_late_files(message, said, now) or _add_transcripts(message, said, now)
    return "accepted" if is_changed else "ignored"


def _apply_edit(
    conversation: Conversation, remote: ChatwootConversation, said: Said, old: Message | None, now: datetime
) -> bool:
    incoming = _incoming(conversation, said, old.role if old else Message.Role.CUSTOMER)
    if old:  # An edit changes only the text, and Evolution's names no speaker.
        sender_id = old.sender.external_id if old.sender else incoming.sender_id
        incoming = replace(incoming, attachments=(), sender_id=sender_id, sender_name="")
    elif remote.status != ChatwootConversation.Status.PENDING:
        return False  # It would start a turn in a conversation that is not the bot's.
    was_with_a_person = conversation.state == Conversation.State.HUMAN
    is_changed = edit_message(conversation.inbox, incoming, now=now)
    if was_with_a_person:  # However long they have been silent, as for a new message.
        statuses.step_aside(conversation, remote, statuses.Sighting(), now, customer_wrote=True)
        statuses.drop_needless_signals(conversation, remote)
    return is_changed


def _add_late_files(message: Message, said: Said, now: datetime) -> bool:
    """For a message that was announced before its files were attached."""
    if message.attachments not in ([], UNSUPPORTED) or said.attachments in ([], UNSUPPORTED):
        return False
    message.attachments = storable_json(said.attachments)
    message.save(update_fields=["attachments"])
    start_transcription(message, now=now)
    return True


def _add_transcripts(message: Message, said: Said, now: datetime) -> bool:
    transcripts = {one.get("url"): one["transcript"] for one in said.attachments if "transcript" in one}
    if not transcripts or any(map(transcript_of, message.attachments)):
        return False
    for attachment in message.attachments:
        if attachment.get("url") in transcripts:
            attachment["transcript"] = transcripts[attachment.get("url")]
            attachment.pop("transcript_error", None)
    message.save(update_fields=["attachments"])
    start_transcription(message, now=now)
    return True


def _incoming(conversation: Conversation, said: Said, role: str) -> Incoming:
    # A direct conversation has one customer, even if staff edit their number or merge their contact.
    contact = conversation.contact if role == Message.Role.CUSTOMER and not conversation.is_group else None
    return Incoming(
        id=said.id,
        conversation_id=conversation.external_id,
        sender_id=contact.external_id if contact else said.sender.id,
        sender_name=said.sender.name,
        text=said.text,
        role=role,
        reply_to_id=said.reply_to_id,
        attachments=said.attachments,
        is_automatic=said.is_automatic,
        edited_at=said.edited_at,
    )


def _store_as_history(conversation: Conversation, said: Said, now: datetime) -> None:
    """Staff wrote this before they resolved the conversation or gave it back, so it takes nothing over."""
    conversation.messages.create(
        external_id=said.id,
        role=Message.Role.STAFF,
        status=Message.Status.RECEIVED,
        text=said.text,
        attachments=said.attachments,
        created_at=now,
    )
