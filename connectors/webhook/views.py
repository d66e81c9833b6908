"""The route to which a program posts its channel's messages, with the inbox's signature or an API key."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.api.key_auth import ApiKeyAuthentication, route_arguments
from conversations.api.serializers import ReceiptSerializer, receipt_response
from conversations.attachments.kinds import join_transcripts, without_stored_file
from conversations.channels.base import Incoming
from conversations.engine.edits import delete_message, edit_message
from conversations.engine.intake import accept_message
from conversations.models import Conversation, Inbox, Message
from conversations.models.conversation import EXTERNAL_ID_LENGTH
from plumbing.api.parser import read_body
from plumbing.scopes import Scope
from plumbing.signatures import BadSignature, verify


def _external_id(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=EXTERNAL_ID_LENGTH, **options)


def _optional_text(**options: Any) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, allow_null=True, trim_whitespace=False, **options)


class ConversationReferenceSerializer(serializers.Serializer):
    id = _external_id()
    kind = serializers.ChoiceField(Conversation.Kind.values, default=Conversation.Kind.DIRECT.value)


class SenderSerializer(serializers.Serializer):
    id = _external_id()
    name = _optional_text()


class QuoteSerializer(serializers.Serializer):
    """The quoted message. Its id alone may stand in place of this object."""

    id = _external_id(default="", allow_blank=True, allow_null=True)
    text = _optional_text(max_length=settings.MAX_MESSAGE_CHARACTERS, help_text="Used when the id is not known here.")

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data if isinstance(data, dict) else {"id": data})


class IncomingSerializer(serializers.Serializer):
    id = _external_id(help_text="The channel's own id. A message is stored once per id and conversation.")
    conversation = ConversationReferenceSerializer()
    sender = SenderSerializer()
    text = _optional_text(max_length=settings.MAX_MESSAGE_CHARACTERS)
    role = serializers.ChoiceField(
        [Message.Role.CUSTOMER.value, Message.Role.STAFF.value, Message.Role.NOTE.value],
        default=Message.Role.CUSTOMER.value,
        help_text="`staff` takes the conversation from the bot. A `note` is private and changes nothing.",
    )
    reply_to = QuoteSerializer(default=None, allow_null=True)
    mentions_bot = serializers.BooleanField(default=False)
    attachments = serializers.ListField(
        child=serializers.DictField(allow_empty=False),
        default=list,
        allow_null=True,
        max_length=50,
        help_text="Objects such as `{type, url, name, caption}`, where `url` may be a base64 `data:` URL. "
        "An `audio` one is transcribed, unless it brings its own `transcript`.",
    )
    automatic = serializers.BooleanField(
        default=False, help_text="A machine sent it, such as an out-of-office reply. It is never answered."
    )
    edited = serializers.BooleanField(default=False, help_text="It replaces the message that has this `id`.")
    edited_at = serializers.DateTimeField(
        default=None, allow_null=True, help_text="When it was edited. An edit older than the last is ignored."
    )
    deleted = serializers.BooleanField(default=False, help_text="The message that has this `id` was deleted.")

    def validate_attachments(self, attachments: list[dict[str, Any]] | None) -> list[dict[str, Any]] | None:
        if len(join_transcripts(attachments or [])) > settings.MAX_MESSAGE_CHARACTERS:
            raise serializers.ValidationError(f"The transcripts are over {settings.MAX_MESSAGE_CHARACTERS} characters.")
        if sum(len(str(one.get("caption") or "")) for one in attachments or []) > settings.MAX_MESSAGE_CHARACTERS:
            raise serializers.ValidationError(f"The captions are over {settings.MAX_MESSAGE_CHARACTERS} characters.")
        return attachments

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs["text"] or "").strip() and not attrs["attachments"] and not attrs["deleted"]:
            raise serializers.ValidationError({"text": "A message needs text or an attachment."}, code="required")
        return attrs


_INCOMING = IncomingSerializer()  # Shared, since building its fields costs more than validating a message.


def _to_incoming(fields: dict[str, Any]) -> Incoming:
    quote = fields["reply_to"] or {}
    return Incoming(
        id=fields["id"],
        conversation_id=fields["conversation"]["id"],
        kind=fields["conversation"]["kind"],
        sender_id=fields["sender"]["id"],
        sender_name=(fields["sender"]["name"] or "").strip(),
        text=fields["text"] or "",
        role=fields["role"],
        reply_to_id=quote.get("id") or "",
        quoted_text=quote.get("text") or "",
        mentions_bot=fields["mentions_bot"],
        attachments=[without_stored_file(one) for one in fields["attachments"] or []],
        is_automatic=fields["automatic"],
        edited_at=fields["edited_at"] if fields["edited"] else None,
    )


class InboxSignature(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Inbox] | None:
        if "webhook-signature" not in request.headers:
            return None
        inbox = find_inbox(route_arguments(request)["inbox"])
        secret = "" if inbox.channel_type.has_own_secret else inbox.secret
        try:
            verify(secret=secret, body=read_body(request), headers=request.headers)
        except BadSignature as error:
            raise AuthenticationFailed(f"The signature is refused. {error}.", code="bad_signature") from None
        return None, inbox

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class InboxSignatureScheme(OpenApiAuthenticationExtension):
    target_class = InboxSignature
    name = "InboxSignature"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        description = "A Standard Webhooks signature by the inbox's secret, with `webhook-id` and `webhook-timestamp`."
        return {"type": "apiKey", "in": "header", "name": "webhook-signature", "description": description}


class MessagesView(APIView):
    scope = Scope.MESSAGES
    authentication_classes = [InboxSignature, ApiKeyAuthentication]

    @extend_schema(
        operation_id="post_message",
        summary="Post a message from a channel",
        tags=["channels"],
        request=IncomingSerializer,
        responses={202: ReceiptSerializer, 200: ReceiptSerializer},
    )
    def post(self, request: Request, inbox: str) -> Response:
        """Answers 202 once the message is stored, and 200 for one that is already here.

        An edit or a deletion gets 202 if it changed something, and otherwise 200.
        """
        target = request.auth if isinstance(request.auth, Inbox) else find_inbox(inbox)
        fields = _INCOMING.run_validation(request.data)
        incoming, now = _to_incoming(fields), timezone.now()
        if fields["deleted"]:
            return receipt_response(delete_message(target, incoming.conversation_id, incoming.id, now=now))
        store = edit_message if fields["edited"] else accept_message
        return receipt_response(store(target, incoming, now=now))
