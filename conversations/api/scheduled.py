"""The endpoints that schedule a message, list what is scheduled, and cancel it."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import exceptions, serializers
from rest_framework.generics import ListAPIView
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.channels.parts import TemplatePart
from conversations.models import Conversation, Inbox, Message, ScheduledMessage
from conversations.scheduled.reminders import cancel_scheduled, check_time, find_or_start_conversation, schedule_message
from conversations.scheduled.templates import fill_template, find_template
from plumbing.api.errors import Conflict
from plumbing.http import OutboundError
from plumbing.scopes import Scope

_TAGS = ["scheduled messages"]
_CONFLICTS = ("opted_out", "too_many")


class ChannelUnavailable(exceptions.APIException):
    status_code = 503
    default_code = "channel_unavailable"


class LocalTimeField(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        """DRF catches the overflow of a time at the calendar's end only if it has an offset."""
        try:
            return super().enforce_timezone(value)
        except OverflowError:
            self.fail("overflow")


class TemplateSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=512)
    language = serializers.CharField(default="", max_length=20, help_text="Left out, the inbox's is preferred.")
    parameters = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text='The blanks by name, such as `{"1": "Ana"}`.'
    )


class RecipientSerializer(serializers.Serializer):
    address = serializers.CharField(max_length=200, help_text="Such as a phone number, with its country code.")
    name = serializers.CharField(default="", max_length=200)


class ScheduleSerializer(serializers.Serializer):
    id = serializers.CharField(max_length=200, help_text="Yours, and unique in the inbox. A repeat schedules nothing.")
    conversation_id = serializers.CharField(required=False, max_length=255, help_text="Give this or `to`.")
    to = RecipientSerializer(required=False, help_text="Someone who may never have written.")
    send_at = LocalTimeField(
        required=False, help_text="With no offset, it is in the inbox's zone. Left out, it is now."
    )
    expires_at = LocalTimeField(
        required=False, help_text="From then on it goes to staff instead. Left out, three hours after it may leave."
    )
    text = serializers.CharField(default="", max_length=settings.MAX_MESSAGE_CHARACTERS)
    template = TemplateSerializer(required=False, help_text="Sent outside the 24-hour window, or if there is no text.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("conversation_id" in attrs) == ("to" in attrs):
            raise serializers.ValidationError({"to": "Give either this or `conversation_id`."}, code="required")
        if not attrs["text"] and "template" not in attrs:
            raise serializers.ValidationError({"text": "Give a text, a template or both."}, code="required")
        return attrs


class ScheduledMessageSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="external_id")
    conversation_id = serializers.CharField(source="conversation.external_id")
    template = TemplateSerializer(allow_null=True)
    message_status = serializers.SerializerMethodField(help_text="Once it is `sent`, how it fared in the outbox.")

    class Meta:
        model = ScheduledMessage
        fields = [
            *("id", "conversation_id", "origin", "text", "template", "send_at", "expires_at"),
            *("status", "reason", "message_status", "created_at"),
        ]

    @extend_schema_field(serializers.CharField(allow_null=True))
    def get_message_status(self, scheduled: ScheduledMessage) -> str | None:
        message: Message | None = scheduled.message
        return message.status if message else None


class ScheduledFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(ScheduledMessage.Status.values, required=False, allow_blank=True)
    conversation_id = serializers.CharField(required=False, allow_blank=True)


class ScheduledPagination(CursorPagination):
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200
    ordering = "-pk"


@extend_schema_view(
    get=extend_schema(
        operation_id="list_scheduled",
        summary="List scheduled messages",
        tags=_TAGS,
        parameters=[ScheduledFilterSerializer],
    )
)
class ScheduledListView(ListAPIView):
    """Whoever made them, the newest first."""

    scope = Scope.CONVERSATIONS_WRITE
    scope_to_read = Scope.CONVERSATIONS_READ
    serializer_class = ScheduledMessageSerializer
    pagination_class = ScheduledPagination
    queryset = ScheduledMessage.objects.none()  # For the schema.

    def get_queryset(self) -> QuerySet[ScheduledMessage]:
        filters = ScheduledFilterSerializer(data=self.request.query_params)
        filters.is_valid(raise_exception=True)
        every = find_inbox(self.kwargs["inbox"]).scheduled_messages
        rows = every.pending() | every.exclude(status=ScheduledMessage.Status.SCHEDULED)
        if status := filters.validated_data.get("status"):
            rows = rows.filter(status=status)
        if conversation_id := filters.validated_data.get("conversation_id"):
            rows = rows.filter(conversation__external_id=conversation_id)
        return rows.select_related("conversation", "message")

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        with timezone.override(find_inbox(kwargs["inbox"]).zone):
            return super().list(request, *args, **kwargs)

    @extend_schema(
        operation_id="schedule",
        summary="Schedule a message",
        tags=_TAGS,
        request=ScheduleSerializer,
        responses={201: ScheduledMessageSerializer, 200: ScheduledMessageSerializer},
    )
    def post(self, request: Request, inbox: str) -> Response:
        """A time outside the inbox's hours for reminders moves to when they begin. A known `id` gets 200."""
        target = find_inbox(inbox)
        serializer = ScheduleSerializer(data=request.data)
        with timezone.override(target.zone):
            serializer.is_valid(raise_exception=True)
        known = target.scheduled_messages.filter(external_id=serializer.validated_data["id"])
        try:
            if not known.exists():
                return _respond(_schedule(target, serializer.validated_data, timezone.now()), status=201)
        except IntegrityError:  # The same request, at the same moment.
            if not known.exists():
                raise
        except Conversation.DoesNotExist:
            raise Http404("The conversation has just been erased.") from None
        return _respond(known.get())


class ScheduledView(APIView):
    scope = Scope.CONVERSATIONS_WRITE
    scope_to_read = Scope.CONVERSATIONS_READ

    @extend_schema(
        operation_id="get_scheduled",
        summary="Read a scheduled message",
        tags=_TAGS,
        responses=ScheduledMessageSerializer,
    )
    def get(self, request: Request, inbox: str, id: str) -> Response:
        return _respond(_find(inbox, id))

    @extend_schema(
        operation_id="cancel_scheduled",
        summary="Cancel a scheduled message",
        tags=_TAGS,
        responses={200: ScheduledMessageSerializer},
    )
    def delete(self, request: Request, inbox: str, id: str) -> Response:
        """Its id stays taken, so that a late repeat cannot bring it back."""
        scheduled = _find(inbox, id)
        try:
            if not cancel_scheduled(scheduled, now=timezone.now()):
                raise Conflict("This message has already been sent.", "already_sent")
        except (Conversation.DoesNotExist, ScheduledMessage.DoesNotExist):
            raise Http404("The scheduled message has just been removed.") from None
        return _respond(scheduled)


def _find(inbox: str, external_id: str) -> ScheduledMessage:
    if scheduled := find_inbox(inbox).scheduled_messages.filter(external_id=external_id).first():
        return scheduled
    raise Http404(f"The inbox {inbox!r} has no scheduled message {external_id!r}.")


def _respond(scheduled: ScheduledMessage, status: int = 200) -> Response:
    with timezone.override(scheduled.inbox.zone):
        return Response(ScheduledMessageSerializer(scheduled).data, status=status)


def _schedule(inbox: Inbox, asked: dict[str, Any], now: datetime) -> ScheduledMessage:
    at, field = asked.get("send_at", now), "send_at"
    try:
        check_time(inbox, at, now=now, may_move=True)
        field = "expires_at"
        check_time(inbox, asked.get("expires_at", at), now=now, may_move=True)
        field = "template"
        template = _fill(inbox, **asked["template"]) if "template" in asked else None
        field = "to" if "to" in asked else "conversation_id"
        if "to" in asked:
            conversation = find_or_start_conversation(inbox, asked["to"]["address"], name=asked["to"]["name"], now=now)
        else:
            conversation = _find_conversation(inbox, asked["conversation_id"])
        field = "expires_at"
        return schedule_message(
            conversation.pk,
            ScheduledMessage.Origin.PROGRAM,
            at=at,
            now=now,
            text=asked["text"],
            template=template,
            expires_at=asked.get("expires_at"),
            external_id=asked["id"],
        )
    except ValidationError as error:
        if (code := getattr(error, "code", None)) in _CONFLICTS:
            raise Conflict(error.messages[0], code) from None
        raise ValidationError({field: error}) from None


def _find_conversation(inbox: Inbox, external_id: str) -> Conversation:
    if conversation := inbox.conversations.filter(external_id=external_id).first():
        return conversation
    raise ValidationError("The inbox has no such conversation. To write first, give `to`.", code="not_found")


def _fill(inbox: Inbox, *, name: str, language: str, parameters: dict[str, str]) -> TemplatePart:
    if inbox.channel_type.list_templates is None:
        raise ValidationError("This inbox's channel has no templates. Give a text.", code="no_templates")
    try:
        template = find_template(inbox, name, language)
    except OutboundError:
        raise ChannelUnavailable("The channel did not list its templates. Nothing was scheduled: try again.") from None
    if template is None:
        raise ValidationError("The channel has no approved template of this name and language.", "unknown_template")
    return fill_template(template, parameters)
