"""The public address of a file that the business sends."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from conversations.models import Message
from plumbing.file_sweep import files_in_use
from plumbing.files import file_response


@require_safe
def serve_public_file(request: HttpRequest, uid: UUID) -> HttpResponse:
    """Never one that came from a channel, nor one whose last message has just been erased."""
    files = files_in_use().filter(source="").exclude(message_files__message__role=Message.Role.CUSTOMER)
    return file_response(get_object_or_404(files, uid=uid), request)
