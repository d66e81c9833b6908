"""Reads a provider's answer, trusting nothing about its shape."""

import re
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from plumbing.http import OutboundError
from plumbing.json_input import BadJSON, read_json

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_MOST_TOKENS = 10_000_000


class UnusableAnswer(OutboundError):
    def __init__(self, message: str) -> None:
        super().__init__(message, is_permanent=True)


class CutShort(UnusableAnswer):
    """No customer may get `beginning`, but the whole items of a list in it are still good."""

    def __init__(self, cause: str, beginning: str) -> None:
        super().__init__(_("The model's answer was cut short (%(cause)s).") % {"cause": cause})
        self.beginning = beginning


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


def read_body(raw: bytes) -> dict[str, Any]:
    try:
        body = read_json(raw)
    except BadJSON:
        body = None
    if not isinstance(body, dict):
        raise UnusableAnswer(_("The answer is not a chat completion. Check the base URL: it usually ends in /v1."))
    return body


def read_usage(body: dict[str, Any]) -> tuple[int, int]:
    usage = _object(body.get("usage"))
    return _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))


def read_completion(body: dict[str, Any]) -> Completion:
    choices = body.get("choices")
    choice = _object(choices[0] if isinstance(choices, list) and choices else None)
    message = {**_object(choice.get("message")), "role": "assistant"}
    if choice.get("finish_reason") in ("length", "content_filter", "error"):
        raise CutShort(choice["finish_reason"], _text_of(message.get("content")))
    if isinstance(listed := message.get("tool_calls"), list) and listed:
        calls = [_with_id(_object(call), number) for number, call in enumerate(listed)]
        return Completion({**message, "tool_calls": calls}, calls=tuple(map(_read_call, calls)))
    if not (text := strip_reasoning(_text_of(message.get("content")))):
        raise UnusableAnswer(_("The model's answer was empty."))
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
        return "".join(_text_of(part.get("text")) for part in map(_object, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _with_id(call: dict[str, Any], number: int) -> dict[str, Any]:
    return {**call, "id": str(call.get("id") or f"call_{number}"), "function": _object(call.get("function"))}


def _read_call(call: dict[str, Any]) -> RequestedCall:
    arguments = call["function"].get("arguments") or {}
    if isinstance(arguments, str):
        try:
            arguments = _read_fenced_json(arguments)
        except BadJSON:
            arguments = arguments.strip()
    return RequestedCall(call["id"], str(call["function"].get("name") or ""), arguments)


def _read_fenced_json(text: str) -> Any:
    try:
        return read_json(text)
    except BadJSON:
        if fenced := _FENCE.search(text):
            return read_json(fenced[1])
        raise


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value <= _MOST_TOKENS else 0
