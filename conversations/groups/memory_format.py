"""Writes a group's memory for an agent's prompt, and finds it again in a stored prompt.

There it is a webhook's `speakers`, or one line of JSON for each speaker in a model's text. Names are the speakers'
labels, so no phone number is in it.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from django.utils.text import Truncator

from conversations.groups.memory_search import LONGEST_QUOTE, Memory
from conversations.models import Inbox, Statement

MemoryData = dict[str, Any]  # As `describe_memory` gives it.
Change = Callable[[MemoryData], MemoryData | None]

_LINE = re.compile(r'^\{"name": .*\}$\n?', re.MULTILINE)
# `agents.text_prompt` makes one text, in which a line like this wraps all that members said between two replies.
_WRAPPER = re.compile(r'^\{"from": "customer", "text": ".*\}$\n?', re.MULTILINE)
_LISTS = ("former_names", "topics", "statements")


def describe_memory(memory: Memory, inbox: Inbox) -> MemoryData:
    return {
        "name": memory.speaker.label,
        "former_names": memory.speaker.former_labels,
        "topics": memory.topics,
        "statements": [describe_statement(statement, inbox) for statement in memory.statements],
    }


def describe_statement(statement: Statement, inbox: Inbox) -> dict[str, Any]:
    return {
        "at": f"{statement.message.created_at.astimezone(inbox.zone):%Y-%m-%d %H:%M}",
        "stance": statement.stance,
        "answers": statement.answers.speaker.label if statement.answers else None,
        "text": truncate_quote(statement.message.text),
    }


def truncate_quote(text: str) -> str:
    return Truncator(text).chars(LONGEST_QUOTE, truncate="…")  # The same in every language, so erasure finds it.


def find_stored_memories(prompt: Any) -> list[MemoryData]:
    found: list[MemoryData] = []
    rewrite_stored_memories(prompt, found.append)
    return found


def rewrite_stored_memories(prompt: Any, change: Change) -> Any:
    """The prompt with each speaker's memory changed, or left out where `change` gives nothing."""
    if isinstance(prompt, str):
        return _rewrite_text(prompt, change)
    if isinstance(prompt, list):
        return [rewrite_stored_memories(value, change) for value in prompt]
    if not isinstance(prompt, dict) or prompt.get("role") == "assistant":  # It may be talked into writing anything.
        return prompt
    if "speakers" in prompt:
        return prompt | {"speakers": list(filter(None, map(change, prompt["speakers"])))}
    return {key: rewrite_stored_memories(value, change) for key, value in prompt.items()}


def _rewrite_text(text: str, change: Change) -> str:
    def changed(line: MemoryData) -> MemoryData | None:
        is_a_memory = isinstance(line["name"], str) and all(isinstance(line.get(key), list) for key in _LISTS)
        return change(line) if is_a_memory else line

    if "\n\n" not in text:  # Members' lines alone, where one who is called "customer" could pass for a wrapper.
        return _rewrite_lines(_LINE, text, changed)
    return _rewrite_lines(_WRAPPER, text, lambda side: side | {"text": _rewrite_lines(_LINE, side["text"], changed)})


def _rewrite_lines(lines: re.Pattern[str], text: str, change: Change) -> str:
    def rewrite(line: re.Match[str]) -> str:
        try:
            before = json.loads(line[0])
        except (ValueError, RecursionError):
            return line[0]
        if (after := change(before)) == before:
            return line[0]
        return json.dumps(after, ensure_ascii=False) + "\n" if after else ""

    return lines.sub(rewrite, text)
