"""The endpoints at which an outside agent calls tools and sends its reply."""

from typing import cast
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.agents.reply_format import ReplySerializer
from conversations.api.auth import AttemptToken
from conversations.api.schema import ErrorDetailSerializer
from conversations.engine.replies import ReplyOutcome, submit_reply
from conversations.engine.tokens import issue_token
from conversations.models import Attempt
from conversations.tools.gateway import NOT_ALLOWED, call_tool


class OutcomeSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField([outcome.value for outcome in ReplyOutcome])


class ArgumentsSerializer(serializers.Serializer):
    arguments = serializers.JSONField(default=dict, help_text="An object that fits the tool's `parameters`.")


class ToolOutcomeSerializer(serializers.Serializer):
    ok = serializers.BooleanField()
    result = serializers.JSONField(required=False)
    error = ErrorDetailSerializer(required=False)


class ReplyView(APIView):
    authentication_classes = [AttemptToken]

    @extend_schema(
        operation_id="reply",
        summary="Answer a turn",
        tags=["agents"],
        request=ReplySerializer,
        responses=OutcomeSerializer,
    )
    def post(self, request: Request, attempt: UUID) -> Response:
        """This is a dispatch's `reply_url`. After `retry`, a new dispatch brings the correction."""
        serializer = ReplySerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        outcome = submit_reply(cast(Attempt, request.auth), serializer.to_reply(), now=timezone.now())
        return Response({"outcome": outcome})


class ToolView(APIView):
    authentication_classes = [AttemptToken]

    @extend_schema(
        operation_id="call_tool",
        summary="Call a tool",
        tags=["agents"],
        request=ArgumentsSerializer,
        responses={200: ToolOutcomeSerializer, 403: ToolOutcomeSerializer},
    )
    def post(self, request: Request, attempt: UUID, name: str) -> Response:
        """This is a dispatch's `tools_url` and a tool's name. A tool outside the scenario gets 403."""
        serializer = ArgumentsSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        token = issue_token(cast(Attempt, request.auth))
        outcome = call_tool(token, name, serializer.validated_data["arguments"], now=timezone.now())
        return Response(outcome.as_json(), status=403 if outcome.error_code == NOT_ALLOWED else 200)
