"""Our own messages, as Chatwoot reports them back. Call these under the conversation's lock."""

import uuid
from contextlib import suppress
from datetime import datetime, timedelta

from connectors.chatwoot import evolution
from connectors.chatwoot.payloads import Author, EventMessage
from conversations.channels.formatting import render
from conversations.channels.parts import FilePart
from conversations.engine.delivery import report_failure
from conversations.engine.outbox import record_echo
from conversations.models import Conversation, Delivery, Message
from conversations.models.chatwoot import ChatwootConversation

_SAME_TEXT_WINDOW = timedelta(minutes=1)
_FAILURE_NOTE_WINDOW = timedelta(minutes=5)


def find_delivery(conversation: Conversation, posted: EventMessage, *, now: datetime) -> Delivery | None:
    if posted.author == Author.CUSTOMER:
        return None
    deliveries = conversation.deliveries.select_related("message")
    with suppress(ValueError):
        return deliveries.filter(uid=uuid.UUID(posted.our_id)).first()
    if known := deliveries.filter(external_id=posted.id).first():
        return known
    if posted.author not in (Author.PHONE, Author.MACHINE):
        return None
    # A bridge may report what the bot sent a second time, as if it had been typed on the phone.
    for delivery in deliveries.filter(kind=Delivery.Kind.MESSAGE, tried_at__gte=now - _SAME_TEXT_WINDOW):
        if isinstance(part := delivery.part, FilePart) and posted.attachments:
            if posted.text.split() in map(str.split, (part.caption, render(part.caption, "whatsapp"))):
                return delivery
            continue
        unescaped = delivery.message.text if delivery.message else delivery.text
        if posted.text.split() in map(str.split, (delivery.text, render(delivery.text, "whatsapp"), unescaped)):
            return delivery
    return None


def record_delivery_report(delivery: Delivery, posted: EventMessage, *, now: datetime) -> None:
    if _is_about_another_copy(delivery, posted):
        return
    record_echo(delivery, posted.id, now=now)
    if posted.failure:
        report_failure(delivery, posted.failure, now=now)


def record_bridge_failure(
    conversation: Conversation, remote: ChatwootConversation, note: EventMessage, *, now: datetime
) -> None:
    """Evolution's note names no message, so it is taken for the last one sent, if that was ours."""
    if remote.medium != evolution.MEDIUM or not evolution.reports_a_failure(note.text):
        return
    recent = conversation.deliveries.filter(kind=Delivery.Kind.MESSAGE, tried_at__gte=now - _FAILURE_NOTE_WINDOW)
    delivery = recent.exclude(status=Delivery.Status.FAILED).order_by("tried_at", "pk").last()
    typed_there = conversation.messages.filter(role=Message.Role.STAFF, status=Message.Status.RECEIVED)
    if delivery and not typed_there.filter(created_at__gt=delivery.tried_at).exists():
        report_failure(delivery, note.text[:300], now=now)


def _is_about_another_copy(delivery: Delivery, posted: EventMessage) -> bool:
    """When staff send a failed message again, it keeps our id and gets a new one from Chatwoot."""
    if not delivery.external_id:
        return False
    is_being_resent = not delivery.was_echoed and (
        delivery.status == Delivery.Status.QUEUED or delivery.may_have_arrived
    )
    return (delivery.external_id == posted.id) == is_being_resent
