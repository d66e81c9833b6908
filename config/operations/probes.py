"""The health checks and `/metrics`, for load balancers, uptime monitors and Prometheus."""

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path, resolve
from django.utils import timezone
from django.views.decorators.cache import never_cache
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied

from config.https import View
from config.operations.metrics import CONTENT_TYPE, render_metrics
from conversations.alarms import work_problem
from conversations.api.key_auth import check_installation_key
from plumbing.api.errors import error_body
from plumbing.models import Job
from plumbing.outages import storage_problem
from plumbing.scopes import Scope

_NO_DATABASE = "The database does not answer."


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Whether this process can store a message. A web server taken out for a dead worker would only lose them."""
    try:
        Job.objects.exists()
    except (DatabaseError, InterfaceError):
        return _health_response(_NO_DATABASE)
    return _health_response(storage_problem())


@never_cache
def work_health(request: HttpRequest) -> HttpResponse:
    """Whether customers are also being answered."""
    try:
        return _health_response(work_problem(now=timezone.now()))
    except (DatabaseError, InterfaceError):
        return _health_response(_NO_DATABASE)


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        check_installation_key(request, Scope.METRICS)
    except PermissionDenied as refusal:
        return JsonResponse(error_body(str(refusal.get_codes()), str(refusal)), status=403)
    except AuthenticationFailed:
        message = "Send `Authorization: Bearer KEY`, with a key from `roteiro apikey create NAME --scope metrics`."
        return JsonResponse(error_body("unauthorized", message), status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(render_metrics(now=timezone.now()), content_type=CONTENT_TYPE)


def _health_response(problem: str) -> HttpResponse:
    return JsonResponse(error_body("not_ready", problem), status=503) if problem else JsonResponse({"status": "ok"})


_VIEWS: dict[str, View] = {"/healthz": health, "/healthz/work": work_health, "/metrics": metrics}
urlpatterns = [path(address.removeprefix("/"), view) for address, view in _VIEWS.items()]


def answer_probes(get_response: View) -> View:
    """A probe calls a process by its own address, which later middleware would refuse as an unknown host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in _VIEWS:
            return get_response(request)
        request.resolver_match = resolve(request.path_info)
        return request.resolver_match.func(request)

    return middleware
