"""Turns each type of message into the text and attachments that the agent and staff read."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from django.conf import settings
from pydantic import AliasChoices, AliasPath, Field, ValidationError

from connectors.whatsapp_cloud.payloads import Id, Items, Lenient, Payload, Text
from plumbing.json_input import read_json_object

_MOST_CARDS = 50


class Content(NamedTuple):
    text: str = ""
    attachments: tuple[dict[str, Any], ...] = ()


_UNSUPPORTED = Content(attachments=({"type": "unsupported"},))


class _Text(Payload):
    body: str = Field(validation_alias=AliasChoices("body", "text"))  # A template's button has `text`.


class _Media(Payload):
    id: Id
    mime_type: Text = ""
    caption: Text = ""
    filename: Text = ""


class _Location(Payload):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    name: Text = ""
    address: Text = ""


class _Card(Payload):
    class Phone(Payload):
        phone: str = Field(validation_alias=AliasChoices("phone", "wa_id"))

    name: Text = Field("", validation_alias=AliasPath("name", "formatted_name"))
    phones: Items[Phone] = Field(default_factory=list)


class _Cards(Payload):
    cards: Items[_Card] = Field(default_factory=list)


class _Interactive(Payload):
    class Choice(Payload):
        title: str
        description: Text = ""

    choice: Lenient[Choice | None] = Field(None, validation_alias=AliasChoices("button_reply", "list_reply"))
    form: Text = Field("", validation_alias=AliasPath("nfm_reply", "response_json"))


class _Order(Payload):
    class Item(Payload):
        product_retailer_id: str
        quantity: str
        item_price: Text = ""
        currency: Text = ""

    text: Text = ""
    product_items: Annotated[list[Item], Field(min_length=1)]


def read_content(kind: str, given: Any) -> Content:
    """What cannot be read is marked as unsupported, so that the customer is still seen to have written."""
    try:
        content = _READERS[kind](kind, given) if kind in _READERS else _UNSUPPORTED
    except ValidationError:
        return _UNSUPPORTED
    if not (content.text.strip() or content.attachments):
        return _UNSUPPORTED
    return Content(content.text[: settings.MAX_MESSAGE_CHARACTERS], content.attachments)


def _read_text(kind: str, given: Any) -> Content:
    return Content(_Text.model_validate(given).body)


def _read_media(kind: str, given: Any) -> Content:
    media = _Media.model_validate(given)
    facts = {"media_type": media.mime_type.partition(";")[0], "name": media.filename, "caption": media.caption}
    return Content(attachments=(_attachment(kind, media_id=media.id, **facts),))


def _read_location(kind: str, given: Any) -> Content:
    place = _Location.model_validate(given)
    name = ", ".join(filter(None, [place.name, place.address]))
    return Content(attachments=(_attachment(kind, name=name, latitude=place.latitude, longitude=place.longitude),))


def _read_cards(kind: str, given: Any) -> Content:
    cards = _Cards.model_validate({"cards": given}).cards[:_MOST_CARDS]
    phones = (", ".join(one.phone for one in card.phones) for card in cards)
    shown = (_attachment("contact", name=card.name, phone=phone) for card, phone in zip(cards, phones, strict=True))
    return Content(attachments=tuple(shown))


def _read_interactive(kind: str, given: Any) -> Content:
    reply = _Interactive.model_validate(given)
    if choice := reply.choice:
        if choice.description and choice.title.endswith("…"):  # An option of ours that was too long for a title.
            return Content(choice.description)
        return Content(f"{choice.title}\n{choice.description}".strip())
    answers = read_json_object(reply.form)
    return Content("\n".join(f"{name}: {value}" for name, value in answers.items() if name != "flow_token"))


def _read_order(kind: str, given: Any) -> Content:
    order = _Order.model_validate(given)
    items = (
        f"{one.quantity} × {one.product_retailer_id} {one.currency} {one.item_price}" for one in order.product_items
    )
    return Content("\n".join([*map(str.strip, items), order.text]).strip())


def _attachment(kind: str, **facts: Any) -> dict[str, Any]:
    return {"type": kind} | {name: value for name, value in facts.items() if value != ""}


_READERS: dict[str, Callable[[str, Any], Content]] = {
    **dict.fromkeys(("image", "video", "audio", "document", "sticker"), _read_media),
    "text": _read_text,
    "button": _read_text,
    "location": _read_location,
    "contacts": _read_cards,
    "interactive": _read_interactive,
    "order": _read_order,
}
