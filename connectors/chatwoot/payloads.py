"""Reads a webhook into the few facts that matter. The rest, which includes the customer's own token, is dropped."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any
from urllib.parse import unquote

from django.conf import settings

from connectors.chatwoot import evolution
from connectors.chatwoot.text import strip_channel_html
from conversations.models.chatwoot import ChatwootConversation
from conversations.models.conversation import EXTERNAL_ID_LENGTH

OUR_ID = "roteiro_id"  # The key in a message's `content_attributes` that holds its delivery's id.

_MESSAGE_EVENTS = ("message_created", "message_updated")
_STATUS_EVENTS = ("conversation_opened", "conversation_resolved", "conversation_status_changed")
_API_INBOXES = ("Api", evolution.MEDIUM)
_BY_NUMBER = ("Whatsapp", "TwilioWhatsapp", "TwilioSms", "Sms", *_API_INBOXES)
_ADDRESSED_BY = dict.fromkeys(_BY_NUMBER, "phone_number") | {"Email": "email"}
# How two of Ruby's HTTP clients say that the far end took the request, and did not answer in time.
_SLOW_ANSWERS = ("Timed out reading data from server", "Net::ReadTimeout")
UNSUPPORTED = [{"type": "unsupported"}]
_MOST_ATTACHMENTS = 15


class BadPayload(ValueError):
    pass


class Author(Enum):
    CUSTOMER = auto()
    DASHBOARD = auto()  # Staff, in Chatwoot.
    PHONE = auto()  # Staff, in the channel's own app.
    NOTE = auto()
    MACHINE = auto()  # A bot, a template, an automation or a campaign.


@dataclass(frozen=True)
class Person:
    id: str
    name: str


@dataclass(frozen=True, kw_only=True)
class EventMessage:
    """The message that an event is about."""

    id: str
    author: Author
    sender: Person
    text: str
    attachments: list[dict[str, Any]]
    reply_to_id: str
    our_id: str
    failure: str  # Why the channel did not take it, if that is known by now.
    is_automatic: bool
    is_deleted: bool
    is_edit: bool  # It may differ from the message that came earlier under this id.
    edited_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Event:
    """The conversation is as it was when the event happened, which may be before others that have arrived."""

    name: str
    account_id: int | None
    conversation_id: str
    status: str
    announces_change: bool  # It says that the status was another just before.
    as_of: float | None
    medium: str
    can_reply: bool
    labels: list[str] | None
    customer: Person  # In a group, the group itself.
    is_group: bool
    message: EventMessage | None


def read_event(payload: Any) -> Event | None:
    """None for an event that is of no interest."""
    if not isinstance(payload, dict) or not isinstance(name := payload.get("event"), str):
        raise BadPayload("It names no event.")
    if name not in (*_MESSAGE_EVENTS, *_STATUS_EVENTS, "conversation_updated"):
        return None
    conversation = _object(payload.get("conversation")) if name in _MESSAGE_EVENTS else payload
    if not (conversation_id := _id(conversation.get("id"))):
        raise BadPayload("The conversation has no id.")
    if (status := conversation.get("status")) not in ChatwootConversation.Status.values:
        raise BadPayload("The conversation has no known status.")
    latest = next(iter(_objects(conversation.get("messages"))), {})  # Not always the one that the event is about.
    contact = _object(_object(conversation.get("meta")).get("sender")) or _object(payload.get("sender"))
    medium, identifier = _medium(conversation, contact), _text(contact.get("identifier"))
    if medium in _API_INBOXES and evolution.is_system_contact(identifier, _text(contact.get("phone_number"))):
        return None
    customer = _customer(contact, medium, conversation_id)
    is_group = medium == evolution.MEDIUM and evolution.is_group(identifier)

    posted = None
    if name in _MESSAGE_EVENTS:
        if not _id(payload.get("id")):
            raise BadPayload("The message has no id.")
        posted = _read_message(payload, latest, customer, medium, is_group=is_group)
    elif name in _STATUS_EVENTS and status == "open" and latest.get("message_type") == 0 and _id(latest.get("id")):
        # Chatwoot opens a conversation when a message's webhook fails, so this may be the only word of that message.
        posted = _read_message(latest, latest, customer, medium, is_group=is_group)

    account_id = _id(_object(payload.get("account")).get("id")) or _id(latest.get("account_id"))
    as_of, labels = conversation.get("updated_at"), conversation.get("labels")
    return Event(
        name=name,
        account_id=int(account_id) if account_id else None,
        conversation_id=conversation_id,
        status=str(status),
        announces_change=name == "conversation_opened" or _previous_status(payload) not in ("", status),
        as_of=float(as_of) if isinstance(as_of, int | float) and 0 < as_of < 1e12 else None,
        medium=medium,
        can_reply=conversation.get("can_reply") is not False,
        labels=[label for label in labels if isinstance(label, str)] if isinstance(labels, list) else None,
        customer=customer,
        is_group=is_group,
        message=posted,
    )


def _previous_status(payload: dict[str, Any]) -> str:
    changes = (_object(change.get("status")) for change in _objects(payload.get("changed_attributes")))
    return next((_text(change.get("previous_value")) for change in changes if change), "")


def _medium(conversation: dict[str, Any], contact: dict[str, Any]) -> str:
    medium = _text(conversation.get("channel")).removeprefix("Channel::")[:64]
    if medium == "Api" and evolution.is_whatsapp_id(_text(contact.get("identifier"))):
        return evolution.MEDIUM
    address = _text(_object(conversation.get("contact_inbox")).get("source_id"))
    return "TwilioWhatsapp" if medium == "TwilioSms" and address.startswith("whatsapp:") else medium


def _customer(contact: dict[str, Any], medium: str, conversation_id: str) -> Person:
    """A number or an e-mail address names them only where the channel vouches for it: a visitor can type any."""
    address = _text(contact.get(_ADDRESSED_BY.get(medium, "")))[:EXTERNAL_ID_LENGTH]
    number = _id(contact.get("id"))
    fallback = f"contact:{number}" if number else f"conversation:{conversation_id}"
    return Person(address or fallback, _text(contact.get("name")).strip()[:200])


def _read_message(
    message: dict[str, Any], latest: dict[str, Any], customer: Person, medium: str, *, is_group: bool
) -> EventMessage | None:
    posted = _read_chatwoot_fields(message, latest, customer, medium)
    source_id = _text(message.get("source_id"))
    if medium != evolution.MEDIUM or not evolution.came_from_whatsapp(source_id) or posted.is_deleted:
        return posted
    quoted_id = _text(_object(message.get("content_attributes")).get("in_reply_to_external_id"))
    if posted.reply_to_id and (text := evolution.edited_text(posted.text, source_id, quoted_id)):
        edited_at = _parse_time(message.get("created_at"))
        return replace(posted, id=posted.reply_to_id, reply_to_id="", text=text, is_edit=True, edited_at=edited_at)
    if is_group and posted.author == Author.CUSTOMER:
        if line := evolution.read_group_line(posted.text):
            posted = replace(posted, sender=Person(line.number, line.name), text=line.text)
        elif posted.reply_to_id:  # A reaction, the only quote for which Evolution names no speaker.
            return None
    return replace(posted, text=evolution.undo_markdown(posted.text))


def _read_chatwoot_fields(
    message: dict[str, Any], latest: dict[str, Any], customer: Person, medium: str
) -> EventMessage:
    attributes, author = _object(message.get("content_attributes")), _author(message)
    writer = _object(message.get("sender"))
    staff = Person(f"staff:{_id(writer.get('id')) or 'phone'}", _text(writer.get("name")))
    text = strip_channel_html(_text(message.get("content")), medium)
    if author == Author.CUSTOMER and (subject := _text(_object(attributes.get("email")).get("subject"))):
        text = f"{subject}\n\n{text}".strip()
    text = _truncate(text, settings.MAX_MESSAGE_CHARACTERS)
    attachments = [_attachment(one) for one in _objects(message.get("attachments"))[:_MOST_ATTACHMENTS]]
    spoken = [one for one in attachments if "transcript" in one]
    for one in spoken:
        one["transcript"] = _truncate(one["transcript"], settings.MAX_MESSAGE_CHARACTERS // len(spoken))
    if not text.strip() and not attachments:
        attachments = list(UNSUPPORTED)
    row = latest if latest.get("id") == message["id"] else {}  # It has columns that the event leaves out.
    # Chatwoot itself takes edits only from Telegram, and marks none. Forks that take WhatsApp's mark them.
    is_telegrams = medium == "Telegram" and message.get("event") == "message_updated"
    is_edit = is_telegrams or bool(attributes.get("is_edited") or attributes.get("edited"))
    return EventMessage(
        id=_id(message["id"]),
        author=author,
        sender=customer if author == Author.CUSTOMER else staff,
        text=text,
        attachments=attachments,
        reply_to_id=_id(attributes.get("in_reply_to")),
        our_id=_text(attributes.get(OUR_ID)),
        failure=_failure(_text(attributes.get("external_error")), row, medium),
        is_automatic=_object(attributes.get("email")).get("auto_reply") is True,
        is_deleted=bool(attributes.get("deleted") or attributes.get("deleted_by_contact")),
        is_edit=is_edit,
        edited_at=_parse_time(row.get("updated_at")) if is_edit else None,
    )


def _failure(error: str, row: dict[str, Any], medium: str) -> str:
    """Chatwoot waits five seconds for a bridge, and then marks as failed what the bridge goes on to send."""
    if medium in _API_INBOXES and error.startswith(_SLOW_ANSWERS):
        return ""
    return error[:300] or ("The channel gave no reason." if row.get("status") == "failed" else "")


def _parse_time(value: Any) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(_text(value))
        return moment if moment.tzinfo and 1970 < moment.year < 9999 else None
    return None


def _truncate(text: str, limit: int) -> str:
    """Refusing it would silence the bot. Chatwoot has the rest."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _author(message: dict[str, Any]) -> Author:
    attributes, sender = _object(message.get("content_attributes")), _object(message.get("sender"))
    kind = message.get("message_type")
    if kind in ("incoming", 0) and not message.get("private"):
        return Author.CUSTOMER
    is_automatic = (
        attributes.get(OUR_ID)
        or attributes.get("automation_rule_id")
        or _object(message.get("additional_attributes")).get("campaign_id")
        or sender.get("type") in ("agent_bot", "captain_assistant")
    )
    if is_automatic or kind not in ("outgoing", 1):
        return Author.MACHINE
    if message.get("private"):
        return Author.NOTE
    # Forks flag a reply from the phone in different ways, but none gives it a sender.
    return Author.DASHBOARD if sender else Author.PHONE


def _attachment(attachment: dict[str, Any]) -> dict[str, Any]:
    kind, url = _text(attachment.get("file_type")) or "file", _text(attachment.get("data_url"))
    found: dict[str, Any] = {"type": kind, "url": url, "name": _text(attachment.get("fallback_title"))}
    if kind in ("image", "audio", "video", "file"):
        found["name"] = unquote(url.partition("?")[0].rpartition("/")[2])
        found["transcript"] = _text(attachment.get("transcribed_text"))
    elif kind == "location":
        found |= {"latitude": attachment.get("coordinates_lat"), "longitude": attachment.get("coordinates_long")}
    elif kind == "contact":
        card = _object(attachment.get("meta"))
        names = (_text(card.get(key)) for key in ("firstName", "first_name", "lastName", "last_name"))
        found |= {"phone": found["name"], "name": " ".join(filter(None, names))}
    return {key: value for key, value in found.items() if value not in ("", None)}


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _id(value: Any) -> str:
    """Digits alone, since it goes into the path of a call."""
    digits = str(value) if isinstance(value, int | str) else ""
    return digits if digits.isascii() and digits.isdecimal() and len(digits) < 19 else ""
