"""Saves, reads and serves stored files. The storage may be remote, so call none of this inside a transaction."""

import logging
import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from plumbing.file_storage import FileMissing, StorageError, current_storage_id, read_bytes, require_room, write_bytes
from plumbing.file_sweep import LINK_WITHIN, schedule_file_sweep
from plumbing.file_types import COMMON_IMAGES, ENDINGS, UNKNOWN, detect_media_type, with_true_ending
from plumbing.models import StoredFile

logger = logging.getLogger(__name__)

_LONGEST_NAME = 150


def save_file(
    content: bytes, *, name: str, now: datetime, allowed: Collection[str] = ENDINGS, source: str = ""
) -> StoredFile:
    """Store a file of one of the `allowed` media types. Link it to a row within `LINK_WITHIN`, or it is deleted.

    Raises `ValidationError` in plain words, with the code "empty", "too_large", "refused_type" or "storage_failed".
    """
    media_type = validate_file(content, name=name, allowed=allowed)
    return _store(content, with_true_ending(_clean_name(name), media_type), media_type, source, now)


def save_private_bytes(content: bytes, *, source: str, now: datetime) -> StoredFile:
    """As `save_file`, for a file of any type that only Roteiro will read. Having a `source`, it has no public link."""
    return _store(content, "file", UNKNOWN, source, now)


def _store(content: bytes, name: str, media_type: str, source: str, now: datetime) -> StoredFile:
    try:
        require_room(len(content))
        storage_id = current_storage_id()
        with write_transaction():  # The row comes first, so that a crash leaves no bytes that the sweep cannot find.
            file = StoredFile.objects.create(
                name=name,
                media_type=media_type,
                size=len(content),
                storage_id=storage_id,
                source=source,
                created_at=now,
            )
            schedule_file_sweep(file.pk, at=now + LINK_WITHIN)
        write_bytes(file.uid, content)
    except StorageError as error:
        logger.error("A file was not stored: %s", error)
        problem = _("The file could not be stored. Try again in a moment.")
        raise ValidationError(problem, code="storage_failed") from error
    return file


def validate_file(content: bytes, *, name: str, allowed: Collection[str] = ENDINGS) -> str:
    """The media type of a file that `save_file` would take. It touches neither the database nor the storage."""
    if not content:
        raise ValidationError(_("The file is empty."), code="empty")
    if len(content) > settings.MAX_FILE_BYTES:
        limit = {"limit": filesizeformat(settings.MAX_FILE_BYTES)}
        raise ValidationError(_("The file is too large. The limit is %(limit)s.") % limit, code="too_large")
    accepted = [media_type for media_type in settings.FILE_TYPES if media_type in allowed]
    if (media_type := detect_media_type(content, name)) not in accepted:
        endings = {"endings": ", ".join(ENDINGS[one][0].upper() for one in accepted)}
        problem = _("This type of file is not accepted. Use one of these: %(endings)s.") % endings
        raise ValidationError(problem, code="refused_type")
    return media_type


def read_file(uid: UUID | str) -> bytes:
    """Raises `FileMissing` if it is gone for good, and another `StorageError` if a later try may work."""
    if (file := StoredFile.objects.filter(uid=uid).first()) is None:
        raise FileMissing(f"The file {uid} has been deleted.")
    return read_bytes(file)


def file_link(uid: UUID | str) -> str:
    """An unguessable public address, for a file that the business sends. It never serves a customer's file."""
    return f"{settings.PUBLIC_URL}/files/{uid}"


def file_response(file: StoredFile, request: HttpRequest | None = None) -> HttpResponse:
    """The file, for a caller who may have it. Pass the request, or phones cannot play audio and video."""
    try:
        content = read_bytes(file)
    except FileMissing:
        raise Http404 from None
    except StorageError as error:
        logger.error("A file was not read: %s", error)
        problem = _("The file cannot be opened just now. Try again in a moment.")
        return HttpResponse(problem, content_type="text/plain; charset=utf-8", status=503)
    return bytes_response(content, media_type=file.media_type, name=file.name, request=request)


def bytes_response(content: bytes, *, media_type: str, name: str, request: HttpRequest | None) -> HttpResponse:
    """Never a page: pictures, sound and video open in the browser, and anything else is a download."""
    response = HttpResponse(content, content_type=media_type)
    if request is not None and (wanted := _requested_range(request, len(content))) is not None:
        response.content = content[wanted.start : wanted.stop]
        response.status_code = 206 if wanted else 416
        span = f"{wanted.start}-{wanted.stop - 1}" if wanted else "*"
        response["Content-Range"] = f"bytes {span}/{len(content)}"
    is_shown = media_type in COMMON_IMAGES or media_type.startswith(("audio/", "video/"))
    response["Content-Disposition"] = content_disposition_header(not is_shown, name) or ""
    response["Accept-Ranges"] = "bytes"
    response["X-Content-Type-Options"] = "nosniff"
    # A browser's own player asks for the file again, which needs the origin's cookies. Scripts stay forbidden.
    response["Content-Security-Policy"] = (
        "sandbox allow-same-origin; default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'"
    )
    response["Cache-Control"] = "private, max-age=300"
    response["X-Robots-Tag"] = "noindex"
    return response


def _requested_range(request: HttpRequest, size: int) -> range | None:
    """Empty if it lies outside the file. None for anything but one valid range, which HTTP lets a server ignore."""
    asked = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", request.headers.get("Range", ""))
    if not asked or not any(asked.groups()):
        return None
    first, last = asked.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def _clean_name(name: str) -> str:
    """Without folders, or the control characters that could break a header or disguise the ending."""
    last = re.split(r"[/\\]", name)[-1]
    return "".join(filter(str.isprintable, last)).strip(" .")[-_LONGEST_NAME:] or "file"
