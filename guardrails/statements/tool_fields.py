"""Tool results as flat fields, including the booleans that passages leave out."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from guardrails.case import ToolResult
from guardrails.context import GuardContext
from guardrails.evidence.tool_results import DEEPEST, decode_json
from guardrails.languages import all_languages, words_of_all_languages
from guardrails.statements.clauses import words_of_name
from guardrails.statements.lexicon import Lexicon, plain
from guardrails.verdict import Origin


class Field(NamedTuple):
    key: str
    outer_key: str
    value: Any


def trusted_calls(context: GuardContext) -> Iterator[tuple[Origin, ToolResult]]:
    """The calls that succeeded, newest first, and then the events' data in the same shape."""
    for call in context.evidence.calls:
        if not call.echoes_input and _succeeded(call.result):
            yield "tool", call
    if not context.rules.strict:
        for message in reversed(context.case.history):
            if message.role == "event" and _succeeded(message.data):
                yield "event", ToolResult("", {}, message.data, changes_something=False, id=message.id)


def fields_of(value: Any, key: str = "", outer_key: str = "", depth: int = 0) -> Iterator[Field]:
    value = decode_json(value)
    if isinstance(value, dict):
        if depth < DEEPEST and not value.get("error"):
            for name, item in value.items():
                yield from fields_of(item, str(name), key, depth + 1)
    elif isinstance(value, list | tuple):
        for item in value if depth < DEEPEST else ():
            yield from fields_of(item, key, outer_key, depth + 1)
    elif value is not None and value != "":
        yield Field(key, outer_key, value)


def parse_flag(value: Any) -> bool | None:
    """A value as a boolean, or None. Many tools write their flags as words: "False", "sim"."""
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and len(value) < 12:
        word = plain(value.strip(" ."))
        if word in words_of_all_languages("flags.true_words"):
            return True
        if word in words_of_all_languages("flags.false_words"):
            return False
    return None


def _succeeded(result: Any) -> bool:
    """Whether a call did its work. Stricter than for values: a declined payment's amount may still be quoted."""
    result = decode_json(result)
    if result is False or next(fields_of(result), None) is None:
        return False
    if isinstance(result, str):
        return not _tells_of_failure(result)
    return not isinstance(result, Mapping) or not any(_is_failure(str(key), value) for key, value in result.items())


def _is_failure(key: str, value: Any) -> bool:
    name = plain(key.lower())
    if name in words_of_all_languages("fields.error"):
        return bool(value) and parse_flag(value) is not False
    if name in words_of_all_languages("fields.success"):
        return parse_flag(value) is False or value == 0
    if words_of_all_languages("flags.outcome_keys").isdisjoint(map(plain, words_of_name(key))):
        return False
    return _tells_of_failure(value) if isinstance(value, str) else type(value) is int and 400 <= value < 600


def _tells_of_failure(text: str) -> bool:
    return "failed" in _failures().tags_in(words_of_name(text[:100])[:8])


@cache
def _failures() -> Lexicon:
    return Lexicon(language.entries["flags.outcomes"] for language in all_languages().values())
