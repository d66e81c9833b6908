"""A tool that calls the business's own API."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext

from plumbing import http
from plumbing.diagnostics.advice import advise
from plumbing.json_input import read_json_or_raw
from plumbing.url_secrets import tokens_in
from scenarios.http_calls.headers import Scrubber, parse_headers
from scenarios.models import CustomTool
from scenarios.tools.custom import ToolKind
from scenarios.tools.definitions import Caller, ToolError
from scenarios.tools.http.parameters import Location, Type, schema_of
from scenarios.tools.http.urls import UnsafeValue, build_url

_SENT_ON_AFTER_ACTING = (302, 303)  # How web applications answer a form that they have accepted.
_ABOUT_THE_ARGUMENTS = (400, 404, 409, 410, 422)  # Such as an order that does not exist.


def call(tool: CustomTool, arguments: dict[str, Any], caller: Caller) -> Any:
    values = _values_by_location(tool, arguments, caller)
    try:
        url = build_url(tool.url, placed=values[Location.URL], query=values[Location.QUERY])
    except UnsafeValue as error:
        advice = gettext("A value in the path cannot be only dots, or hold / \\ ? or #.")
        raise ToolError(str(error), advice=advice) from None
    secrets = parse_headers(tool.secret_headers)
    scrub = Scrubber([*secrets.values(), *tokens_in(tool.url)])
    plain = {name.lower(): value for name, value in tool.headers.items()}
    headers = {"accept": "application/json", **plain, **secrets}
    headers["idempotency-key"] = caller.idempotency_key
    if caller.is_trial:
        headers["roteiro-trial"] = "true"
    has_body = tool.method in ("POST", "PUT", "PATCH") or values[Location.BODY]
    try:
        answer = http.request(
            tool.method,
            url,
            body=http.json_body(values[Location.BODY]) if has_body else None,
            headers={name.title(): value for name, value in headers.items()},
            timeout=tool.timeout_seconds,
            secret=scrub,
            max_bytes=settings.MAX_REQUEST_BYTES,
        )
    except http.OutboundError as error:
        may_have_happened = error.may_have_arrived or error.status in _SENT_ON_AFTER_ACTING
        advice = _advice(error, tool)
        is_down = error.status not in _ABOUT_THE_ARGUMENTS
        raise ToolError(
            scrub(str(error)), may_have_happened=may_have_happened, is_down=is_down, advice=advice
        ) from None
    return scrub(_result(answer))


def _values_by_location(tool: CustomTool, arguments: dict[str, Any], caller: Caller) -> dict[str, dict[str, Any]]:
    values: dict[str, dict[str, Any]] = {location: {} for location in Location.values}
    for parameter in tool.http_parameters:
        if parameter.is_automatic:
            value = getattr(caller, parameter.type) or None
            if value is None and parameter.required:
                raise ToolError("It is not known which one customer is asking, so the tool was not run.")
        else:
            value = arguments.get(parameter.name)
        if value is not None:  # To JSON Schema, 2.0 is an integer.
            values[parameter.location][parameter.name] = int(value) if parameter.type == Type.INTEGER else value
    return values


def _result(answer: http.OutboundResponse) -> Any:
    if not (text := answer.body.decode(answer.charset, errors="replace").removeprefix("\ufeff").strip()):
        return {"ok": True}  # An empty result would not count as proof that something was done.
    return read_json_or_raw(text)


def _advice(error: http.OutboundError, tool: CustomTool) -> str:
    if isinstance(error, http.AnswerTooLarge):
        return gettext("The answer is too large to read. Ask the API for less, with a filter or a limit.")
    if error.status in (400, 422):
        return gettext("The API refused the request. Check each parameter's name, type and place.")
    advice = advise(
        error,
        url=tool.url,
        if_refused=gettext("Check the secret headers."),
        if_missing=gettext("Check the method, the path and the values that you typed."),
    ).text
    return "" if advice == str(error) else advice


KIND = ToolKind(parameters=lambda tool: schema_of(tool.http_parameters), call=call)
