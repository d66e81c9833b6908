"""Fetches an attachment's bytes and detects their format, since a name or a stated type is only the sender's word."""

import base64
import math
import re
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.attachments.kinds import Attachment, attachment_url, is_inline
from plumbing import http

# Only formats that transcription endpoints and models commonly take, under the endings that they know them by.
_FORMATS = [
    (rb"OggS", "audio/ogg", "ogg"),  # WhatsApp calls it .oga, which some endpoints refuse.
    (rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", "audio/mpeg", "mp3"),
    (rb"RIFF....WAVE", "audio/wav", "wav"),
    (rb"fLaC", "audio/flac", "flac"),
    (rb"....ftyp(?!hei|mif1|avi[fs])", "audio/mp4", "m4a"),
    (rb"\x1a\x45\xdf\xa3", "audio/webm", "webm"),
    (rb"\xff\xd8\xff", "image/jpeg", "jpg"),
    (rb"\x89PNG\r\n\x1a\n", "image/png", "png"),
    (rb"GIF8[79]a", "image/gif", "gif"),
    (rb"RIFF....WEBP", "image/webp", "webp"),
    (rb"%PDF-", "application/pdf", "pdf"),
]
# A channel may announce a message before it has stored its file.
_MAY_BE_UPLOADING_FOR = timedelta(seconds=60)
_PAUSES_SECONDS = (0.5, 1, 2, 4, 8)


class AttachmentProblem(models.TextChoices):
    """Why a voice note has no transcript. Agents get the value, as `transcript_error`."""

    NOT_SET_UP = "not_set_up", _("No model provider is set up to transcribe.")
    NOT_FETCHED = "not_fetched", _("The file could not be fetched.")
    UNKNOWN_FORMAT = "unknown_format", _("The file is not in a known audio format.")
    TOO_LARGE = "too_large", _("It is too long.")
    NO_SPEECH = "no_speech", _("No words were heard in it.")
    OVER_BUDGET = "over_budget", _("The bot had reached its daily limit.")
    FAILED = "failed", _("The transcription service failed.")


class UnreadableAttachment(Exception):
    def __init__(self, problem: AttachmentProblem) -> None:
        super().__init__(problem.value)
        self.problem = problem


@dataclass(frozen=True)
class File:
    content: bytes
    media_type: str
    ending: str

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


def fetch_file(
    attachment: Attachment, family: str, *, arrived_at: datetime, own_url: str, seconds: float, max_bytes: int
) -> File:
    """The file, if it really is of this `family` ("audio" or "image"). Otherwise raises `UnreadableAttachment`."""
    if is_inline(attachment):
        file = read_inline(attachment)
    else:
        pauses = _PAUSES_SECONDS if timezone.now() - arrived_at < _MAY_BE_UPLOADING_FOR else ()
        file = detect_format(_download(attachment_url(attachment), own_url, seconds, max_bytes, pauses))
    if len(file.content) > max_bytes:
        raise UnreadableAttachment(AttachmentProblem.TOO_LARGE)
    if not file.media_type.startswith(f"{family}/"):
        raise UnreadableAttachment(AttachmentProblem.UNKNOWN_FORMAT)
    return file


def read_inline(attachment: Attachment) -> File:
    header, _comma, encoded = attachment_url(attachment).partition(",")
    if not header.lower().endswith(";base64"):
        raise UnreadableAttachment(AttachmentProblem.NOT_FETCHED)
    try:
        return detect_format(base64.b64decode(encoded + "==", altchars=b"-_"))
    except ValueError:
        raise UnreadableAttachment(AttachmentProblem.NOT_FETCHED) from None


def detect_format(content: bytes) -> File:
    for signature, media_type, ending in _FORMATS:
        if re.match(signature, content, re.DOTALL):
            return File(content, media_type, ending)
    return File(content, "application/octet-stream", "bin")


def _download(url: str, own_url: str, seconds: float, max_bytes: int, pauses: tuple[float, ...]) -> bytes:
    """Asks again after each pause while the file is missing or its server is failing, and there is time."""
    deadline = time.monotonic() + seconds
    for pause in (*pauses, math.inf) if url else ():
        try:
            return http.download(url, own_url=own_url, timeout=deadline - time.monotonic(), max_bytes=max_bytes).body
        except http.AnswerTooLarge:
            raise UnreadableAttachment(AttachmentProblem.TOO_LARGE) from None
        except http.OutboundError as error:
            if (error.is_permanent and error.status != 404) or time.monotonic() + pause >= deadline:
                break
        time.sleep(pause)
    raise UnreadableAttachment(AttachmentProblem.NOT_FETCHED)
