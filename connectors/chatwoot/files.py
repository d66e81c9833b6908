"""Sends a file as a message's attachment, where the channel behind Chatwoot takes it."""

import json
from typing import Any

from connectors.chatwoot.text import escape_liquid
from conversations.channels.parts import FilePart, read_part_file
from plumbing.http import multipart_body

_PHOTOS = ("image/jpeg", "image/png")
_LARGEST_WHATSAPP_PHOTO, _LONGEST_CAPTION = 5_000_000, 1024


def medium_takes(medium: str, part: FilePart) -> bool:
    """Chatwoot accepts any file, and the channel then refuses it or drops its caption. Such a file goes as a link."""
    if medium in ("Sms", "TwilioSms") or len(part.caption) > _LONGEST_CAPTION:
        return False
    if medium in ("Instagram", "Line"):
        return part.media_type in _PHOTOS
    if medium in ("Whatsapp", "TwilioWhatsapp") and part.kind == "image":
        return part.media_type in _PHOTOS and part.size <= _LARGEST_WHATSAPP_PHOTO
    return not (part.kind == "audio" and part.caption)


def build_file_form(part: FilePart, attributes: dict[str, Any]) -> tuple[bytes, dict[str, str]]:
    """It has no `private`, since to Ruby the text "false" is true."""
    content = read_part_file(part)
    fields = {"message_type": "outgoing", "content_attributes": json.dumps(attributes)}
    caption = {"content": escape_liquid(part.caption)} if part.caption else {}
    return multipart_body(fields | caption, {"attachments[]": (part.name, content, part.media_type)})
