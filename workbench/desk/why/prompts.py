"""A prompt as sent, in parts that can be read: a model's messages, or the dispatch to a webhook agent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from conversations.agents.prompt import split_context
from conversations.engine.tokens import issue_token
from conversations.models import Attempt, Message
from plumbing.json_input import BadJSON, read_json

_HIDDEN = "•••"
_ROLES = {"user": Message.Role.CUSTOMER, "assistant": Message.Role.AGENT}


@dataclass(frozen=True)
class PromptPart:
    title: str
    blocks: list[Any]  # Texts, and data to be shown as names and values.


def prompt_parts(attempt: Attempt, *, is_for_administrator: bool) -> list[PromptPart]:
    """The prompt in parts. Unknown fields may hold an address, so only administrators get those."""
    if not attempt.prompt:
        return []
    prompt = _hide_secrets(_secrets(attempt, is_for_administrator), attempt.prompt)
    rest = dict(prompt) if isinstance(prompt, dict) else {"": prompt}
    parts = list(_dispatch(rest) if "instructions" in rest else _chat(rest))
    if tools := _dicts(rest.pop("tools", None)):
        parts.append(PromptPart(_("Tools that it could use"), [_tool(tool.get("function", tool)) for tool in tools]))
    if rest and is_for_administrator:
        parts.append(PromptPart(_("Technical details, for administrators"), [rest]))
    return parts


def _chat(rest: dict[str, Any]) -> Iterator[PromptPart]:
    for message in _dicts(rest.pop("messages", None)):
        content = message.get("content")
        context, said = split_context(content) if isinstance(content, str) else ("", content)
        if context:
            yield PromptPart(_("What it was told for this message"), _blocks(context))
        yield PromptPart(_speaker(message.get("role")), _blocks(said))


def _dispatch(rest: dict[str, Any]) -> Iterator[PromptPart]:
    yield PromptPart(_("Instructions"), _blocks(rest.pop("instructions")))
    for line in _dicts(rest.pop("history", None)):
        yield _message_part(_("Earlier: %(speaker)s") % {"speaker": _speaker(line.get("role"))}, line)
    if speakers := rest.pop("speakers", None):
        yield PromptPart(_("What it remembered of the speakers"), [speakers])
    text, lines = rest.pop("text", ""), _dicts(rest.pop("messages", None))
    for line in lines or ([{"text": text}] if text else []):
        yield _message_part(str(Message.Role.CUSTOMER.label), line)
    for event in _dicts(rest.pop("events", None)):
        yield PromptPart(
            str(Message.Role.EVENT.label), [block for block in (event.get("text"), event.get("data")) if block]
        )
    if results := rest.pop("tool_results", None):
        yield PromptPart(_("What it had already looked up or done"), [results])
    if correction := rest.pop("correction", None):
        yield PromptPart(_("Why its last reply was held"), _blocks(correction))


def _message_part(speaker: str, line: dict[str, Any]) -> PromptPart:
    name = (line.get("sender") or {}).get("name")
    blocks = [line["text"]] if line.get("text") else []
    if quoted := (line.get("reply_to") or {}).get("text"):
        blocks.insert(0, {_("In reply to"): quoted})
    for attachment in _dicts(line.get("attachments")):
        blocks.append({_("Attachment"): {key: value for key, value in attachment.items() if key != "url"}})
    return PromptPart(f"{speaker} · {name}" if name else speaker, blocks)


def _speaker(role: Any) -> str:
    if role == "system":
        return _("Instructions")
    return str(dict(Message.Role.choices).get(_ROLES.get(role, role), role))


def _tool(tool: dict[str, Any]) -> dict[str, Any]:
    fields = (tool.get("parameters") or {}).get("properties", {})
    described = {name: field.get("description") if isinstance(field, dict) else None for name, field in fields.items()}
    return {tool.get("name", ""): [part for part in (tool.get("description"), described) if part]}


def _blocks(content: Any) -> list[Any]:
    """The content as texts and data. Results and events are JSON in a prompt, each on a line of its own."""
    if not isinstance(content, str):
        return [content]
    blocks = []
    for piece in re.split(r"^(\{.*\})$", content, flags=re.MULTILINE):
        try:
            blocks.append(read_json(piece.encode()) if piece.startswith("{") else piece.strip("\n"))
        except BadJSON:
            blocks.append(piece.strip("\n"))
    return [block for block in blocks if block]


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _secrets(attempt: Attempt, is_for_administrator: bool) -> re.Pattern[str]:
    """A pattern for the token and the callback address, which may be in the middle of a text."""
    token = re.escape(issue_token(attempt))
    return re.compile(token if is_for_administrator else rf"{token}|https?://\S{{1,300}}?/{attempt.uid}\S*")


def _hide_secrets(secrets: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _hide_secrets(secrets, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_hide_secrets(secrets, item) for item in value]
    return secrets.sub(_HIDDEN, value) if isinstance(value, str) else value
