"""The REST API for scenarios. As in the admin, writing changes the draft, and only publishing what is live."""

import threading
import time
from typing import Any, cast

from django.db.models import ProtectedError
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from guardrails.models import Policy
from plumbing.api.errors import Conflict, error_body
from plumbing.database import release_connection, write_transaction
from plumbing.jobs.workers import a_worker_is_alive
from plumbing.models import ApiKey
from plumbing.scopes import Scope, covers
from scenarios.editing import lock_scenario, save_draft
from scenarios.history import Via
from scenarios.models import CONTENT_FIELDS, Scenario
from scenarios.publishing import content_digest
from scenarios.tools.catalogue import check_new_tools
from scenarios.under_test import refuse_if_under_test
from workbench.experiments.api import refusals_as_conflicts
from workbench.models.rehearsal import RehearsalRun
from workbench.publishing.action import LONGEST_NOTE, publish_draft
from workbench.rehearsals.drafts import DraftChanged, ReasonNeeded, rehearse_draft
from workbench.rehearsals.reports import RunReport, RunStatus

_WAIT_SECONDS = 20
_POLL_SECONDS = 0.25
_RETRY_AFTER_SECONDS = 5
_CODES = {RunStatus.RUNNING: "rehearsals_running", RunStatus.FAILED: "rehearsals_failed"}
_WITHHELD: dict[str, Any] = {"exchanges": [], "live": None}  # A private rehearsal holds a real customer's words.

# Customers' messages and agents' callbacks need the web threads, so few requests may wait at once.
_waiting_slots = threading.Semaphore(2)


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
            return self._save(lock_scenario(instance.pk), validated_data)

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


class PublishSerializer(serializers.Serializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_NOTE)
    reason = serializers.CharField(
        default="", allow_blank=True, max_length=LONGEST_NOTE, help_text="Why to publish if the rehearsals do not pass."
    )


class PublishView(APIView):
    scope = Scope.SCENARIOS_WRITE

    @extend_schema(
        summary="Publish a draft", tags=["scenarios"], request=PublishSerializer, responses=ScenarioSerializer
    )
    @refusals_as_conflicts()
    def post(self, request: Request, slug: str) -> Response:
        """Runs the rehearsals of the scenario's inboxes against the draft, then makes it live as a new version.

        An unchanged draft makes no new version. Without a `reason`, the answer is 409 unless they all pass:
        `rehearsals_failed`, `rehearsals_not_run`, or after 20 s `rehearsals_running`, which means ask again.
        A scenario in an experiment gets 409 `under_test`, whatever the reason.
        """
        publication = PublishSerializer(data=request.data)
        publication.is_valid(raise_exception=True)
        scenario = get_object_or_404(Scenario, slug=slug)
        if scenario.has_unpublished_changes:
            refuse_if_under_test(scenario)
            _wait_briefly(rehearse_draft(scenario, now=timezone.now()))
        try:
            publish_draft(
                scenario, digest=content_digest(scenario), now=timezone.now(), via=Via.API, **publication.validated_data
            )
        except DraftChanged:
            raise Conflict("The draft was edited while it was being rehearsed.", "draft_changed") from None
        except ReasonNeeded as refusal:
            may_read = covers(cast(ApiKey, request.auth).scopes, Scope.CONVERSATIONS_READ)
            return _refuse(refusal.report, may_read_customers=may_read)
        scenario.refresh_from_db()
        return Response(ScenarioSerializer(scenario).data)


def _wait_briefly(run: RehearsalRun) -> None:
    if not a_worker_is_alive(now=timezone.now()) or not _waiting_slots.acquire(blocking=False):
        return
    try:
        give_up_at = time.monotonic() + _WAIT_SECONDS
        while RehearsalRun.objects.filter(pk=run.pk, finished_at=None).exists() and time.monotonic() < give_up_at:
            release_connection()
            time.sleep(_POLL_SECONDS)
    finally:
        _waiting_slots.release()


def _refuse(report: RunReport, *, may_read_customers: bool) -> Response:
    failures = [result for result in report.results if result.problems]
    is_running = report.status == RunStatus.RUNNING
    sentences = [
        report.summary,
        *(f"{result.play.rehearsal.slug}: {' '.join(result.problems)}" for result in failures),
        "Ask again shortly." if is_running else "To publish anyway, give a `reason`.",
    ]
    body = error_body(_CODES.get(report.status, "rehearsals_not_run"), " ".join(sentences))
    body["error"]["rehearsals"] = [
        result.as_json() | ({} if may_read_customers or not result.play.rehearsal.is_private else _WITHHELD)
        for result in failures
    ]
    return Response(body, status=409, headers={"Retry-After": str(_RETRY_AFTER_SECONDS)} if is_running else None)
