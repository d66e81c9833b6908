"""Asks an OpenAI-compatible provider for one completion, within a time limit, working round what it refuses."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from plumbing.http import OutboundError
from scenarios.llm.completion import Completion, Usage, read_completion, read_usage
from scenarios.llm.responses import to_chat_completion, to_responses_request
from scenarios.llm.transport import ProviderRefusal, post_json, retry_once
from scenarios.llm.workarounds import (
    RESPONSES_API,
    Request,
    Workaround,
    apply_workarounds,
    guessed_workarounds,
    workaround_named_in,
)
from scenarios.models import Provider

_ANY_JSON = {"type": "json_object"}

# What each model has asked for by name, for each shape of request, so that only the first pays for finding out.
known_workarounds: dict[str, frozenset[Workaround]] = {}


def complete(
    provider: Provider,
    messages: Sequence[Mapping[str, Any]],
    *,
    seconds: float,
    tools: Sequence[Mapping[str, Any]] = (),
    require_tool: bool = False,
    as_json: bool = False,
    schema: Mapping[str, Any] | None = None,
    max_tokens: int | None = None,
    on_usage: Callable[[Usage], None] | None = None,
) -> Completion:
    """Return a whole answer or tool calls, or raise `OutboundError`. A passing fault gets one more try.

    With `as_json`, a `schema` asks for one shape of answer. A provider may ignore both, so check what comes back.
    """
    if not provider.model:
        advice = _("This provider has no model that writes. Give it one, or choose another provider.")
        raise OutboundError(advice, is_permanent=True)
    request: Request = {"model": provider.model, "messages": list(messages)}
    if tools:
        request["tools"] = list(tools)
    if tools and require_tool:
        request["tool_choice"] = "required"
    if as_json:
        shaped = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        request["response_format"] = shaped if schema else _ANY_JSON
    if max_tokens:
        request["max_tokens"] = max_tokens
    if provider.temperature is not None:
        request["temperature"] = provider.temperature
    request |= provider.request_parameters
    deadline = time.monotonic() + seconds

    def ask() -> dict[str, Any]:
        try:
            return _post_what_is_accepted(provider, request, deadline)
        except ProviderRefusal as refusal:
            if as_json and refusal.status == 500:
                request["response_format"] = _ANY_JSON  # Some servers crash on a schema instead of refusing it.
            raise

    body = retry_once(ask, deadline)
    if on_usage:
        on_usage(read_usage(body))
    return read_completion(body)


def _post_what_is_accepted(provider: Provider, request: Request, deadline: float) -> dict[str, Any]:
    """After a refusal, change what it names. If it names nothing, leave out all that is optional, just this once."""
    shape = ["tools" in request, request.get("response_format", {}).get("type"), provider.extra_parameters]
    key = json.dumps([provider.base_url, provider.model, shape])
    named, guessed = known_workarounds.get(key, frozenset()), set[Workaround]()
    while True:
        sent = apply_workarounds(request, named | guessed)
        try:
            if RESPONSES_API in named:
                body = to_chat_completion(post_json(provider, "/responses", to_responses_request(sent), deadline))
            else:
                body = post_json(provider, "/chat/completions", sent, deadline)
        except ProviderRefusal as refusal:
            if refusal.is_too_long:
                raise
            if workaround := workaround_named_in(refusal, sent, named):
                named |= {workaround}
            elif guessed or not refusal.blames_the_request or not (guessed := guessed_workarounds(sent)):
                raise
        else:
            known_workarounds[key] = named
            return body
