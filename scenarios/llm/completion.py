"""Reads a provider's answer, trusting nothing about its shape."""

import re
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from plumbing.http import OutboundError
from plumbing.json_input import BadJSON, read_json

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)  # Greedy, so that two blocks are refused.
_MOST_TOKENS = 10_000_000


class UnusableAnswer(OutboundError):
    def __init__(self, message: str) -> None:
        super().__init__(message, is_permanent=True)


class EmptyAnswer(UnusableAnswer):
    pass


class TruncatedAnswer(UnusableAnswer):
    """No customer may get `beginning`, but the whole items of a list in it are still good."""

    def __init__(self, cause: str, beginning: str) -> None:
        super().__init__(_("The model's answer was cut short (%(cause)s).") % {"cause": cause})
        self.beginning = beginning


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # A part of the input.
    reasoning_tokens: int = 0  # A part of the output.


@dataclass(frozen=True)
class RequestedCall:
    id: str
    name: str
    arguments: Any  # The raw text when it is not JSON, for the gateway to refuse and audit.


@dataclass(frozen=True)
class Completion:
    message: dict[str, Any]  # Whole, since some providers need their own extra fields back.
    text: str = ""
    calls: tuple[RequestedCall, ...] = ()

    def json(self) -> Any:
        try:
            return _read_fenced_json(self.text)
        except BadJSON:
            raise UnusableAnswer(_("The model's answer is not in the format that was asked for.")) from None


def read_usage(body: dict[str, Any]) -> Usage:
    usage = as_object(body.get("usage"))
    read, written = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    unlisted = max(_count(usage.get("total_tokens")) - read - written, 0)  # Gemini counts thinking only in the total.
    cached = as_object(usage.get("prompt_tokens_details")).get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    reasoning = _count(as_object(usage.get("completion_tokens_details")).get("reasoning_tokens"))
    return Usage(read, written + unlisted, min(_count(cached), read), reasoning or unlisted)


def first_choice(body: dict[str, Any]) -> dict[str, Any]:
    return next(iter(as_objects(body.get("choices"))), {})


def read_completion(body: dict[str, Any]) -> Completion:
    choice = first_choice(body)
    message = {**as_object(choice.get("message")), "role": "assistant"}
    content = _text_of(message.get("content"))
    if choice.get("finish_reason") in ("length", "content_filter", "error"):
        raise TruncatedAnswer(choice["finish_reason"], content)
    if listed := as_objects(message.get("tool_calls")):
        calls = [_with_id(call, number) for number, call in enumerate(listed)]
        try:
            beside = strip_reasoning(content)
        except UnusableAnswer:  # A model may call a tool in the middle of its reasoning.
            beside = ""
        return Completion({**message, "tool_calls": calls}, beside, tuple(map(_read_call, calls)))
    if not (text := strip_reasoning(content)):
        raise EmptyAnswer(_("The model's answer was empty."))
    return Completion(message, text)


def strip_reasoning(text: str) -> str:
    kept, position, depth = "", 0, 0
    for tag in _REASONING_TAG.finditer(text):
        if not tag[1]:
            kept += "" if depth else text[position : tag.start()]
            depth += 1
        elif depth:
            depth -= 1
        else:
            kept = ""  # Some chat templates open the tag themselves, so all before the closing one is reasoning.
        position = tag.end()
    if depth:
        raise UnusableAnswer(_("The model's answer ended in the middle of its reasoning."))
    return (kept + text[position:]).strip()


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text_of(part.get("text")) for part in as_objects(content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _with_id(call: dict[str, Any], number: int) -> dict[str, Any]:
    return {**call, "id": str(call.get("id") or f"call_{number}"), "function": as_object(call.get("function"))}


def _read_call(call: dict[str, Any]) -> RequestedCall:
    arguments = call["function"].get("arguments") or {}
    if isinstance(arguments, str):
        try:
            arguments = _read_fenced_json(arguments)
        except BadJSON:
            arguments = arguments.strip()
    return RequestedCall(call["id"], str(call["function"].get("name") or ""), arguments)


def _read_fenced_json(text: str) -> Any:
    """Never repaired: a tool would run with half its arguments, and a cut-off verdict would pass a reply."""
    try:
        return read_json(text)
    except BadJSON:
        if fenced := _FENCE.search(text):
            return read_json(fenced[1])
        raise


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[dict[str, Any]]:
    return list(map(as_object, value)) if isinstance(value, list) else []


def _count(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value <= _MOST_TOKENS else 0
