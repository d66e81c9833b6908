"""Prepares a reply's parts for `admin/desk/parts.html`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from conversations.channels.formatting import render
from conversations.channels.parts import FilePart, LocationPart, Part
from conversations.models import Attempt, Delivery, Message
from plumbing.file_types import COMMON_IMAGES


@dataclass(frozen=True)
class ShownPart:
    part: Part
    text: str = ""  # A caption, a question or a template's text, as the customer reads it.
    url: str = ""
    is_picture: bool = False
    status: str = ""  # Of its own delivery, where the message's would mislead.


def describe_parts(parts: Iterable[Part], *, is_literal: bool = False) -> list[ShownPart]:
    """Their texts are Markdown unless `is_literal`, as with a message."""

    def displayed(text: str) -> str:
        return text if is_literal else render(text, "plain")

    shown = []
    for part in parts:
        if isinstance(part, FilePart):
            path = urlsplit(part.url).path  # Staff may reach Roteiro by another name than its public one.
            shown.append(ShownPart(part, displayed(part.caption), path, part.media_type in COMMON_IMAGES))
        elif isinstance(part, LocationPart):
            shown.append(ShownPart(part, url=part.url))
        else:
            shown.append(ShownPart(part, part.text if part.type == "template" else displayed(part.text)))
    return shown


def parts_of(message: Message) -> list[ShownPart]:
    shown = describe_parts(message.parts, is_literal=message.is_literal)
    if not shown or message.status != Message.Status.FAILED:
        return shown
    deliveries = list(Delivery.objects.filter(message=message))
    if len(deliveries) < 2:
        return shown
    # Some may have arrived. Of the pieces of one part, any that was not sent comes last, and so is the one shown.
    deliveries.sort(key=lambda delivery: delivery.status != Delivery.Status.SENT)
    statuses = {delivery.part_index: delivery.get_status_display() for delivery in deliveries}
    return [replace(one, status=statuses.get(index, "")) for index, one in enumerate(shown)]


def draft_parts(attempt: Attempt) -> list[ShownPart]:
    return describe_parts(attempt.parts)


def attached_parts(attempt: Attempt) -> list[ShownPart]:
    """To go under `reply_text`, which has the captions and the choices already."""
    attached = [part for part in attempt.parts if isinstance(part, FilePart | LocationPart)]
    return [replace(shown, text="") for shown in describe_parts(attached)]
