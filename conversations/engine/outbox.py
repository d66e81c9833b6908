"""Puts messages in a conversation's outbox and takes them out again. Call these under the conversation's lock."""

from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet

from conversations.channels import CHANNELS
from conversations.models import Conversation, Delivery, Message, Turn
from plumbing.jobs.queue import schedule

DELIVER_JOB = "deliver"


def queue_message(
    conversation: Conversation,
    role: Message.Role,
    text: str,
    *,
    now: datetime,
    turn: Turn | None = None,
    user: User | None = None,
) -> Message:
    status = Message.Status.SENT if conversation.is_trial else Message.Status.QUEUED
    message = conversation.messages.create(role=role, status=status, text=text, turn=turn, user=user, created_at=now)
    conversation.last_message_at = now
    if conversation.is_trial:  # With no delivery, nothing can reach the channel.
        return message
    is_from_staff = role == Message.Role.STAFF or user is not None
    for part in CHANNELS[conversation.inbox.channel].prepare(conversation.inbox, text):
        conversation.deliveries.create(
            message=message, text=part, is_from_staff=is_from_staff, queued_at=now, next_try_at=now
        )
    wake_outbox(conversation, at=now)
    return message


def queue_handoff_signal(conversation: Conversation, reason: str, *, now: datetime) -> None:
    if conversation.is_trial:
        return
    conversation.deliveries.create(kind=Delivery.Kind.HANDOFF, reason=reason, queued_at=now, next_try_at=now)
    wake_outbox(conversation, at=now)


def wake_outbox(conversation: Conversation, *, at: datetime) -> None:
    schedule(DELIVER_JOB, conversation.pk, at=at)


def queued(conversation: Conversation) -> QuerySet[Delivery]:
    return conversation.deliveries.filter(status=Delivery.Status.QUEUED)


def cancel(deliveries: QuerySet[Delivery]) -> None:
    message_ids = list(deliveries.values_list("message_id", flat=True))
    if message_ids:
        deliveries.update(status=Delivery.Status.CANCELLED)
        update_message_statuses(message_ids)


def update_message_statuses(message_ids: Iterable[int | None]) -> None:
    """A message's status follows from those of its parts."""
    for message_id in set(filter(None, message_ids)):
        parts = list(Delivery.objects.filter(message_id=message_id).values_list("status", "text"))
        statuses = {status for status, _text in parts}
        message = Message.objects.filter(pk=message_id)
        if statuses == {Delivery.Status.SENT, Delivery.Status.CANCELLED}:
            # Cut off between two parts: the transcript holds only what the customer got.
            said = "\n\n".join(text for status, text in parts if status == Delivery.Status.SENT)
            message.update(status=Message.Status.SENT, text=said)
        else:
            precedence = (Message.Status.FAILED, Message.Status.QUEUED, Message.Status.SENT, Message.Status.CANCELLED)
            message.update(status=next(status for status in precedence if status in statuses))
