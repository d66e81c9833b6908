"""Changes that make a provider take a request which it has refused, chosen by the words of its refusal.

Going by the refusal and never by the model's name means that next month's model needs no release.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from scenarios.llm.transport import ProviderRefusal

Request = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Workaround:
    named_by: str  # A pattern for the refusal's body.
    apply: Callable[[Request], Request]
    is_worth_a_guess: bool = False  # After a 400 that names nothing.


def _without(field: str) -> Workaround:
    return Workaround(field, lambda request: _less(request, field), is_worth_a_guess=True)


def _less(request: Request, field: str) -> Request:
    return {name: value for name, value in request.items() if name != field}


def _rename_max_tokens(request: Request) -> Request:
    if "max_tokens" not in request:
        return request
    return {"max_completion_tokens": request["max_tokens"]} | _less(request, "max_tokens")


def _switch_reasoning_off(request: Request) -> Request:
    """An effort that the administrator chose stays, which leads on to the Responses API."""
    return {"reasoning_effort": "none"} | request if "tools" in request else request


def _add_reasoning_content(request: Request) -> Request:
    """DeepSeek wants some with every earlier reply, staff's included, and refuses an empty one."""
    blank = {"reasoning_content": " "}
    return request | {"messages": [blank | one if one["role"] == "assistant" else one for one in request["messages"]]}


def _open_schemas(request: Request) -> Request:
    """The gateway still checks arguments against the full schema."""

    def opened(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: opened(item) for key, item in value.items() if key != "additionalProperties"}
        return [opened(item) for item in value] if isinstance(value, list) else value

    return request | {"tools": opened(request["tools"])} if "tools" in request else request


NO_REASONING = Workaround("reasoning_effort", _switch_reasoning_off)
RESPONSES_API = Workaround("/responses|responses api|reasoning_effort", lambda request: request)
# A refusal may name several, as in "use max_completion_tokens instead of max_tokens", so the first that is new wins.
_WORKAROUNDS = (
    Workaround("max_completion_tokens", _rename_max_tokens),
    Workaround("reasoning_content", _add_reasoning_content),
    *map(_without, ("response_format", "temperature", "tool_choice", "max_tokens")),
    Workaround("additionalProperties", _open_schemas, is_worth_a_guess=True),
    NO_REASONING,
)


def apply_workarounds(request: Request, chosen: Collection[Workaround]) -> Request:
    for workaround in _WORKAROUNDS:
        if workaround in chosen and not (workaround is NO_REASONING and RESPONSES_API in chosen):
            request = workaround.apply(request)
    return request


def workaround_named_in(refusal: ProviderRefusal, sent: Request, tried: Collection[Workaround]) -> Workaround | None:
    def is_named(workaround: Workaround) -> bool:
        return workaround not in tried and bool(re.search(workaround.named_by, refusal.body, re.IGNORECASE))

    for workaround in _WORKAROUNDS if refusal.blames_the_request else ():
        if is_named(workaround) and workaround.apply(sent) != sent:
            return workaround
    # For a model that has no chat completions at all, OpenAI answers 404.
    return RESPONSES_API if (refusal.blames_the_request or refusal.status == 404) and is_named(RESPONSES_API) else None


def guessed_workarounds(sent: Request) -> set[Workaround]:
    return {one for one in _WORKAROUNDS if one.is_worth_a_guess and one.apply(sent) != sent}
