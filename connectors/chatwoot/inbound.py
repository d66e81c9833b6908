"""Applies one webhook to its conversation: all of it or none, so that no turn can start in between."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Literal

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Max, Q

from connectors.chatwoot import echoes, statuses
from connectors.chatwoot.payloads import UNSUPPORTED, Author, Event, EventMessage
from connectors.chatwoot.statuses import LONGEST_LAG
from connectors.chatwoot.text import label_title
from connectors.chatwoot.window import record_reply_window
from conversations.attachments.kinds import transcript_of
from conversations.channels.base import Incoming
from conversations.engine.edits import delete_message, edit_message
from conversations.engine.incoming_files import process_attachments
from conversations.engine.intake import accept_message, find_received
from conversations.engine.lock import locked
from conversations.engine.voice_notes import start_transcription
from conversations.labels import add_label, remove_label
from conversations.models import Contact, Conversation, ConversationLabel, Delivery, Inbox, Label, Message
from conversations.models.chatwoot import ChatwootConversation
from plumbing.database import write_transaction
from plumbing.text import storable_json

EventResult = Literal["accepted", "duplicate", "ignored"]

_ROLES = {
    Author.CUSTOMER: Message.Role.CUSTOMER,
    Author.DASHBOARD: Message.Role.STAFF,
    Author.PHONE: Message.Role.STAFF,
    Author.NOTE: Message.Role.NOTE,
}
_SIGNALS = (Delivery.Kind.LABEL, Delivery.Kind.UNLABEL)


def apply_event(inbox: Inbox, event: Event, *, now: datetime) -> EventResult:
    try:
        return _apply_event(inbox, event, now)
    except (Conversation.DoesNotExist, IntegrityError):  # Its conversation or sender was erased at this very moment.
        return _apply_event(inbox, event, now)


def _apply_event(inbox: Inbox, event: Event, now: datetime) -> EventResult:
    with write_transaction():
        if (stored := _find_conversation(inbox, event, now)) is None:
            return "ignored"
        with locked(stored.pk, now=now) as conversation:
            if event.is_group:  # Version 0.1.0 stored groups as direct conversations.
                conversation.kind = Conversation.Kind.GROUP
            remote, _created = ChatwootConversation.objects.get_or_create(conversation_id=conversation.pk)
            posted = event.message
            if posted and (event.name == "message_updated" or posted.is_edit or posted.is_deleted):
                result = _apply_update(conversation, remote, posted, now)
                if event.name in ("message_created", "message_updated"):
                    return result
                event = replace(event, message=None)
            elif event.name == "message_updated":
                return "ignored"
            result = _apply_message_and_status(conversation, remote, event, now)
            remote.save()
            return result


def _find_conversation(inbox: Inbox, event: Event, now: datetime) -> Conversation | None:
    """A receipt or a late echo starts none, or it would bring back a customer who has been erased."""
    if stored := inbox.conversations.filter(external_id=event.conversation_id).first():
        return stored
    if event.name == "message_created" and event.message:
        is_a_start = event.message.author in (Author.CUSTOMER, Author.DASHBOARD, Author.PHONE)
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


def _apply_message_and_status(
    conversation: Conversation, remote: ChatwootConversation, event: Event, now: datetime
) -> EventResult:
    posted = event.message
    if posted and find_received(conversation, posted.id):
        if event.name == "message_created":
            return "duplicate"
        posted = None
    role = _ROLES.get(posted.author) if posted else None
    is_from_staff = role == Message.Role.STAFF
    if posted and (ours := echoes.find_delivery(conversation, posted, now=now)):
        echoes.record_delivery_report(ours, posted, now=now)
        role, is_from_staff = None, bool(ours.message and ours.message.role == Message.Role.STAFF)
    customer_wrote = role == Message.Role.CUSTOMER

    report = statuses.record_status(conversation, remote, event, now=now)
    remote.medium = event.medium or remote.medium
    if customer_wrote or not report.is_stale:
        record_reply_window(remote, event, now, customer_wrote=customer_wrote)
    if event.labels is not None and not report.is_stale:
        sync_labels(conversation, remote, event.labels, now)

    if not is_from_staff:
        statuses.release_if_pending(conversation, remote, report, now)
    has_moved_on = event.status != remote.status and remote.status in ("pending", "resolved")
    if posted and role == Message.Role.STAFF and has_moved_on:
        _store_as_history(conversation, posted, now)
    elif posted and role:
        accept_message(conversation.inbox, _incoming(conversation, posted, role), now=now)
    if posted and role == Message.Role.NOTE:
        echoes.record_bridge_failure(conversation, remote, posted, now=now)
    if role != Message.Role.STAFF:
        statuses.stop_bot_if_taken_off(conversation, remote, report, now, customer_wrote=customer_wrote)
    if is_from_staff:
        statuses.open_for_staff(conversation, remote, now)
    statuses.drop_redundant_signals(conversation, remote)
    return "accepted"


def _apply_update(
    conversation: Conversation, remote: ChatwootConversation, posted: EventMessage, now: datetime
) -> EventResult:
    """Its status is not read: the job that sends a message reports the status that it found when it began."""
    if ours := echoes.find_delivery(conversation, posted, now=now):
        echoes.record_delivery_report(ours, posted, now=now)
        return "accepted"
    message = find_received(conversation, posted.id)
    if message is None and posted.author != Author.CUSTOMER:
        return "ignored"
    if posted.is_deleted:
        is_changed = delete_message(conversation.inbox, conversation.external_id, posted.id, now=now)
    else:
        is_changed = posted.is_edit and _apply_edit(conversation, remote, posted, message, now)
        if message and not is_changed and message.role == Message.Role.CUSTOMER and not message.is_withdrawn:
            is_changed = _add_late_files(message, posted, now) or _add_transcripts(message, posted, now)
    return "accepted" if is_changed else "ignored"


def _apply_edit(
    conversation: Conversation, remote: ChatwootConversation, posted: EventMessage, old: Message | None, now: datetime
) -> bool:
    incoming = _incoming(conversation, posted, old.role if old else Message.Role.CUSTOMER)
    if old:  # An edit changes only the text, and Evolution's names no speaker.
        sender_id = old.sender.external_id if old.sender else incoming.sender_id
        incoming = replace(incoming, attachments=(), sender_id=sender_id, sender_name="")
    elif remote.status != ChatwootConversation.Status.PENDING:
        return False  # It would start a turn in a conversation that is not the bot's.
    was_with_a_person = conversation.state == Conversation.State.HUMAN
    is_changed = edit_message(conversation.inbox, incoming, now=now)
    if was_with_a_person:  # However long they have been silent, as for a new message.
        statuses.stop_bot_if_taken_off(conversation, remote, statuses.StatusReport(), now, customer_wrote=True)
        statuses.drop_redundant_signals(conversation, remote)
    return is_changed


def _add_late_files(message: Message, posted: EventMessage, now: datetime) -> bool:
    """For a message that was announced before its files were attached."""
    if message.attachments not in ([], UNSUPPORTED) or posted.attachments in ([], UNSUPPORTED):
        return False
    message.attachments = storable_json(posted.attachments)
    message.save(update_fields=["attachments"])
    process_attachments(message, now=now)
    return True


def _add_transcripts(message: Message, posted: EventMessage, now: datetime) -> bool:
    transcripts = {one.get("url"): one["transcript"] for one in posted.attachments if "transcript" in one}
    if not transcripts or any(map(transcript_of, message.attachments)):
        return False
    for attachment in message.attachments:
        if attachment.get("url") in transcripts:
            attachment["transcript"] = transcripts[attachment.get("url")]
            attachment.pop("transcript_error", None)
    message.save(update_fields=["attachments"])
    start_transcription(message, now=now)
    return True


def _incoming(conversation: Conversation, posted: EventMessage, role: str) -> Incoming:
    # A direct conversation has one customer, even if staff edit their number or merge their contact.
    contact = conversation.contact if role == Message.Role.CUSTOMER and not conversation.is_group else None
    return Incoming(
        id=posted.id,
        conversation_id=conversation.external_id,
        sender_id=contact.external_id if contact else posted.sender.id,
        sender_name=posted.sender.name,
        text=posted.text,
        role=role,
        reply_to_id=posted.reply_to_id,
        attachments=posted.attachments,
        is_automatic=posted.is_automatic,
        is_from_phone=posted.author == Author.PHONE,
        edited_at=posted.edited_at,
    )


def _store_as_history(conversation: Conversation, posted: EventMessage, now: datetime) -> None:
    """Staff wrote this before they resolved the conversation or gave it back, so it takes nothing over."""
    conversation.messages.create(
        external_id=posted.id,
        role=Message.Role.STAFF,
        status=Message.Status.RECEIVED,
        text=posted.text,
        attachments=posted.attachments,
        created_at=now,
    )


def sync_labels(conversation: Conversation, remote: ChatwootConversation, titles: list[str], now: datetime) -> None:
    """Follow Chatwoot's labels, under the lock. Only differences count: an older Chatwoot never gets ours."""
    changed, remote.labels = set(titles) ^ set(remote.labels), titles
    if not changed:
        return
    signals = conversation.deliveries.filter(kind__in=_SIGNALS)
    on_their_way = signals.filter(Q(status=Delivery.Status.QUEUED) | Q(tried_at__gt=now - LONGEST_LAG))
    ours = {(kind, label_title(name)) for kind, name in on_their_way.values_list("kind", "text")}
    last_id = signals.aggregate(last=Max("pk"))["last"] or 0
    names = {label_title(name): name for name in Label.objects.values_list("name", flat=True)}
    for title in sorted(changed - {label_title(conversation.inbox.triage_label_name)}):
        if title in titles and (Delivery.Kind.LABEL, title) not in ours:
            with suppress(ValidationError):  # Too long to be one of ours.
                add_label(conversation, names.get(title, title), source=ConversationLabel.Source.STAFF)
        elif title not in titles and (Delivery.Kind.UNLABEL, title) not in ours:
            remove_label(conversation, names.get(title, title))
    signals.filter(pk__gt=last_id).delete()  # Chatwoot needs no telling.
