"""The /mcp endpoint, which checks a request before the SDK sees it. Django has already checked its Host header."""

import json
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.request import Request

from connectors.mcp.callers import identify_caller
from plumbing.api.errors import TooLarge
from plumbing.api.parser import read_body
from plumbing.json_input import BadJSON, read_json

_PARSE_ERROR, _INVALID_REQUEST = -32700, -32600
_WHAT_TO_SEND = (
    "Send the header `Authorization: Bearer …` with the `token` of a dispatch, or with the MCP key that is set on the "
    "agent's page in Roteiro's admin. An API key does not work here."
)


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    if not _is_from_our_origin(request):
        return _refuse(403, "Pages of other sites may not call this server. Send no Origin header.")
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    caller = identify_caller(bearer.strip()) if scheme.lower() == "bearer" else None
    if caller is None:
        cause = "These credentials are not known." if scheme else "There are no credentials."
        return _refuse(401, f"{cause} {_WHAT_TO_SEND}", headers={"WWW-Authenticate": "Bearer"})
    if request.method != "POST":
        return _refuse(405, "This server keeps no session and no stream. Use POST.", headers={"Allow": "POST"})
    try:
        message = read_json(read_body(Request(request)))
    except TooLarge as error:
        return _refuse(413, str(error))
    except BadJSON as error:
        return _refuse(400, str(error), code=_PARSE_ERROR)

    from connectors.mcp.server import handle_request  # The SDK is slow to import.

    return handle_request(caller, request.headers, json.dumps(message, ensure_ascii=False).encode())


def _is_from_our_origin(request: HttpRequest) -> bool:
    """Not judged by the Host header, which a page that rebinds its name to our address also controls."""
    public = urlsplit(settings.PUBLIC_URL)
    return request.headers.get("Origin", "").lower() in ("", f"{public.scheme}://{public.netloc}".lower())


def _refuse(
    status: int, message: str, *, code: int = _INVALID_REQUEST, headers: dict[str, str] | None = None
) -> JsonResponse:
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
    return JsonResponse(body, status=status, headers=headers)
