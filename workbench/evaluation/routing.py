"""Scenarios and messages as `roteiro evaluate routing` takes them, and where the live router sends each message."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.conf import settings
from rest_framework import serializers

from scenarios.llm.embeddings import embed
from scenarios.models import Provider
from scenarios.routing.choices import Candidate, example_texts
from scenarios.routing.keywords import clean_keywords
from scenarios.routing.router import Router

if TYPE_CHECKING:
    from scenarios.llm.embeddings import Vector

_SECONDS = 30
_SECONDS_A_TEXT = 1


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), default=list)


class RoutingScenarioSerializer(serializers.Serializer):
    name = serializers.CharField(trim_whitespace=False)
    keywords = _texts()
    exclusions = _texts()
    examples = _texts()
    priority = serializers.IntegerField(default=0)


class RoutingCaseSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, max_length=settings.MAX_MESSAGE_CHARACTERS)
    expect = serializers.CharField(required=False, allow_null=True, trim_whitespace=False)


class RoutingFileSerializer(serializers.Serializer):
    language = serializers.CharField(default="en", max_length=20)
    scenarios = RoutingScenarioSerializer(many=True)
    cases = RoutingCaseSerializer(many=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        names = Counter(scenario["name"] for scenario in attrs["scenarios"])
        if repeated := [name for name, uses in names.items() if uses > 1]:
            raise serializers.ValidationError({"scenarios": f"More than one is called {repeated[0]}."})
        for number, case in enumerate(attrs["cases"], start=1):
            if case.get("expect") not in (None, *names):
                problem = f"Case {number} expects {case['expect']}, which is not one of the scenarios."
                raise serializers.ValidationError({"cases": problem})
        return attrs

    def to_router(self, vectors: "Mapping[str, Vector]") -> Router:
        return Router(self._candidates(), self.validated_data["language"], vectors=vectors)

    def embed_with(self, provider: Provider) -> "dict[str, Vector]":
        """The vector of every example and message. Raises `OutboundError`."""
        messages = (case["text"] for case in self.validated_data["cases"] if case["text"].strip())
        texts = list(dict.fromkeys([*example_texts(self._candidates()), *messages]))
        return dict(zip(texts, embed(provider, texts, seconds=_SECONDS + _SECONDS_A_TEXT * len(texts)), strict=True))

    def _candidates(self) -> list[Candidate]:
        return [
            Candidate(
                scenario["name"],
                keywords=clean_keywords(scenario["keywords"]),
                exclusions=clean_keywords(scenario["exclusions"]),
                examples=[example for example in scenario["examples"] if example],
                priority=scenario["priority"],
                name=scenario["name"],
            )
            for scenario in self.validated_data["scenarios"]
        ]


def check_route(router: Router, text: str, vector: "Vector | None") -> dict[str, Any]:
    """Where a conversation's first message would go. The scenario is None where the default would answer."""
    choice = router.choose(text, vector=vector)
    return {"scenario": choice.key, "reason": choice.reason.value, "matched": list(choice.matched)}
