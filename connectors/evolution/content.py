"""Turns each kind of WhatsApp message into a text and attachments."""

import re
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from connectors.evolution.payloads import Card, Content, Context, Media, WithContext

# What a person meant to send, unlike the kinds that only phones read. Something to be viewed once is not to be kept.
_UNSUPPORTED = re.compile(
    "(viewOnce|pollCreation|order|product|event|groupInvite|interactive|interactiveResponse|template|buttons|list"
    "|lottieSticker|requestPayment|sendPayment|unreadable)Message"
)
_PHONE_LINE = re.compile(r"^(?:\w+\.)?TEL[^:\n]*:(.+)$", re.MULTILINE)
_MOST_CARDS = 50
_LONGEST_FACT = 1000


@dataclass(frozen=True)
class Body:
    text: str = ""
    attachments: list[dict[str, Any]] = field(default_factory=list)
    context: Context | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.attachments)

    @property
    def words(self) -> str:
        """Its text, or else its caption."""
        return self.text or next((one.get("caption", "") for one in self.attachments), "")


def read_body(content: Content | None, message_id: str) -> Body:
    """Empty for a reaction, and for whatever no person wrote. Evolution finds a file by its message's id."""
    if content is None:
        return Body()
    if wrapper := content.ephemeral_message or content.document_with_caption_message:
        return read_body(wrapper.message, message_id)
    if content.conversation:
        return _text(content.conversation)
    if extended := content.extended_text_message:
        return _text(extended.text, extended)
    if (
        tap := content.list_response_message
        or content.buttons_response_message
        or content.template_button_reply_message
    ):
        tapped_id = tap.selected_button_id or tap.selected_id or tap.row_id
        return _text(tap.selected_display_text or tap.title or tapped_id, tap)
    if (poll := content.poll_update_message) and poll.vote:
        return _text(", ".join(poll.vote.selected_options))
    return _read_attachments(content, message_id)


def _read_attachments(content: Content, message_id: str) -> Body:
    files = {
        "image": content.image_message or content.sticker_message,
        "audio": content.audio_message,
        "video": content.video_message or content.ptv_message,
        "document": content.document_message,
    }
    for kind, media in files.items():
        if media:
            return Body(attachments=[_file(kind, media, message_id)], context=media.context_info)
    if place := content.location_message or content.live_location_message:
        point = {"latitude": place.degrees_latitude, "longitude": place.degrees_longitude}
        location = {"type": "location", **point, **_facts(name=place.name, address=place.address)}
        return Body(attachments=[location], context=place.context_info)
    if card := content.contact_message:
        return Body(attachments=[_contact(card)], context=card.context_info)
    if cards := content.contacts_array_message:
        return Body(attachments=list(map(_contact, cards.contacts[:_MOST_CARDS])), context=cards.context_info)
    if any(map(_UNSUPPORTED.match, content.model_extra or ())):
        return Body(attachments=[{"type": "unsupported"}])
    return Body()


def _text(text: str, source: WithContext | None = None) -> Body:
    """WhatsApp allows longer texts than Roteiro does, and refusing one would lose all of it."""
    return Body(text[: settings.MAX_MESSAGE_CHARACTERS], context=source.context_info if source else None)


def _file(kind: str, media: Media, message_id: str) -> dict[str, Any]:
    caption = {"caption": media.caption[: settings.MAX_MESSAGE_CHARACTERS]} if media.caption else {}
    facts = _facts(name=media.file_name, media_type=media.mimetype.partition(";")[0])
    return {"type": kind, "media_id": message_id, **facts, **caption}


def _contact(card: Card) -> dict[str, Any]:
    phones = ", ".join(phone.strip() for phone in _PHONE_LINE.findall(card.vcard[: settings.MAX_MESSAGE_CHARACTERS]))
    return {"type": "contact", **_facts(name=card.display_name, phone=phones)}


def _facts(**given: str) -> dict[str, str]:
    return {name: value[:_LONGEST_FACT] for name, value in given.items() if value}
