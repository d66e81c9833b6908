"""An attachment's stated kind, URL and transcript. A channel may put anything in one, so no shape is trusted."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from conversations.attachments.problems import FileProblem

Attachment = Mapping[str, Any]

_UID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_VOICE_TYPES = {"audio", "voice", "ptt"}
_IMAGE_TYPES = {"image", "photo", "sticker"}
_UNSPECIFIC_TYPES = {"", "file", "document", "application"}
_VOICE_ENDINGS = (".oga", ".ogg", ".opus", ".mp3", ".m4a", ".wav", ".flac")
_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".webp", ".gif")


def is_voice_note(attachment: Attachment) -> bool:
    return _is_one_of(attachment, _VOICE_TYPES, _VOICE_ENDINGS)


def is_image(attachment: Attachment) -> bool:
    return _is_one_of(attachment, _IMAGE_TYPES, _IMAGE_ENDINGS)


def is_card(attachment: Attachment) -> bool:
    """A place, a contact or a link. Its facts are all there is, and its URL is a page and no file."""
    return attachment.get("type") in ("location", "contact", "link")


def attachment_url(attachment: Attachment) -> str:
    return _text(attachment, "url")


def file_uid(attachment: Attachment) -> str:
    """That of its `StoredFile`, or "". A channel may use the same key for something of its own, such as a name."""
    return uid if _UID.fullmatch(uid := _text(attachment, "file")) else ""


def file_error(attachment: Attachment) -> FileProblem | None:
    problem = _text(attachment, "file_error")
    return FileProblem(problem) if problem in FileProblem.values else None


def stated_name(attachment: Attachment) -> str:
    in_url = "" if is_inline(attachment) else unquote(attachment_url(attachment).partition("?")[0].rpartition("/")[2])
    return _text(attachment, "name") or in_url


def without_stored_file(attachment: Attachment) -> dict[str, Any]:
    """Less what only Roteiro may say of it, for an attachment from outside."""
    ours = {"file_error", "file_url", *(["file"] if file_uid(attachment) else [])}
    return {key: value for key, value in attachment.items() if key not in ours}


def is_inline(attachment: Attachment) -> bool:
    """Whether the file itself stands in place of an address."""
    return attachment_url(attachment)[:5].lower() == "data:"


def transcript_of(attachment: Attachment) -> str:
    return _text(attachment, "transcript").strip()


def join_transcripts(attachments: Iterable[Attachment]) -> str:
    return "\n".join(filter(None, map(transcript_of, attachments)))


def caption_of(attachment: Attachment) -> str:
    return _text(attachment, "caption").strip()


def with_captions(text: str, attachments: Iterable[Attachment]) -> str:
    """A message's text holds its captions, so that whatever reads text reads them too."""
    for caption in filter(None, map(caption_of, attachments)):
        if f"\n{caption}\n" not in f"\n{text.strip()}\n":
            text = f"{text}\n{caption}" if text else caption
    return text


def without_files(attachments: Iterable[Attachment]) -> list[Attachment]:
    """The attachments less any inline file, for what is copied again and again: history and recorded prompts."""
    return [{**one, "url": None} if is_inline(one) else one for one in attachments]


def _is_one_of(attachment: Attachment, types: set[str], endings: tuple[str, ...]) -> bool:
    stated = _text(attachment, "type").lower().partition("/")[0]
    if stated not in _UNSPECIFIC_TYPES:
        return stated in types
    if is_inline(attachment):
        return attachment_url(attachment)[5:30].lower().partition("/")[0] in types
    names = [_text(attachment, "name"), attachment_url(attachment).partition("?")[0]]
    return any(name.lower().endswith(endings) for name in names)


def _text(attachment: Attachment, key: str) -> str:
    value = attachment.get(key)
    return value if isinstance(value, str) else ""
