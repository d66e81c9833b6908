"""The REST API for suggested triggers."""

from typing import cast

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from conversations.api.schema import ErrorDetailSerializer
from conversations.models import Inbox
from plumbing.api.errors import error_body
from plumbing.models import ApiKey
from plumbing.scopes import Scope, covers
from scenarios.models import Scenario
from workbench.models.suggestion import Problem
from workbench.triggers.suggestions import inboxes_to_preview, suggest_triggers, with_samples

_FROM_EXAMPLES = "These are distinctive words from the draft's examples."


class SuggestionQuerySerializer(serializers.Serializer):
    inbox = serializers.SlugRelatedField(
        "slug",
        queryset=Inbox.objects.all(),
        required=False,
        help_text="Gives the language and the provider. By default, the oldest inbox that uses the scenario.",
    )


class LossSerializer(serializers.Serializer):
    scenario = serializers.CharField()
    name = serializers.CharField()
    messages = serializers.IntegerField()


class SuggestionSerializer(serializers.Serializer):
    text = serializers.CharField()
    catches = serializers.IntegerField(help_text="How many of the messages read it would bring to this scenario.")
    samples = serializers.ListField(
        child=serializers.CharField(), help_text="Up to three of them, if the key also has `conversations:read`."
    )
    taken_from = LossSerializer(many=True, help_text="The other scenarios that get some of them now.")
    too_broad = serializers.BooleanField()
    also_in = serializers.ListField(child=serializers.CharField(), help_text="Names of other scenarios that have it.")


class SuggestionsSerializer(serializers.Serializer):
    keywords = SuggestionSerializer(many=True)
    examples = SuggestionSerializer(many=True)
    language = serializers.CharField()
    model = serializers.CharField(allow_null=True, help_text="Null when the keywords come from the draft's examples.")
    notice = serializers.CharField(allow_blank=True, help_text="Says so when they do.")
    messages_read = serializers.IntegerField(help_text="How many recent customer messages were tried.")


class FailedSuggestionsSerializer(SuggestionsSerializer):
    error = ErrorDetailSerializer()


class SuggestTriggersView(APIView):
    scope = Scope.SCENARIOS_WRITE

    @extend_schema(
        operation_id="scenarios_suggest_triggers",
        summary="Suggest keywords and examples",
        tags=["scenarios"],
        request=SuggestionQuerySerializer,
        responses={
            200: SuggestionsSerializer,
            502: OpenApiResponse(FailedSuggestionsSerializer, "The provider failed. The keywords need no model."),
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        """Asks the model provider about the draft and waits for its answer. Nothing is saved."""
        scenario = get_object_or_404(Scenario, slug=slug)
        query = SuggestionQuerySerializer(data=request.data)
        query.is_valid(raise_exception=True)
        inboxes = inboxes_to_preview(scenario, Inbox.objects.all())
        inbox = query.validated_data.get("inbox") or next(iter(inboxes), None)
        found = suggest_triggers(scenario, inbox=inbox, inboxes=inboxes, now=timezone.now())

        problem = found["problem"]
        notice = problem and f"{Problem(problem).label} {_FROM_EXAMPLES}"
        may_read = covers(cast(ApiKey, request.auth).scopes, Scope.CONVERSATIONS_READ)
        readable = Inbox.objects.all() if may_read else Inbox.objects.none()
        shown = with_samples(found, readable) | {"model": found["model"] or None, "notice": notice}
        body = SuggestionsSerializer(shown).data
        if problem in ("", Problem.NO_PROVIDER):
            return Response(body)
        error = error_body(f"provider_{problem}", str(Problem(problem).label))
        return Response({**error, **body}, status.HTTP_502_BAD_GATEWAY)
