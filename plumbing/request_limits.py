"""How large a request's body may be. A route that needs more than the default states its own limit."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from plumbing.api.errors import error_body

_View = TypeVar("_View", bound=Callable[..., Any])


def limit_request_size(max_bytes: int) -> Callable[[_View], _View]:
    """Decorates a view, or what `as_view()` returns. The limit holds in place of `MAX_REQUEST_BYTES`.

    Except for uploaded files, Django still reads no more than `DATA_UPLOAD_MAX_MEMORY_SIZE` into memory.
    """

    def decorate(view: _View) -> _View:
        view.max_request_bytes = max_bytes  # type: ignore[attr-defined]
        return view

    return decorate


def request_limit(request: HttpRequest, default: int | None = None) -> int:
    view = request.resolver_match.func if request.resolver_match else None
    return getattr(view, "max_request_bytes", default or settings.MAX_REQUEST_BYTES)


def is_too_large(request: HttpRequest, default: int | None = None) -> bool:
    """Reads only the header. The web server sets it for a chunked body too."""
    length = request.headers.get("Content-Length", "")
    return length.isdecimal() and int(length) > request_limit(request, default)


class UploadLimitMiddleware(MiddlewareMixin):
    """Django limits a form but not the files in it. This must come before the CSRF check, which reads them."""

    def process_view(self, request: HttpRequest, *args: Any) -> HttpResponse | None:
        default = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if request.content_type != "multipart/form-data" or not is_too_large(request, default):
            return None
        limit = request_limit(request, default)
        if "text/html" in request.headers.get("Accept", ""):
            return render(request, "roteiro/too_large.html", status=413)
        return JsonResponse(error_body("too_large", f"The request is over the limit of {limit} bytes."), status=413)
