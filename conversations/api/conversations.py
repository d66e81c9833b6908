"""The endpoints that list and read conversations, and act on one."""

from typing import Any, cast

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.api.key_auth import check_inbox
from conversations.api.serializers import (
    ConversationDetailSerializer,
    ConversationSerializer,
    ReceiptSerializer,
    receipt_response,
)
from conversations.api_keys import inboxes_of_key
from conversations.engine.intake import accept_event
from conversations.engine.ownership import release, resolve
from conversations.labels import LONGEST_LABEL, add_label, remove_label
from conversations.models import Conversation, ConversationLabel, Label
from plumbing.database import write_transaction
from plumbing.models import ApiKey
from plumbing.scopes import Scope

_TAGS = ["conversations"]


def find_conversation(inbox: str, external_id: str) -> Conversation:
    if conversation := find_inbox(inbox).conversations.filter(external_id=external_id).first():
        return conversation
    raise Http404(f"The inbox {inbox!r} has no conversation {external_id!r}.")


class FilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Conversation.State.values, required=False, allow_blank=True)
    label = serializers.CharField(required=False, allow_blank=True)  # type: ignore[assignment]
    inbox = serializers.CharField(required=False, allow_blank=True)


class QueuePagination(CursorPagination):
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200

    def get_ordering(self, request: Request, queryset: QuerySet[Any], view: APIView) -> tuple[str, ...]:
        return ("waiting_since", "pk") if request.query_params.get("state") == Conversation.State.TRIAGE else ("-pk",)


@extend_schema_view(
    get=extend_schema(
        operation_id="list_conversations", summary="List conversations", tags=_TAGS, parameters=[FilterSerializer]
    )
)
class ConversationListView(ListAPIView):
    """With `state=triage` this is the triage queue, longest wait first. Otherwise the newest come first."""

    scope = Scope.CONVERSATIONS_READ
    filters_by_inbox = True
    serializer_class = ConversationSerializer
    pagination_class = QueuePagination

    def get_queryset(self) -> QuerySet[Conversation]:
        filters = FilterSerializer(data=self.request.query_params)
        filters.is_valid(raise_exception=True)
        conversations = Conversation.objects.select_related("inbox", "contact").prefetch_related("labellings__tag")
        if state := filters.validated_data.get("state"):
            conversations = conversations.filter(state=state)
        if label := filters.validated_data.get("label"):
            conversations = conversations.filter(labellings__tag__slug=Label.slugify(label))
        api_key = cast(ApiKey, self.request.auth)
        if inbox := filters.validated_data.get("inbox"):
            check_inbox(api_key, inbox)
            conversations = conversations.filter(inbox=find_inbox(inbox))
        elif (allowed := inboxes_of_key(api_key)) is not None:
            conversations = conversations.filter(inbox__in=allowed)
        return conversations


class ConversationView(APIView):
    scope = Scope.CONVERSATIONS_READ

    @extend_schema(
        operation_id="get_conversation",
        summary="Read a conversation",
        tags=_TAGS,
        responses=ConversationDetailSerializer,
    )
    def get(self, request: Request, inbox: str, id: str) -> Response:
        return Response(ConversationDetailSerializer(find_conversation(inbox, id)).data)


class _ActionView(APIView):
    scope = Scope.CONVERSATIONS_WRITE

    def handle_exception(self, exc: Exception) -> Response:
        """A conversation can be erased between finding it and taking its lock."""
        is_erased = isinstance(exc, Conversation.DoesNotExist)
        return super().handle_exception(Http404("The conversation has just been erased.") if is_erased else exc)


class ReleaseView(_ActionView):
    @extend_schema(
        operation_id="release",
        summary="Give it back to the bot",
        tags=_TAGS,
        request=None,
        responses=ConversationSerializer,
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        release(find_conversation(inbox, id).pk, now=timezone.now())
        return Response(ConversationSerializer(find_conversation(inbox, id)).data)


class ResolveView(_ActionView):
    @extend_schema(
        operation_id="resolve", summary="Close it", tags=_TAGS, request=None, responses=ConversationSerializer
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        resolve(find_conversation(inbox, id).pk, now=timezone.now())
        return Response(ConversationSerializer(find_conversation(inbox, id)).data)


def _label_list(help_text: str) -> serializers.ListField:
    label = serializers.CharField(max_length=LONGEST_LABEL)
    return serializers.ListField(child=label, default=list, max_length=50, help_text=help_text)


class LabelsSerializer(serializers.Serializer):
    labels = _label_list("Added to those that the conversation has. Case and accents do not make a new label.")
    remove = _label_list("Taken off.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["labels"] and not attrs["remove"]:
            raise serializers.ValidationError(
                {"labels": "Name a label to add, or one under `remove`."}, code="required"
            )
        return attrs


class LabelsView(_ActionView):
    @extend_schema(
        operation_id="label",
        summary="Add or remove labels",
        tags=_TAGS,
        request=LabelsSerializer,
        responses=ConversationSerializer,
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        conversation = find_conversation(inbox, id)
        serializer = LabelsSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        with write_transaction():
            for name in serializer.validated_data["remove"]:
                remove_label(conversation, name)
            for name in serializer.validated_data["labels"]:
                add_label(conversation, name, source=ConversationLabel.Source.API)
        return Response(ConversationSerializer(conversation).data)


class EventSerializer(serializers.Serializer):
    id = serializers.CharField(default="", max_length=200, help_text="Give one, and a repeat of the event is ignored.")
    text = serializers.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS, help_text="What happened, in words.")
    # The base class has a `data` property, which its metaclass keeps apart from declared fields.
    data = serializers.JSONField(default=None, allow_null=True, help_text="Facts that the agent may quote.")  # type: ignore[assignment]


class EventsView(_ActionView):
    @extend_schema(
        operation_id="post_event",
        summary="Report a business event",
        tags=_TAGS,
        request=EventSerializer,
        responses={202: ReceiptSerializer, 200: ReceiptSerializer},
    )
    def post(self, request: Request, inbox: str, id: str) -> Response:
        """Starts a turn, in which the event counts as evidence. It waits until staff give back or resolve the chat."""
        conversation = find_conversation(inbox, id)
        serializer = EventSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        event = serializer.validated_data
        return receipt_response(
            accept_event(conversation.pk, event["text"], data=event["data"], event_id=event["id"], now=timezone.now())
        )
