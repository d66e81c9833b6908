"""`POST /check`, which judges one reply that belongs to no conversation."""

from contextlib import nullcontext
from typing import cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.key_auth import check_scope
from guardrails.models import Policy
from plumbing.models import ApiKey
from plumbing.scopes import Scope
from plumbing.web_threads import TooManyWaiting, extra_web_thread
from scenarios.models import Provider
from workbench.evaluation.replies import CaseSerializer, CheckAnswerSerializer, check_reply


class CheckSerializer(CaseSerializer):
    policy = serializers.SlugRelatedField(
        "slug",
        queryset=Policy.objects.all(),
        default=None,
        allow_null=True,
        help_text="By default, every guard enforces.",
    )
    provider = serializers.SlugRelatedField(
        "slug",
        queryset=Provider.objects.exclude(model=""),
        default=None,
        allow_null=True,
        help_text="Its model runs the meaning check, examined or not. This needs the scope `scenarios:write`.",
    )


class CheckView(APIView):
    scope = Scope.SCENARIOS_READ

    @extend_schema(
        operation_id="check",
        summary="Check a reply",
        tags=["guardrails"],
        request=CheckSerializer,
        responses=CheckAnswerSerializer,
    )
    def post(self, request: Request) -> Response:
        """Runs the guards that live traffic does, as for a first attempt. Nothing is stored."""
        serializer = CheckSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        policy = serializer.validated_data["policy"] or Policy()
        if provider := serializer.validated_data["provider"]:  # It spends money.
            check_scope(cast(ApiKey, request.auth), Scope.SCENARIOS_WRITE)
        try:
            with extra_web_thread(f"checker:{provider.pk}") if provider else nullcontext():
                return Response(check_reply(serializer.to_case(), policy.rules, provider))
        except TooManyWaiting:
            raise Throttled from None
