"""The REST API for experiments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from conversations.models import Experiment
from plumbing.api.errors import Conflict
from plumbing.scopes import Scope
from scenarios.history import Via
from workbench.experiments import control
from workbench.experiments.serializers import ExperimentDetailSerializer, ExperimentSerializer, SharesSerializer


@contextmanager
def refusals_as_conflicts() -> Iterator[None]:
    """Answer 409 to a well-formed request that an experiment's state forbids."""
    try:
        yield
    except ValidationError as error:
        if (code := getattr(error, "code", None)) in ("under_test", "ended"):
            raise Conflict(" ".join(error.messages), code) from None
        raise


class ExperimentPagination(CursorPagination):
    page_size = 100
    ordering = "-pk"


@extend_schema(tags=["experiments"])
@extend_schema_view(
    list=extend_schema(summary="List experiments, newest first"),
    retrieve=extend_schema(summary="Read an experiment, with its results"),
    create=extend_schema(summary="Create an experiment, and freeze its arms"),
    start=extend_schema(summary="Start or resume the split", request=None),
    pause=extend_schema(summary="Give everyone A for now", request=None),
    switch_to_b=extend_schema(summary="Give everyone B for now", request=None),
    back_to_a=extend_schema(summary="End it, and give everyone A", request=None),
    end=extend_schema(summary="End it, keeping the published version", request=None),
    promote=extend_schema(summary="End it, and publish B", request=None),
    shares=extend_schema(
        summary="Change the shares of new contacts", request=SharesSerializer, responses=ExperimentDetailSerializer
    ),
)
class ExperimentViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Each action takes effect on the next turn. 409 is `ended`, or `under_test` if another one is in the way."""

    scope = Scope.SCENARIOS_WRITE
    scope_to_read = Scope.SCENARIOS_READ
    queryset = Experiment.objects.select_related("inbox", "scenario_a", "scenario_b", "version_a", "version_b")
    pagination_class = ExperimentPagination
    lookup_field = "slug"
    lookup_value_regex = "[-a-zA-Z0-9_]+"

    def get_serializer_class(self) -> type[ExperimentSerializer]:
        return ExperimentSerializer if self.action == "list" else ExperimentDetailSerializer

    def perform_create(self, serializer: BaseSerializer[Any]) -> None:
        with refusals_as_conflicts():
            serializer.save()

    @action(["POST"], detail=True)
    def start(self, request: Request, slug: str) -> Response:
        return self._do(control.start)

    @action(["POST"], detail=True)
    def pause(self, request: Request, slug: str) -> Response:
        return self._do(control.pause)

    @action(["POST"], detail=True, url_path="switch-to-b")
    def switch_to_b(self, request: Request, slug: str) -> Response:
        return self._do(control.switch_to_b)

    @action(["POST"], detail=True, url_path="back-to-a")
    def back_to_a(self, request: Request, slug: str) -> Response:
        return self._do(control.back_to_a)

    @action(["POST"], detail=True)
    def end(self, request: Request, slug: str) -> Response:
        return self._do(control.end)

    @action(["POST"], detail=True)
    def promote(self, request: Request, slug: str) -> Response:
        return self._do(control.promote)

    @action(["POST"], detail=True)
    def shares(self, request: Request, slug: str) -> Response:
        shares = SharesSerializer(data=request.data)
        shares.is_valid(raise_exception=True)
        return self._do(control.change_shares, *shares.validated_data["weights"])

    def _do(self, verb: Callable[..., object], *arguments: int) -> Response:
        experiment = self.get_object()
        with refusals_as_conflicts():
            verb(experiment, *arguments, now=timezone.now(), via=Via.API)
        return Response(self.get_serializer(experiment).data)
