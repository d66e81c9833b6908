"""Scenarios for programs. As in the admin, writing changes the draft and only publishing changes what is live."""

from typing import Any

from django.db.models import ProtectedError
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.pagination import CursorPagination

from guardrails.models import Policy
from plumbing.api.errors import Conflict
from plumbing.database import write_transaction
from plumbing.scopes import Scope
from scenarios.editing import locked, save_draft
from scenarios.history import Via
from scenarios.models import CONTENT_FIELDS, Scenario
from scenarios.models.scenario import check_new_tools
from scenarios.under_test import refuse_if_under_test
from workbench.api.refusals import refusals_as_conflicts


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False)


class ScenarioSerializer(serializers.ModelSerializer):
    keywords = _texts()
    exclusions = _texts()
    examples = _texts()
    tools = _texts()
    only_when_asked = serializers.DictField(
        child=serializers.BooleanField(),
        required=False,
        help_text="By tool, whether it runs only when the customer asks. Unless named here, only `web_search` does.",
    )
    policy = serializers.SlugRelatedField("slug", queryset=Policy.objects.all(), required=False, allow_null=True)
    version = serializers.IntegerField(
        source="live_version.number", read_only=True, allow_null=True, help_text="The live version, if there is one."
    )
    has_unpublished_changes = serializers.BooleanField(read_only=True)

    class Meta:
        model = Scenario
        fields = ["slug", *CONTENT_FIELDS, "enabled", "version", "has_unpublished_changes"]

    def create(self, validated_data: dict[str, Any]) -> Scenario:
        return self._save(Scenario(), validated_data)

    def update(self, instance: Scenario, validated_data: dict[str, Any]) -> Scenario:
        with refusals_as_conflicts(), write_transaction():
            return self._save(locked(instance.pk), validated_data)

    def _save(self, scenario: Scenario, fields: dict[str, Any]) -> Scenario:
        earlier_tools = scenario.tools
        for name, value in fields.items():
            setattr(scenario, name, value)
        scenario.full_clean(exclude=["live_version"])
        scenario.check_variables()
        check_new_tools(scenario.tools, earlier=earlier_tools, inboxes=scenario.inboxes_using())
        save_draft(scenario, now=timezone.now(), via=Via.API)
        return scenario


class ScenarioPagination(CursorPagination):
    page_size = 100
    ordering = "slug"


@extend_schema(tags=["scenarios"])
@extend_schema_view(
    list=extend_schema(summary="List scenarios"),
    retrieve=extend_schema(summary="Read a draft"),
    create=extend_schema(summary="Create a draft"),
    update=extend_schema(summary="Replace a draft"),
    partial_update=extend_schema(summary="Edit a draft"),
    destroy=extend_schema(summary="Delete a scenario that never ran"),
)
class ScenarioViewSet(viewsets.ModelViewSet):
    """Writing changes the draft, except for `enabled`, which takes effect at once.

    Disabling or deleting a scenario in an experiment gets 409 `under_test`.
    """

    scope = Scope.SCENARIOS_WRITE
    scope_to_read = Scope.SCENARIOS_READ
    queryset = Scenario.objects.select_related("policy", "live_version__policy")
    serializer_class = ScenarioSerializer
    pagination_class = ScenarioPagination
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def perform_destroy(self, instance: Scenario) -> None:
        with refusals_as_conflicts():
            refuse_if_under_test(instance)
        try:
            instance.delete()
        except ProtectedError:
            raise Conflict(
                "This scenario is an inbox's default, has answered customers or was tested. Disable it instead."
            ) from None
