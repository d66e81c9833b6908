"""The views for an unknown API route, a bad request and a server error."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt

from plumbing.api.errors import error_body


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    message = "There is no such route. Routes have no trailing slash; /api/v1/docs lists them."
    return JsonResponse(error_body("not_found", message), status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = "Roteiro does not know this host name. Set ROTEIRO_PUBLIC_URL, or add it to ROTEIRO_ALLOWED_HOSTS."
        return JsonResponse(error_body("unknown_host", message), status=400)
    if request.path.startswith("/api/"):
        return JsonResponse(error_body("bad_request", "The request could not be read."), status=400)
    return defaults.bad_request(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body("internal_error", "Roteiro failed; its log says why. Try again."), status=500)
    return defaults.server_error(request)
