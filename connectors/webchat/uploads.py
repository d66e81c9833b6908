"""Stores a visitor's file. Anyone can be a visitor, so what they may store in a day is limited."""

from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from rest_framework import exceptions
from rest_framework.request import Request

from connectors.webchat.throttles import FileBytesThrottle
from conversations.attachments.storing import save_customer_file
from conversations.models import Inbox
from plumbing.files import validate_file
from plumbing.models import StoredFile
from plumbing.photos import prepare_photo

MAX_VISITOR_FILE_BYTES = 10 * 1024 * 1024  # As stored, so a photo may come larger.

_NO_ROOM = "No more files can be taken for now. Text can still be sent."
_STATUSES = {"over_quota": 429, "storage_failed": 503}


class FileRefused(exceptions.APIException):
    status_code = 400


def max_file_bytes() -> int:
    """A file over the visitor's share could never be taken, and must not be told to try later."""
    return min(MAX_VISITOR_FILE_BYTES, settings.MAX_FILE_BYTES, FileBytesThrottle.visitor_limit())


def store_upload(request: Request, inbox: Inbox, upload: UploadedFile, *, now: datetime) -> StoredFile:
    try:
        content, name = prepare_photo(upload.read(), upload.name or "")
        if len(content) > max_file_bytes():
            raise FileRefused(f"The file is over the limit of {max_file_bytes()} bytes.", "file_too_large")
        validate_file(content, name=name)
        if not FileBytesThrottle().allow_bytes(request, len(content)):
            raise exceptions.Throttled(detail=_NO_ROOM)
        return save_customer_file(inbox, content, name=name, now=now)
    except ValidationError as error:
        refusal = FileRefused(error.messages[0], f"file_{error.code}")
        refusal.status_code = _STATUSES.get(error.code or "", 400)
        raise refusal from None
