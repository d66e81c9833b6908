"""Shows a model the customer's images. They go inline, since a provider cannot reach a private channel."""

import base64
import logging
import time
from typing import Any

from conversations.agents.base import Briefing
from conversations.attachments.kinds import Attachment, file_uid, is_image
from plumbing.file_storage import StorageError
from plumbing.file_types import COMMON_IMAGES
from plumbing.files import read_file

logger = logging.getLogger(__name__)

ImageKey = tuple[str, int]  # A message's id, and the attachment's position in it.

_MOST_IMAGES = 4
_MOST_BYTES = 5 * 1024 * 1024
_EARLIER_MESSAGES = 4  # People send a photo, and ask about it after the bot has answered.


def read_images(briefing: Briefing, *, seconds: float) -> dict[ImageKey, str]:
    """The newest kept images that a model takes, oldest first, as `data:` URLs."""
    wanted = [
        ((line.id, index), attachment)
        for line in [*briefing.history[-_EARLIER_MESSAGES:], *briefing.messages]
        for index, attachment in enumerate(line.attachments)
        if line.role == "customer" and is_image(attachment)
    ]
    deadline, images = time.monotonic() + seconds, {}
    for place, attachment in reversed(wanted[-_MOST_IMAGES:]):
        if _can_be_shown(attachment) and time.monotonic() < deadline:
            try:
                encoded = base64.b64encode(read_file(file_uid(attachment))).decode()
            except StorageError as error:
                logger.error("An image was not shown to the model: %s", error)
            else:
                images[place] = f"data:{attachment['media_type']};base64,{encoded}"
    return dict(reversed(images.items()))


def _can_be_shown(attachment: Attachment) -> bool:
    is_common = bool(file_uid(attachment)) and str(attachment.get("media_type")) in COMMON_IMAGES
    return is_common and attachment["size"] <= _MOST_BYTES


def with_images(messages: list[dict[str, Any]], images: dict[ImageKey, str]) -> list[dict[str, Any]]:
    """Adds the images to the last user message, under the numbers that `chat_messages` gave them."""
    if not images:
        return messages
    last = max(index for index, message in enumerate(messages) if message["role"] == "user")
    parts: list[dict[str, Any]] = [{"type": "text", "text": messages[last]["content"]}]
    for number, image in enumerate(images.values(), 1):
        parts.append({"type": "text", "text": f"[Image {number}]"})
        parts.append({"type": "image_url", "image_url": {"url": image}})
    return [*messages[:last], {"role": "user", "content": parts}, *messages[last + 1 :]]
