"""Shows staff what came with a message, and serves the files that a channel sent inline."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from conversations.attachments.files import AttachmentProblem, UnreadableAttachment, read_inline
from conversations.attachments.kinds import (
    attachment_url,
    caption_of,
    is_image,
    is_inline,
    is_voice_note,
    transcript_of,
)
from conversations.models import Conversation, Message
from plumbing.fields import validate_http_url


@dataclass(frozen=True)
class Attachment:
    icon: str
    name: str
    url: str  # Empty unless it is safe to link to.
    caption: str
    transcript: str
    remark: str  # How the transcript came about, or why there is none.


def attachments_of(message: Message) -> list[Attachment]:
    if message.part_data:
        return []  # A reply's files are drawn with its other parts.
    return [_attachment(message, index, given) for index, given in enumerate(message.attachments)]


def serve_inline_file(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    """The file, under its real type and our name. Only pictures and sound open in the browser, so none runs."""
    if not (asked := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,3})", request.GET.get("id", ""))):
        return HttpResponseBadRequest()
    message, index = get_object_or_404(conversation.messages, pk=asked[1]), int(asked[2])
    if index >= len(message.attachments) or not is_inline(message.attachments[index]):
        raise Http404
    try:
        file = read_inline(message.attachments[index])
    except UnreadableAttachment:
        raise Http404 from None
    is_download = not file.media_type.startswith(("image/", "audio/"))
    response = HttpResponse(file.content, content_type=file.media_type)
    name = f"{asked[0]}.{file.ending}"
    response["Content-Disposition"] = content_disposition_header(is_download, name) or ""
    response["X-Content-Type-Options"] = "nosniff"
    return response


def _attachment(message: Message, index: int, given: Mapping[str, Any]) -> Attachment:
    """One attachment to show. A channel may put anything in `given`."""
    icon, name = _icon_and_name(given)
    facts = [given.get(key) for key in ("phone", "latitude", "longitude")]
    if caption_of(given) not in message.text:
        facts.insert(0, caption_of(given))
    return Attachment(
        icon=icon,
        name=str(name),
        url=_link(message, index, given),
        caption=", ".join(str(fact) for fact in facts if fact not in (None, "")),
        transcript=transcript_of(given),
        remark=_remark(message, given),
    )


def _icon_and_name(given: Mapping[str, Any]) -> tuple[str, Any]:
    if is_voice_note(given):
        return "mic", _("Voice note")  # Its file's name is a machine's.
    if is_image(given):
        return "image", given.get("name") or _("Image")
    known = {
        "video": ("videocam", pgettext("attachment", "Video")),
        "location": ("location_on", pgettext("attachment", "Location")),
        "contact": ("person", pgettext("attachment", "Contact")),
        "file": ("attach_file", _("Attachment")),
        "unsupported": ("help", _("A kind of message that cannot be shown here")),
    }
    icon, kind = known.get(str(given.get("type")), ("attach_file", given.get("type") or _("Attachment")))
    return icon, given.get("name") or kind


def _link(message: Message, index: int, given: Mapping[str, Any]) -> str:
    if is_inline(given):
        page = reverse("admin:conversations_conversation_file", args=[message.conversation_id])
        return f"{page}?id={message.pk}-{index}"
    try:
        validate_http_url(attachment_url(given))
    except ValidationError:
        return ""
    return attachment_url(given)


def _remark(message: Message, given: Mapping[str, Any]) -> str:
    if transcript_of(given):
        return _("Transcribed automatically. It may have mistakes.")
    if message.transcript_due_at and is_voice_note(given):
        return _("Transcribing…")
    if (problem := given.get("transcript_error")) in AttachmentProblem.values:
        return _("Not transcribed.") + f" {AttachmentProblem(problem).label}"
    return ""
