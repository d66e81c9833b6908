"""Where a text would be routed."""

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.auth import find_inbox
from conversations.engine.routing import route_in_inbox
from plumbing.scopes import Scope
from scenarios.routing.choices import RouteReason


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
