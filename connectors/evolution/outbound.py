"""Sends messages and fetches files through Evolution, and tells a failure that sent nothing from one that may have."""

import base64
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext, gettext_noop

from connectors.evolution import client, jids, payloads
from conversations.channels.base import Outgoing
from conversations.channels.formatting import render_parts
from conversations.channels.parts import FilePart, LocationPart, Part, read_part_file
from conversations.models import Inbox, Message
from plumbing.http import OutboundError

# Stored in English as a delivery's error, and translated when shown.
REJECTED = gettext_noop("WhatsApp refused this message, and gave no reason.")
_NO_WHATSAPP = gettext_noop("This number has no WhatsApp.")
_HIDDEN_NUMBER = gettext_noop(
    "This version of Evolution cannot write to someone whose number is hidden. Use the phone."
)
_DISCONNECTED = gettext_noop("The phone is not connected to Evolution.")

_TIMEOUT_SECONDS = 40  # Less than the engine waits for an echo.
_TYPING_MILLISECONDS = 1500  # The call lasts as long, and the reply waits behind it.
_LONGEST_CAPTION = 1024
_ANSWER_BYTES_BESIDES_FILE = 256 * 1024
_MEDIA_KINDS = {"image/jpeg": "image", "image/png": "image", "image/webp": "image", "video/mp4": "video"}
_AUDIO_TYPES = {"audio/mpeg", "audio/mp4", "audio/aac", "audio/ogg"}
_DOES_NOT_EXIST = re.compile(r'"exists": ?false')
_FAILED_VALIDATION = re.compile(r'"message": ?\[\[|requires property|Text is required|Owned media must')


def prepare(inbox: Inbox, message: Message) -> list[str]:
    return render_parts(message.text, "whatsapp", inbox.split_at_characters, is_literal=message.is_literal)


def carries(inbox: Inbox, part: Part) -> bool:
    """Not choices: Evolution accepts buttons and lists, and WhatsApp never shows them."""
    return isinstance(part, LocationPart) or (isinstance(part, FilePart) and len(part.caption) <= _LONGEST_CAPTION)


def send(inbox: Inbox, outgoing: Outgoing) -> str:
    to = jids.recipient_jid(inbox, outgoing.conversation_id)
    if outgoing.type != "message":
        _send_signal(inbox, to, outgoing)
        return ""
    action, fields = _message_fields(outgoing)
    quote = {"quoted": {"key": {"id": outgoing.refers_to}}} if outgoing.refers_to else {}
    try:
        answer = _post_message(inbox, action, to, fields | quote)
    except OutboundError as error:
        raise _classify(inbox, to, error) from None
    return client.read_answer(payloads.Receipt, answer).key.id


def download(inbox: Inbox, attachment: Mapping[str, Any], max_bytes: int, seconds: float) -> bytes:
    """The address in a message is of an encrypted file, so Evolution has to fetch it."""
    body = {"message": {"key": {"id": attachment["media_id"]}}}
    limit = max_bytes * 4 // 3 + _ANSWER_BYTES_BESIDES_FILE
    try:
        answer = client.call_api(
            inbox, "POST", "chat/getBase64FromMediaMessage", body, timeout=seconds, max_bytes=limit
        )
    except OutboundError as error:
        if error.status == 400 and "Message not found" not in str(error):  # WhatsApp's servers failed Evolution.
            error.is_permanent = False
        raise
    try:
        return base64.b64decode(client.read_answer(payloads.MediaFile, answer).base64)
    except ValueError:
        raise client.NotEvolution from None


def explain_failure(error: str) -> str:
    return gettext(error) if error in (REJECTED, _NO_WHATSAPP, _HIDDEN_NUMBER, _DISCONNECTED) else ""


def _post_message(inbox: Inbox, action: str, to: str, fields: dict[str, Any]) -> Any:
    """A typed number may not be WhatsApp's id, as with Brazil's ninth digit. Bare digits are tried in both forms."""
    try:
        return client.call_api(inbox, "POST", action, {"number": to, **fields}, timeout=_TIMEOUT_SECONDS)
    except OutboundError as error:
        digits = jids.to_contact_id(to)
        if not (digits.isdecimal() and _DOES_NOT_EXIST.search(str(error))):
            raise
    return client.call_api(inbox, "POST", action, {"number": digits, **fields}, timeout=_TIMEOUT_SECONDS)


def _send_signal(inbox: Inbox, to: str, outgoing: Outgoing) -> None:
    if outgoing.type == "typing":
        typing = {"number": to, "presence": "composing", "delay": _TYPING_MILLISECONDS}
        client.call_api(inbox, "POST", "chat/sendPresence", typing)
    elif not jids.is_group(to):  # There a reaction needs the id under which its author wrote.
        key = {"id": outgoing.refers_to, "remoteJid": to, "fromMe": False}
        client.call_api(inbox, "POST", "message/sendReaction", {"key": key, "reaction": outgoing.text})


def _message_fields(outgoing: Outgoing) -> tuple[str, dict[str, Any]]:
    part = outgoing.part
    if isinstance(part, FilePart):
        about = {"mediatype": _media_kind(part), "mimetype": part.media_type, "fileName": part.name}
        media = base64.b64encode(read_part_file(part)).decode()  # Evolution may be unable to reach a link of ours.
        return "message/sendMedia", {**about, "media": media, **({"caption": part.caption} if part.caption else {})}
    if isinstance(part, LocationPart):
        point = f"{part.latitude:.6f}, {part.longitude:.6f}"
        names = {"name": part.name or part.address or point, "address": part.address or point}  # Both are required.
        return "message/sendLocation", {"latitude": part.latitude, "longitude": part.longitude, **names}
    return "message/sendText", {"text": outgoing.text}


def _media_kind(part: FilePart) -> str:
    if part.media_type in _AUDIO_TYPES and not part.caption:  # Audio can have none.
        return "audio"
    return _MEDIA_KINDS.get(part.media_type, "document")


def _classify(inbox: Inbox, to: str, error: OutboundError) -> OutboundError:
    """Evolution answers 400 to any exception, even one raised after the message has left."""
    said, status = str(error), error.status
    if status not in (400, 500):
        return error
    if _DOES_NOT_EXIST.search(said):
        reason = _HIDDEN_NUMBER if jids.is_lid(to) else _NO_WHATSAPP
        return OutboundError(reason, is_permanent=True, status=status, is_about_one_message=True)
    if _FAILED_VALIDATION.search(said):
        return error
    if "Connection Closed" in said and _is_disconnected(inbox):
        return OutboundError(_DISCONNECTED, is_permanent=False, status=status)
    return OutboundError(said, is_permanent=False, status=status, may_have_arrived=True)


def _is_disconnected(inbox: Inbox) -> bool:
    with suppress(OutboundError):
        return client.fetch_state(inbox) != "open"
    return False
