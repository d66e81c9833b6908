"""Turns the outbox's messages, parts and signals into calls."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _
from pydantic import AliasPath, Field

from connectors.whatsapp_cloud.client import call_api, upload_media
from connectors.whatsapp_cloud.errors import NOT_ON_TEST_LIST, read_code
from connectors.whatsapp_cloud.payloads import Id, Payload
from connectors.whatsapp_cloud.settings import PHONE_NUMBER_ID
from conversations.channels.base import Outgoing
from conversations.channels.formatting import render_parts
from conversations.channels.parts import ChoicesPart, FilePart, LocationPart, Part, TemplatePart, read_part_file
from conversations.contact_ids import contact_ids_of
from conversations.models import Delivery, Inbox, Message
from plumbing.http import OutboundError
from plumbing.phone_numbers import spellings

_TIMEOUT_SECONDS = 15
_BRIEF_TIMEOUT_SECONDS = 3  # For what a reply should not be kept waiting by.
_LONGEST_TEXT, _LONGEST_CAPTION = 4096, 1024
_MOST_BUTTONS, _LONGEST_BUTTON = 3, 20
_MOST_ROWS, _LONGEST_ROW_TITLE, _LONGEST_ROW = 10, 24, 72
_MEGABYTE = 1_000_000
_OFFICE = "application/vnd.openxmlformats-officedocument"
_DOCUMENTS = (
    *("text/plain", "application/pdf", "application/msword", "application/vnd.ms-excel"),
    *(f"{_OFFICE}.wordprocessingml.document", f"{_OFFICE}.spreadsheetml.sheet"),
    *("application/vnd.ms-powerpoint", f"{_OFFICE}.presentationml.presentation"),
)
# Ogg is left out: Meta takes it only as mono Opus, which its type does not tell.
_LARGEST_FILE = {
    **dict.fromkeys(("image/jpeg", "image/png"), 5 * _MEGABYTE),
    **dict.fromkeys(("audio/aac", "audio/amr", "audio/mpeg", "audio/mp4", "video/mp4", "video/3gpp"), 16 * _MEGABYTE),
    **dict.fromkeys(_DOCUMENTS, 100 * _MEGABYTE),
}


class _Accepted(Payload):
    id: Id = Field(validation_alias=AliasPath("messages", 0, "id"))


def prepare(inbox: Inbox, message: Message) -> list[str]:
    limit = min(inbox.split_at_characters, _LONGEST_TEXT)
    return render_parts(message.text, "whatsapp", limit, is_literal=message.is_literal)


def carries(inbox: Inbox, part: Part) -> bool:
    if isinstance(part, FilePart):
        longest_caption = 0 if part.kind == "audio" else _LONGEST_CAPTION
        return part.size <= _LARGEST_FILE.get(part.media_type, -1) and len(part.caption) <= longest_caption
    if isinstance(part, ChoicesPart):
        options_fit = len(part.options) <= _MOST_ROWS and all(len(one) <= _LONGEST_ROW for one in part.options)
        return options_fit and len(part.text.strip()) > 0 and len(part.text) <= _LONGEST_CAPTION
    return True


def send(inbox: Inbox, outgoing: Outgoing) -> str:
    with translation.override(inbox.locale):  # For a list's button, and for errors, which staff read.
        if outgoing.type == Delivery.Kind.TYPING:
            _show_typing(inbox, outgoing.conversation_id)
            return ""
        if outgoing.type == Delivery.Kind.REACTION:
            reaction = _typed("reaction", {"message_id": outgoing.refers_to, "emoji": outgoing.text})
            _post_message(inbox, outgoing.conversation_id, reaction, _BRIEF_TIMEOUT_SECONDS)
            return ""
        # Statuses give our id back, which settles a send whose answer never came.
        message = _build_content(inbox, outgoing) | {"biz_opaque_callback_data": outgoing.id}
        return _post_message(inbox, outgoing.conversation_id, message, _TIMEOUT_SECONDS)


def _post_message(inbox: Inbox, customer: str, message: dict[str, Any], timeout: float) -> str:
    def post(address: str) -> str:
        body = {"messaging_product": "whatsapp", "to" if address.isdigit() else "recipient": address, **message}
        return call_api(inbox, f"{PHONE_NUMBER_ID.read(inbox)}/messages", _Accepted, body, timeout=timeout).id

    address = _choose_address(contact_ids_of(inbox, customer))
    try:
        return post(address)
    except OutboundError as error:
        # A test number's list has the number as it was typed, which in Brazil and Mexico may not be WhatsApp's id.
        others = [spelling for spelling in spellings(address) if spelling != address]
        if read_code(str(error)) != NOT_ON_TEST_LIST or not others:
            raise
        return post(others[0])


def _choose_address(ids: list[str]) -> str:
    """A user id changes with the number. So after a second one, an older number may no longer be this person's."""
    numbers = [one for one in ids if one.isdigit()]
    return numbers[0] if numbers and len(ids) - len(numbers) <= 1 else ids[0]


def _show_typing(inbox: Inbox, customer: str) -> None:
    """Meta shows it only with a read receipt, which also covers the earlier messages."""
    written = Message.objects.filter(
        conversation__inbox=inbox, conversation__external_id=customer, role=Message.Role.CUSTOMER
    )
    if latest := written.exclude(external_id="").exclude(status=Message.Status.DELETED).last():
        body = {"messaging_product": "whatsapp", "status": "read", "message_id": latest.external_id}
        path, typing = f"{PHONE_NUMBER_ID.read(inbox)}/messages", {"typing_indicator": {"type": "text"}}
        call_api(inbox, path, Payload, body | typing, timeout=_BRIEF_TIMEOUT_SECONDS)


def _build_content(inbox: Inbox, outgoing: Outgoing) -> dict[str, Any]:
    match part := outgoing.part:
        case FilePart():
            media_id = upload_media(inbox, read_part_file(part), name=part.name, media_type=part.media_type)
            name = part.name if part.kind == "document" else ""
            return _typed(part.kind, {"id": media_id, "caption": part.caption, "filename": name})
        case LocationPart():
            place = {"name": part.name, "address": part.address}
            return _typed("location", {"latitude": part.latitude, "longitude": part.longitude, **place})
        case ChoicesPart():
            return _typed("interactive", _build_choices(part) | {"body": {"text": part.text}})
        case TemplatePart():
            return _typed("template", _build_template(part))
    return _typed("text", {"body": outgoing.text})


def _build_choices(part: ChoicesPart) -> dict[str, Any]:
    options = list(enumerate(dict.fromkeys(part.options), start=1))
    if len(options) <= _MOST_BUTTONS and all(len(option) <= _LONGEST_BUTTON for option in part.options):
        buttons = [{"type": "reply", "reply": {"id": str(number), "title": option}} for number, option in options]
        return {"type": "button", "action": {"buttons": buttons}}
    rows = [{"id": str(number), "title": option} for number, option in options]
    for row in rows:
        if len(option := row["title"]) > _LONGEST_ROW_TITLE:
            row |= {"title": option[: _LONGEST_ROW_TITLE - 1] + "…", "description": option}
    return {"type": "list", "action": {"button": _("See the options"), "sections": [{"rows": rows}]}}


def _build_template(part: TemplatePart) -> dict[str, Any]:
    """Meta refuses a value that has a line break, a tab or a run of spaces."""
    values = [
        {"type": "text", "text": " ".join(value.split())} | ({} if name.isdecimal() else {"parameter_name": name})
        for name, value in part.parameters.items()
    ]
    components = [{"type": "body", "parameters": values}] if values else []
    return {"name": part.name, "language": {"code": part.language}, "components": components}


def _typed(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    return {"type": kind, kind: {name: value for name, value in content.items() if value not in ("", [])}}
