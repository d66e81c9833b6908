"""Puts messages in a conversation's outbox and takes them out again. Call these under the conversation's lock."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from conversations.channels import pacing
from conversations.channels.parts import ChoicesPart, FilePart, Part, part_to_json
from conversations.models import Conversation, Delivery, Inbox, Message, MessageFile, Turn
from plumbing.jobs.queue import schedule
from plumbing.models import StoredFile
from plumbing.prepared import insert, prepared, prepared_write

DELIVER_JOB = "deliver"


def queue_message(
    conversation: Conversation,
    role: Message.Role,
    text: str,
    *,
    now: datetime,
    turn: Turn | None = None,
    user: User | None = None,
    parts: Sequence[Part] = (),
) -> Message:
    """The text leaves first, and then each part. The text may be empty if there are parts."""
    status = Message.Status.SENT if conversation.is_trial else Message.Status.QUEUED
    # In a group, a reply says which message it answers.
    answered = turn.messages.filter(role=Message.Role.CUSTOMER).last() if turn and conversation.is_group else None
    message = insert(
        Message(
            conversation=conversation,
            role=role,
            status=status,
            text=text,
            turn=turn,
            user=user,
            reply_to=answered,
            created_at=now,
            **_part_columns(parts),
        )
    )
    if message.attachments:
        files = StoredFile.objects.filter(uid__in=[attachment["file"] for attachment in message.attachments])
        MessageFile.objects.bulk_create(MessageFile(message=message, file=file) for file in files)
    conversation.last_message_at = now
    if turn and role != Message.Role.SYSTEM:  # The bot has spoken, if only through a draft that staff edited.
        conversation.is_back_from_staff = False
    if conversation.is_trial:  # With no delivery, nothing can reach the channel.
        return message
    is_for_absent_staff = role == Message.Role.SYSTEM and conversation.state == Conversation.State.HUMAN
    is_from_staff = role == Message.Role.STAFF or user is not None or is_for_absent_staff
    if parts and isinstance(parts[0], ChoicesPart) and not parts[0].text:  # The text is their question.
        texts, parts = [], [replace(parts[0], text=text), *parts[1:]]
    else:
        texts = conversation.inbox.channel_type.prepare(conversation.inbox, message) if text or not parts else []
    if conversation.inbox.human_pacing and turn and role == Message.Role.AGENT and not is_from_staff:
        timed = _paced(conversation, texts, since=turn.started_at, now=now)
    else:
        timed = [Delivery(text=piece, next_try_at=now) for piece in texts]
    for index, part in enumerate(parts):
        timed += _build_part_deliveries(message, part, index, now=now)
    for delivery in timed:
        delivery.conversation, delivery.is_from_staff, delivery.queued_at = conversation, is_from_staff, now
        if delivery.kind == Delivery.Kind.MESSAGE:
            delivery.message, delivery.refers_to = message, answered.external_id if answered else ""
        insert(delivery)
    wake_outbox(conversation, at=now)
    return message


def _part_columns(parts: Sequence[Part]) -> dict[str, Any]:
    attachments = [part.to_attachment() for part in parts if isinstance(part, FilePart)]
    return {"part_data": [part_to_json(part) for part in parts] or None, "attachments": attachments}


def _build_part_deliveries(message: Message, part: Part, index: int, *, now: datetime) -> list[Delivery]:
    """One delivery if the channel carries the part, or else as many as its plain text takes."""
    inbox = message.conversation.inbox
    pieces, formatted = _format_text(message, part.plain_text), part
    if isinstance(part, FilePart) and part.caption:
        formatted = replace(part, caption="\n\n".join(_format_text(message, part.caption)))
    elif isinstance(part, ChoicesPart) and part.text:
        formatted = replace(part, text="\n\n".join(_format_text(message, part.text)))
    # Choices that the channel would split do not fit in one message.
    if (len(pieces) == 1 or not isinstance(part, ChoicesPart)) and inbox.channel_type.carries(inbox, formatted):
        stored = part_to_json(formatted)
        return [Delivery(text="\n\n".join(pieces), part_data=stored, part_index=index, next_try_at=now)]
    return [Delivery(text=piece, part_index=index, next_try_at=now) for piece in pieces]


def _format_text(message: Message, text: str) -> list[str]:
    """`text` as the channel would send it, if it were the message's own."""
    stand_in, inbox = copy(message), message.conversation.inbox
    stand_in.text = text
    return inbox.channel_type.prepare(inbox, stand_in)


def _paced(conversation: Conversation, texts: list[str], *, since: datetime, now: datetime) -> list[Delivery]:
    """The time that the agent took counts as typing. The web chat shows a reply only when it is whole."""
    shows_typing = supports_signal(conversation, Delivery.Kind.TYPING)
    if shows_typing and len(texts) == 1 and conversation.inbox.channel_type.splits_for_pacing(conversation.inbox):
        texts = pacing.split_into_bubbles(texts[0])
    timed, at = [], since
    for text in texts:
        due_at = max(at + pacing.typing_time(text), now)
        if shows_typing and due_at > now:
            timed.append(Delivery(kind=Delivery.Kind.TYPING, next_try_at=now))
        timed.append(Delivery(text=text, next_try_at=(at := due_at)))
    return timed


def acknowledge(conversation: Conversation, batch: list[Message], *, now: datetime) -> None:
    """Show the customer that the bot has begun to answer, if the inbox asks for that."""
    inbox, latest = conversation.inbox, batch[-1]
    if conversation.mode != Inbox.Mode.LIVE or latest.role != Message.Role.CUSTOMER:
        return
    if inbox.emoji_reactions and (emoji := pacing.choose_reaction(latest.text, inbox.language)):
        earlier = conversation.deliveries.filter(kind=Delivery.Kind.REACTION, refers_to=latest.external_id)
        if not earlier.exists():  # A message can be batched a second time.
            queue_signal(conversation, Delivery.Kind.REACTION, now=now, text=emoji, refers_to=latest.external_id)
    if inbox.human_pacing:
        queue_signal(conversation, Delivery.Kind.TYPING, now=now)


def supports_signal(conversation: Conversation, kind: Delivery.Kind) -> bool:
    return not conversation.is_trial and kind in conversation.inbox.channel_type.signals


def queue_signal(conversation: Conversation, kind: Delivery.Kind, *, now: datetime, **fields: str) -> None:
    """Tell the channel of something other than a message, if it takes that kind."""
    if supports_signal(conversation, kind):
        conversation.deliveries.create(kind=kind, queued_at=now, next_try_at=now, **fields)
        wake_outbox(conversation, at=now)


def wake_outbox(conversation: Conversation, *, at: datetime) -> None:
    schedule(DELIVER_JOB, conversation.pk, at=at, owner_id=conversation.inbox_id)


def queued(conversation: Conversation) -> QuerySet[Delivery]:
    return conversation.deliveries.filter(status=Delivery.Status.QUEUED)


def queued_by_bot(conversation: Conversation) -> QuerySet[Delivery]:
    """What must not leave once a person has the conversation. Notes and labels are for them, so those go."""
    kinds = [Delivery.Kind.MESSAGE, Delivery.Kind.HANDOFF, Delivery.Kind.TYPING, Delivery.Kind.REACTION]
    return queued(conversation).filter(is_from_staff=False, kind__in=kinds)


def cancel(deliveries: QuerySet[Delivery]) -> None:
    message_ids = list(deliveries.values_list("message_id", flat=True))
    if message_ids:
        deliveries.update(status=Delivery.Status.CANCELLED)
        update_message_statuses(message_ids)


def record_echo(delivery: Delivery, external_id: str, *, now: datetime, was_received: bool = False) -> None:
    """The channel reports a delivery of ours back. That proves that it left, whatever the send itself said.

    Reports come in any order, so a copy's failure outweighs its leaving, and its arrival outweighs both.
    """
    if delivery.was_received or (delivery.has_failed_as(external_id) and not was_received):
        return
    row = Delivery.objects.filter(pk=delivery.pk)
    row.update(was_echoed=True, was_received=was_received, external_id=external_id or delivery.external_id)
    if delivery.status != Delivery.Status.SENT:
        row.update(status=Delivery.Status.SENT, may_have_arrived=False, error="")
        update_message_statuses([delivery.message_id])
        wake_outbox(delivery.conversation, at=now)


def update_message_statuses(message_ids: Iterable[int | None]) -> None:
    """A message's status follows from those of its deliveries."""
    for message_id in set(filter(None, message_ids)):
        statuses = {status for (status,) in _delivery_statuses(message_id)}
        if statuses == {Delivery.Status.SENT, Delivery.Status.CANCELLED}:
            _keep_what_was_sent(Message.objects.get(pk=message_id))
        else:
            precedence = (Message.Status.FAILED, Message.Status.QUEUED, Message.Status.SENT, Message.Status.CANCELLED)
            _set_status(message_id, next(status for status in precedence if status in statuses))


def _keep_what_was_sent(message: Message) -> None:
    """For a message that was cut off between two deliveries: the transcript holds only what the customer got."""
    sent = list(message.deliveries.filter(status=Delivery.Status.SENT))
    indexes = {delivery.part_index for delivery in sent}
    columns = _part_columns([part for index, part in enumerate(message.parts) if index in indexes])
    if message.deliveries.filter(status=Delivery.Status.CANCELLED, part_index=None).exists():
        columns["text"] = "\n\n".join(delivery.text for delivery in sent if delivery.part_index is None)
    Message.objects.filter(pk=message.pk).update(status=Message.Status.SENT, **columns)


@prepared
def _delivery_statuses(message_id: int) -> QuerySet[Delivery, tuple[str]]:
    return Delivery.objects.filter(message=message_id).values_list("status")


@prepared_write
def _set_status(message_id: int, status: str) -> None:
    Message.objects.filter(pk=message_id).update(status=status)
