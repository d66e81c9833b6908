"""The endpoints that serve a message's stored files."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.utils.crypto import constant_time_compare
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.attachments.links import sign_file
from conversations.models import Attempt, Message, MessageFile
from plumbing.files import file_response
from plumbing.scopes import Scope

_BYTES: Any = {(200, "*/*"): OpenApiTypes.BINARY}


class FileView(APIView):
    scope = Scope.CONVERSATIONS_READ

    @extend_schema(operation_id="get_file", summary="Fetch a message's file", tags=["conversations"], responses=_BYTES)
    def get(self, request: Request, inbox: str, file: UUID) -> HttpResponse:
        """This is an attachment's `file_url`."""
        in_inbox = {"message__conversation__inbox": find_inbox(inbox), "message__conversation__is_trial": False}
        return _serve(request, MessageFile.objects.filter(**in_inbox), file)


class AttemptFileView(APIView):
    authentication_classes = []
    permission_classes = []

    @extend_schema(
        operation_id="get_attempt_file",
        summary="Fetch a file during a turn",
        tags=["agents"],
        parameters=[OpenApiParameter("signature", str, required=True)],
        responses=_BYTES,
    )
    def get(self, request: Request, attempt: UUID, file: UUID) -> HttpResponse:
        """This is the `file_url` of an attachment in a dispatch. It works until that dispatch is answered."""
        is_signed = constant_time_compare(request.query_params.get("signature", ""), sign_file(attempt, file))
        running = Attempt.objects.filter(uid=attempt, status__in=Attempt.OPEN)
        if not is_signed or not running.exists():
            raise PermissionDenied("This address is wrong, or its turn is over. Use the one in the latest dispatch.")
        links = MessageFile.objects.filter(message__conversation__in=running.values("turn__conversation"))
        return _serve(request, links.exclude(message__status__in=Message.WITHDRAWN), file)


def _serve(request: Request, links: QuerySet[MessageFile], uid: UUID) -> HttpResponse:
    if (link := links.filter(file__uid=uid).select_related("file").first()) is None:
        raise Http404("There is no such file.")
    return file_response(link.file, request)
