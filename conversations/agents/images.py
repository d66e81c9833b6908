"""Shows a model the customer's images. They go inline, since a provider cannot reach a private channel."""

import time
from contextlib import suppress
from typing import Any

from conversations.agents.base import Briefing
from conversations.attachments.files import File, UnreadableAttachment, fetch_file
from conversations.attachments.kinds import is_image

ImageKey = tuple[str, int]  # A message's id, and the attachment's position in it.

_MOST_IMAGES = 4
_MOST_BYTES = 5 * 1024 * 1024
_LONGEST_SECONDS = 15
_EARLIER_MESSAGES = 4  # People send a photo, and ask about it after the bot has answered.


def fetch_images(briefing: Briefing, *, seconds: float) -> dict[ImageKey, File]:
    """The newest images that can be read, oldest first."""
    wanted = [
        ((line.id, index), attachment, line.sent_at)
        for line in [*briefing.history[-_EARLIER_MESSAGES:], *briefing.messages]
        for index, attachment in enumerate(line.attachments)
        if line.role == "customer" and is_image(attachment)
    ]
    deadline, images = time.monotonic() + min(seconds, _LONGEST_SECONDS), {}
    for place, attachment, at in reversed(wanted[-_MOST_IMAGES:]):
        with suppress(UnreadableAttachment):
            left = deadline - time.monotonic()
            images[place] = fetch_file(
                attachment, "image", arrived_at=at, own_url=briefing.channel_url, seconds=left, max_bytes=_MOST_BYTES
            )
    return dict(reversed(images.items()))


def with_images(messages: list[dict[str, Any]], images: dict[ImageKey, File]) -> list[dict[str, Any]]:
    """Adds the images to the last user message, under the numbers that `chat_messages` gave them."""
    if not images:
        return messages
    last = max(index for index, message in enumerate(messages) if message["role"] == "user")
    parts: list[dict[str, Any]] = [{"type": "text", "text": messages[last]["content"]}]
    for number, image in enumerate(images.values(), 1):
        parts.append({"type": "text", "text": f"[Image {number}]"})
        parts.append({"type": "image_url", "image_url": {"url": image.data_url}})
    return [*messages[:last], {"role": "user", "content": parts}, *messages[last + 1 :]]
