"""The memory in a stored prompt: a webhook's `speakers`, or one line of JSON for each speaker in a model's text."""

import json
import re
from collections.abc import Callable
from typing import Any

Described = dict[str, Any]  # As `describe_memory` gives it.
Change = Callable[[Described], Described | None]

_LINE = re.compile(r'^\{"name": .*\}$\n?', re.MULTILINE)
# `agents.text_prompt` makes one text, in which a line like this wraps all that members said between two replies.
_WRAPPER = re.compile(r'^\{"from": "customer", "text": ".*\}$\n?', re.MULTILINE)
_LISTS = ("former_names", "topics", "statements")


def memories_in(prompt: Any) -> list[Described]:
    found: list[Described] = []
    with_memories(prompt, found.append)
    return found


def with_memories(prompt: Any, change: Change) -> Any:
    """The prompt with each speaker's memory changed, or left out where `change` gives nothing."""
    if isinstance(prompt, str):
        return _in_text(prompt, change)
    if isinstance(prompt, list):
        return [with_memories(value, change) for value in prompt]
    if not isinstance(prompt, dict) or prompt.get("role") == "assistant":  # It may be talked into writing anything.
        return prompt
    if "speakers" in prompt:
        return prompt | {"speakers": list(filter(None, map(change, prompt["speakers"])))}
    return {key: with_memories(value, change) for key, value in prompt.items()}


def _in_text(text: str, change: Change) -> str:
    def changed(line: Described) -> Described | None:
        is_a_memory = isinstance(line["name"], str) and all(isinstance(line.get(key), list) for key in _LISTS)
        return change(line) if is_a_memory else line

    if "\n\n" not in text:  # Members' lines alone, where one who is called "customer" could pass for a wrapper.
        return _rewritten(_LINE, text, changed)
    return _rewritten(_WRAPPER, text, lambda side: side | {"text": _rewritten(_LINE, side["text"], changed)})


def _rewritten(lines: re.Pattern[str], text: str, change: Change) -> str:
    def rewrite(line: re.Match[str]) -> str:
        try:
            before = json.loads(line[0])
        except (ValueError, RecursionError):
            return line[0]
        if (after := change(before)) == before:
            return line[0]
        return json.dumps(after, ensure_ascii=False) + "\n" if after else ""

    return lines.sub(rewrite, text)
