"""The routes that the chat page calls. They are the page's own, and so stay out of the OpenAPI schema."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import Http404, HttpResponseBase
from django.utils import timezone
from django.utils.cache import add_never_cache_headers, get_conditional_response
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from connectors.webchat.inboxes import find_chat_inbox, find_chat_inbox_id
from connectors.webchat.throttles import (
    AddressFileThrottle,
    AddressReadThrottle,
    AddressWriteThrottle,
    NewVisitorThrottle,
    VisitorWriteThrottle,
)
from connectors.webchat.transcript import read_summary, read_transcript, visible_messages_of
from connectors.webchat.uploads import store_upload
from connectors.webchat.visitors import Visitor, VisitorAuthentication, issue_token
from conversations.api.serializers import receipt_response
from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.models import Inbox, Message
from plumbing.files import file_response
from plumbing.models import StoredFile


class VisitorMessageSerializer(serializers.Serializer):
    # Letters and digits only, so that it cannot collide with the id of an event or of a reply.
    id = serializers.RegexField(r"\A[A-Za-z0-9]{1,64}\Z")
    text = serializers.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS)


class VisitorFileSerializer(VisitorMessageSerializer):
    text = serializers.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS, allow_blank=True, default="")
    file = serializers.FileField(allow_empty_file=True)


class ChatView(APIView):
    schema = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.inbox_id = find_chat_inbox_id(kwargs["inbox"])
        super().initial(request, *args, **kwargs)

    def check_throttles(self, request: Request) -> None:
        """Stop at the first refusal, so that one hasty visitor does not use up an allowance that others share."""
        for throttle in self.get_throttles():
            if not throttle.allow_request(request, self):
                self.throttled(request, throttle.wait() or 1)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **kwargs)


class VisitorsView(ChatView):
    authentication_classes = []
    permission_classes = []
    throttle_classes = [NewVisitorThrottle]  # Issuing a token writes nothing.

    def post(self, request: Request, inbox: str) -> Response:
        return Response({"token": issue_token(inbox)}, status=201)


class VisitorView(ChatView):
    authentication_classes = [VisitorAuthentication]

    @property
    def visitor(self) -> Visitor:
        assert isinstance(self.request.auth, Visitor)
        return self.request.auth

    def accept(self, inbox: Inbox, posted: dict[str, Any], attachments: Sequence[dict[str, Any]] = ()) -> Response:
        incoming = Incoming(
            id=posted["id"],
            text=posted["text"].replace("\r\n", "\n"),  # As a form sends line breaks.
            conversation_id=self.visitor.conversation_id,
            sender_id=self.visitor.sender_id,
            role=Message.Role.CUSTOMER,
            attachments=attachments,
        )
        return receipt_response(accept_message(inbox, incoming, now=timezone.now()))


class MessagesView(VisitorView):
    def get_throttles(self) -> list[BaseThrottle]:
        return (
            [VisitorWriteThrottle(), AddressWriteThrottle()]
            if self.request.method == "POST"
            else [AddressReadThrottle()]
        )

    def get(self, request: Request, inbox: str) -> HttpResponseBase:
        summary = read_summary(self.inbox_id, self.visitor)
        response = get_conditional_response(request, etag=summary.etag) or Response(
            read_transcript(self.visitor, summary)
        )
        response["ETag"] = summary.etag
        return response

    def post(self, request: Request, inbox: str) -> Response:
        serializer = VisitorMessageSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        return self.accept(find_chat_inbox(inbox), serializer.validated_data)


class UploadView(VisitorView):
    """A message with one file."""

    parser_classes = [MultiPartParser]
    throttle_classes = [AddressFileThrottle, VisitorWriteThrottle, AddressWriteThrottle]

    def post(self, request: Request, inbox: str) -> Response:
        serializer = VisitorFileSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        posted, found = serializer.validated_data, find_chat_inbox(inbox)
        if visible_messages_of(self.inbox_id, self.visitor).filter(external_id=posted["id"]).exists():
            return receipt_response(is_new=False)  # Before a second copy is stored.
        file = store_upload(request, found, posted["file"], now=timezone.now())
        return self.accept(found, posted, [file.as_attachment()])


class FileView(VisitorView):
    throttle_classes = [AddressReadThrottle]

    def get(self, request: Request, inbox: str, uid: UUID) -> HttpResponseBase:
        visible = visible_messages_of(self.inbox_id, self.visitor)
        if (file := StoredFile.objects.filter(uid=uid, message_files__message__in=visible).first()) is None:
            raise Http404("There is no such file in this chat.")
        return file_response(file, request)
