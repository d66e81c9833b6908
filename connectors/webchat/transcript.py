"""What a visitor may see of their conversation."""

import hashlib
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from connectors.webchat.visitors import Visitor
from conversations.channels.formatting import render_html
from conversations.channels.parts import ChoicesPart, FilePart, LocationPart, Part
from conversations.models import Conversation, Message, TriageReason, Turn
from plumbing.file_types import COMMON_IMAGES
from plumbing.prepared import first, prepared

MOST_MESSAGES = 200

_AUTHORS: dict[str, str] = {Message.Role.AGENT: "bot", Message.Role.SYSTEM: "bot", Message.Role.STAFF: "staff"}
_PERSON: dict[str, str] = {Conversation.State.TRIAGE: "called", Conversation.State.HUMAN: "joined"}


@dataclass(frozen=True)
class ChatSummary:
    """Enough to tell whether anything that the visitor sees has changed. A visible message is never edited."""

    conversation_pk: int | None = None
    message_count: int = 0
    is_typing: bool = False
    person: str | None = None

    @property
    def etag(self) -> str:
        return f'"{hashlib.sha256(repr(self).encode()).hexdigest()[:20]}"'


def read_summary(inbox_id: int, visitor: Visitor) -> ChatSummary:
    """One query, since most polls end here."""
    if (found := first(_summary_rows(inbox_id, visitor.conversation_id, visitor.sender_id))) is None:
        return ChatSummary()
    conversation_pk, state, triage_reason, message_count, is_busy, is_sending = found
    # A draft is no hand-off: the visitor is only asked to wait.
    awaits_approval = (state, triage_reason) == (Conversation.State.TRIAGE, TriageReason.NEEDS_APPROVAL)
    return ChatSummary(
        conversation_pk=conversation_pk,
        message_count=message_count or 0,
        is_typing=is_sending or (is_busy and state == Conversation.State.BOT),
        person="pending" if awaits_approval else _PERSON.get(state),
    )


@prepared
def _summary_rows(inbox_id: int, external_id: str, sender_id: str) -> QuerySet[Conversation, Any]:
    visible = _visible_messages(sender_id).filter(conversation=OuterRef("pk"))
    messages = Message.objects.filter(conversation=OuterRef("pk"))
    return (
        Conversation.objects.filter(inbox=inbox_id, external_id=external_id)
        .annotate(
            message_count=Subquery(visible.order_by().values("conversation").annotate(n=Count("pk")).values("n")),
            is_busy=Exists(messages.filter(status=Message.Status.WAITING, role=Message.Role.CUSTOMER))
            | Exists(Turn.objects.filter(conversation=OuterRef("pk"), status=Turn.Status.OPEN)),
            is_sending=Exists(messages.filter(status=Message.Status.QUEUED).exclude(role=Message.Role.STAFF)),
        )
        .order_by()
        .values_list("pk", "state", "triage_reason", "message_count", "is_busy", "is_sending")
    )


def read_transcript(visitor: Visitor, summary: ChatSummary) -> dict[str, Any]:
    latest: list[Message] = []
    if summary.conversation_pk:
        visible = _visible_messages(visitor.sender_id).filter(conversation=summary.conversation_pk)
        columns = ("uid", "external_id", "role", "status", "text", "attachments", "part_data", "created_at")
        latest = list(visible.only(*columns).order_by("-pk")[:MOST_MESSAGES])
    return {
        "messages": [_describe(message) for message in reversed(latest)],
        "typing": summary.is_typing,
        "person": summary.person,
    }


def visible_messages_of(inbox_id: int, visitor: Visitor) -> QuerySet[Message]:
    visible = _visible_messages(visitor.sender_id)
    return visible.filter(conversation__inbox=inbox_id, conversation__external_id=visitor.conversation_id)


def _visible_messages(sender_id: str) -> QuerySet[Message]:
    """Roles are listed, not excluded, so that a new one is private until it is named here."""
    their_own = Q(role=Message.Role.CUSTOMER, sender__external_id=sender_id)
    sent_to_them = Q(role__in=list(_AUTHORS), status=Message.Status.SENT)
    return Message.objects.filter(their_own | sent_to_them)


def _describe(message: Message) -> dict[str, Any]:
    described: dict[str, Any]
    if message.role == Message.Role.CUSTOMER:
        described = {"id": message.external_id, "author": "visitor", "text": message.typed_text}
        parts = [_describe_file(attachment) for attachment in message.attachments if "file" in attachment]
    else:
        html = render_html(message.text, is_literal=message.is_literal) if message.text else ""
        described = {"id": str(message.uid), "author": _AUTHORS[message.role], "html": html}
        parts = [_describe_part(part, is_literal=message.is_literal) for part in message.parts]
    return described | {"at": message.created_at.isoformat(timespec="seconds")} | ({"parts": parts} if parts else {})


def _describe_part(part: Part, *, is_literal: bool) -> dict[str, Any]:
    def html(text: str) -> str:
        return render_html(text, is_literal=is_literal) if text else ""

    if isinstance(part, FilePart):
        return _describe_file(part.to_attachment()) | {"html": html(part.caption)}
    if isinstance(part, LocationPart):
        return {"type": part.type, "name": part.name, "address": part.address, "url": part.url}
    if isinstance(part, ChoicesPart):
        return {"type": part.type, "html": html(part.text), "options": part.options}
    return {"type": part.type, "html": render_html(part.text, is_literal=True)}


def _describe_file(attachment: dict[str, Any]) -> dict[str, Any]:
    facts = {"id": attachment["file"], "name": attachment["name"], "size": attachment["size"]}
    return {"type": "file", **facts, "isImage": attachment["media_type"] in COMMON_IMAGES}
