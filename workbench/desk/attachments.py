"""Shows staff what came with a message, and serves its files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from conversations.attachments.fetching import decode_inline
from conversations.attachments.kinds import (
    attachment_url,
    caption_of,
    file_error,
    file_uid,
    is_image,
    is_inline,
    is_voice_note,
    transcript_of,
)
from conversations.attachments.problems import FileNotKept, FileProblem, TranscriptProblem
from conversations.models import Conversation, Message
from plumbing.fields import validate_http_url
from plumbing.file_types import COMMON_IMAGES, ENDINGS, detect_media_type
from plumbing.files import bytes_response, file_response


@dataclass(frozen=True)
class Attachment:
    icon: str
    name: str
    url: str  # Empty unless it is safe to link to.
    caption: str
    transcript: str
    remark: str  # Why the file is not here, or how the transcript came about, or why there is none.
    player: str  # "image", "audio" or "video", for a kept file that a browser can show in the page.


def attachments_of(message: Message) -> list[Attachment]:
    if message.part_data:
        return []  # A reply's files are drawn with its other parts.
    return [_attachment(message, index, given) for index, given in enumerate(message.attachments)]


def serve_attachment(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    """The kept file or, failing that, the one that a channel sent inline."""
    if not (asked := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,3})", request.GET.get("id", ""))):
        return HttpResponseBadRequest()
    message, index = get_object_or_404(conversation.messages, pk=asked[1]), int(asked[2])
    given = message.attachments[index] if index < len(message.attachments) else {}
    if uid := file_uid(given):
        return file_response(get_object_or_404(message.files, file__uid=uid).file, request)
    try:
        content = decode_inline(given)
    except FileNotKept:
        raise Http404 from None
    media_type = detect_media_type(content)
    name = f"{asked[0]}.{ENDINGS.get(media_type, ['bin'])[0]}"
    return bytes_response(content, media_type=media_type, name=name, request=request)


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
        player=_player(given),
    )


def _icon_and_name(given: Mapping[str, Any]) -> tuple[str, Any]:
    if is_voice_note(given):
        return "mic", _("Voice note")  # Its file's name is a machine's.
    if is_image(given):
        return "image", (not _player(given) and given.get("name")) or _("Image")
    known = {
        "video": ("videocam", pgettext("attachment", "Video")),
        "location": ("location_on", pgettext("attachment", "Location")),
        "contact": ("person", pgettext("attachment", "Contact")),
        "file": ("attach_file", _("Attachment")),
        "document": ("attach_file", _("Attachment")),
        "unsupported": ("help", _("A kind of message that cannot be shown here")),
    }
    icon, kind = known.get(str(given.get("type")), ("attach_file", given.get("type") or _("Attachment")))
    return icon, given.get("name") or kind


def _link(message: Message, index: int, given: Mapping[str, Any]) -> str:
    if file_uid(given) or is_inline(given):
        page = reverse("admin:conversations_conversation_file", args=[message.conversation_id])
        return f"{page}?id={message.pk}-{index}"
    try:
        validate_http_url(attachment_url(given))
    except ValidationError:
        return ""
    return attachment_url(given)


def _player(given: Mapping[str, Any]) -> str:
    media_type = str(given.get("media_type")) if file_uid(given) else ""
    if media_type in COMMON_IMAGES:
        return "image"
    if not media_type.startswith(("audio/", "video/")):
        return ""
    return "audio" if is_voice_note(given) else media_type.partition("/")[0]


def _why_not_kept(problem: FileProblem) -> str:
    if problem == FileProblem.TOO_LARGE:
        return _("The file is too large. The limit is %(limit)s.") % {"limit": filesizeformat(settings.MAX_FILE_BYTES)}
    return str(problem.label)


def _remark(message: Message, given: Mapping[str, Any]) -> str:
    if transcript_of(given):
        return _("Transcribed automatically. It may have mistakes.")
    if not_kept := file_error(given):
        return _("Roteiro kept no copy.") + f" {_why_not_kept(not_kept)}"
    if message.transcript_due_at and is_voice_note(given):
        return _("Transcribing…")
    if message.files_due_at and not file_uid(given) and (attachment_url(given) or "media_id" in given):
        return _("Fetching the file…")
    if (problem := given.get("transcript_error")) in TranscriptProblem.values:
        return _("Not transcribed.") + f" {TranscriptProblem(problem).label}"
    return ""
