"""Lays a conversation out as a chat: its messages, with the bot's work and the changes of hands between them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Prefetch, Q
from django.utils.translation import gettext as _

from conversations.channels.formatting import render
from conversations.models import Attempt, Conversation, Delivery, Message, StateChange, ToolCall, Turn
from plumbing.fields import validate_http_url

PAGE_SIZE = 100
_BATCHED = (Message.Role.CUSTOMER, Message.Role.EVENT)


@dataclass(frozen=True)
class Attachment:
    name: str
    url: str  # Empty unless it is safe to link to.
    caption: str


@dataclass(frozen=True)
class Bubble:
    message: Message
    author: str
    text: str
    attachments: list[Attachment]
    failed_delivery: Delivery | None
    turns: list[Turn]  # Those that began after this message.
    changes: list[StateChange]  # Those made after it.


@dataclass(frozen=True)
class Transcript:
    bubbles: list[Bubble]
    earlier_than: int | None  # The `before` that gives the previous page, if there is one.


def read_transcript(conversation: Conversation, *, before: int | None = None) -> Transcript:
    """The latest page of messages, or the one that ends just before the message with id `before`."""
    failed = Prefetch("deliveries", Delivery.objects.filter(status=Delivery.Status.FAILED))
    rows = conversation.messages.select_related("sender", "user", "reply_to").prefetch_related(failed)
    newest = list((rows.filter(pk__lt=before) if before else rows).order_by("-pk")[: PAGE_SIZE + 1])
    messages = newest[:PAGE_SIZE][::-1]
    if not messages:
        return Transcript([], None)
    following = conversation.messages.filter(pk__gte=before).first() if before else None
    start, end = messages[0].created_at, following.created_at if following else None

    turns, changes = defaultdict(list), defaultdict(list)
    batch_ends = {message.turn_id: message for message in messages if message.role in _BATCHED}
    # A turn follows its batch. One whose batch was put back for a later turn has only its time to go by.
    has_batch = Exists(Message.objects.filter(turn=OuterRef("pk"), role__in=_BATCHED))
    on_page = Q(pk__in=batch_ends.keys() - {None}) | (_between("started_at", start, end) & ~Q(has_batch))
    for turn in _turns(conversation, on_page):
        turns[(batch_ends.get(turn.pk) or _last_before(messages, turn.started_at)).pk].append(turn)
    # A move to triage is told by the note that comes with it.
    moves = conversation.state_changes.filter(_between("at", start, end)).exclude(state=Conversation.State.TRIAGE)
    for change in moves.select_related("by"):
        changes[_last_before(messages, change.at).pk].append(change)

    bubbles = [
        Bubble(
            message=message,
            author=_author(message),
            text=render(message.text, "plain") if message.role == Message.Role.AGENT else message.text,
            attachments=[_attachment(attachment) for attachment in message.attachments],
            failed_delivery=next(iter(message.deliveries.all()), None),
            turns=turns[message.pk],
            changes=changes[message.pk],
        )
        for message in messages
    ]
    return Transcript(bubbles, messages[0].pk if len(newest) > PAGE_SIZE else None)


def _between(field: str, start: datetime, end: datetime | None) -> Q:
    since = Q(**{f"{field}__gte": start})
    return since & Q(**{f"{field}__lte": end}) if end else since


def _turns(conversation: Conversation, on_page: Q) -> list[Turn]:
    turns = conversation.turns.filter(on_page).select_related("version").defer("version__instructions")
    return list(
        turns.prefetch_related(
            Prefetch("attempts", Attempt.objects.defer("prompt")),
            "attempts__findings",
            Prefetch("attempts__tool_calls", ToolCall.objects.defer("arguments", "result")),
        )
    )


def _last_before(messages: list[Message], moment: datetime) -> Message:
    return next((message for message in reversed(messages) if message.created_at < moment), messages[0])


def _author(message: Message) -> str:
    if message.user:
        return message.user.get_full_name() or message.user.get_username()
    if message.sender and (message.sender.name or message.role == Message.Role.CUSTOMER):
        return str(message.sender)
    return ""


def _attachment(given: Mapping[str, Any]) -> Attachment:
    """A channel may put anything in these."""
    url = str(given.get("url") or "")
    try:
        validate_http_url(url)
    except ValidationError:
        url = ""
    name = given.get("name") or given.get("type") or _("Attachment")
    return Attachment(name=str(name), url=url, caption=str(given.get("caption") or ""))
