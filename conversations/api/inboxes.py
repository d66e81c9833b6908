"""The endpoints of an inbox itself: its mode, and where it would route a text."""

from django.conf import settings
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.engine.routing import route_in_inbox
from conversations.models import Inbox
from conversations.modes import switch_mode
from plumbing.scopes import Scope
from scenarios.routing.choices import RouteReason


class ModeSerializer(serializers.Serializer):
    mode = serializers.ChoiceField(Inbox.Mode.values)
    changed_at = serializers.DateTimeField(source="mode_changed_at", read_only=True, allow_null=True)
    changed_by = serializers.CharField(
        source="mode_changed_by", read_only=True, help_text="A person, a key or a command. Empty if never switched."
    )


class ModeView(APIView):
    scope = Scope.CONVERSATIONS_WRITE
    scope_to_read = Scope.CONVERSATIONS_READ

    @extend_schema(operation_id="get_mode", summary="Read an inbox's mode", tags=["inboxes"], responses=ModeSerializer)
    def get(self, request: Request, inbox: str) -> Response:
        return Response(ModeSerializer(find_inbox(inbox)).data)

    @extend_schema(
        operation_id="set_mode",
        summary="Put the bot live, on drafts only, or on pause",
        tags=["inboxes"],
        request=ModeSerializer,
        responses=ModeSerializer,
    )
    def post(self, request: Request, inbox: str) -> Response:
        """It holds for every reply that has not left yet. Conversations that wait for a person stay as they are."""
        target = find_inbox(inbox)
        wanted = ModeSerializer(data=request.data)
        wanted.is_valid(raise_exception=True)
        switch_mode(target, Inbox.Mode(wanted.validated_data["mode"]), now=timezone.now(), by=f"API ({request.auth})")
        return Response(ModeSerializer(target).data)


class RouteQuerySerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True, max_length=settings.MAX_MESSAGE_CHARACTERS)


class RouteSerializer(serializers.Serializer):
    scenario = serializers.CharField(allow_null=True, help_text="Null when nothing matches and the default is off.")
    reason = serializers.ChoiceField([RouteReason.KEYWORD.value, RouteReason.EXAMPLE.value, RouteReason.DEFAULT.value])
    matched = serializers.ListField(
        child=serializers.CharField(), help_text="The keywords found, or the nearest example."
    )


class RouteView(APIView):
    scope = Scope.SCENARIOS_READ

    @extend_schema(
        operation_id="route",
        summary="Route a text",
        tags=["scenarios"],
        request=RouteQuerySerializer,
        responses=RouteSerializer,
    )
    def post(self, request: Request, inbox: str) -> Response:
        """The scenario that would answer this as a conversation's first message. Nothing is stored."""
        target = find_inbox(inbox)
        query = RouteQuerySerializer(data=request.data)
        query.is_valid(raise_exception=True)
        if route := route_in_inbox(target, query.validated_data["text"]):
            return Response({"scenario": route.slug, "reason": route.reason, "matched": route.matched})
        return Response({"scenario": None, "reason": RouteReason.DEFAULT, "matched": []})
