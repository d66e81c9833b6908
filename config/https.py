"""Middleware that keeps the public address on HTTPS. Roteiro speaks HTTP: only a proxy knows what a client used."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect

View = Callable[[HttpRequest], HttpResponse]


def enforce_https(get_response: View) -> View:
    """A request for any other host, such as an agent's on loopback, is left as it is."""
    public = urlsplit(settings.PUBLIC_URL)
    if public.scheme != "https":
        raise MiddlewareNotUsed
    public_host = public.netloc.lower().removesuffix(":443")

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.headers.get("Host", "").lower().removesuffix(":443") == public_host and not request.is_secure():
            if not (settings.SECURE_PROXY_SSL_HEADER and "X-Forwarded-Proto" in request.headers):
                request.META["wsgi.url_scheme"] = "https"  # No proxy says otherwise, and a redirect could loop.
            elif request.path != "/healthz":
                target = f"https://{public_host}{request.get_full_path()}"
                return HttpResponsePermanentRedirect(target, preserve_request=True)
        return get_response(request)

    return middleware
