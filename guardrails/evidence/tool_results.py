"""Parse a tool result into passages, keeping each field's key and the row that it stands in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

from guardrails.case import ToolResult
from guardrails.evidence.passage import Chunk, Passage, Row
from guardrails.languages import Language, words_of_all_languages
from guardrails.values.fields import classify_field
from guardrails.values.value import Label, key_words
from guardrails.verdict import Origin

DEEPEST = 24
LARGEST_CHUNK = 2000  # Characters. A larger row is opened at once, so that its own rows can wait instead.

_NUMBERS = (int, float, Decimal)
_label = lru_cache(maxsize=2048)(Label)  # The rows of a table share their labels.


def evidence_in_result(call: ToolResult) -> Any:
    """The part of a result that is evidence. None for a call that failed or only repeats what it was given."""
    result = decode_json(call.result)
    if call.echoes_input or _has_failed(result):
        return None
    return _without_echoes(result, call.arguments) if isinstance(result, dict) else result


def split_result(call: ToolResult, language: Language, origin: Origin = "tool") -> list[Chunk]:
    """A result's chunks. Empty for a call that failed, found nothing, or only repeats what it was given."""
    if (result := evidence_in_result(call)) is None:
        return []
    walk = _Walk(call, language, origin, may_defer=True)
    walk.visit(result, Label(outer_keys=(call.tool,)), None, 0)
    return [part if isinstance(part, Chunk) else Chunk(part.content, part.pieces, part.row) for part in walk.parts]


class RowCounts(NamedTuple):
    call: ToolResult
    lengths: set[int]  # Of its lists and keyed tables.
    has_articles: bool  # Four articles about a class are not four places in it.


def count_rows(call: ToolResult) -> RowCounts:
    result = decode_json(call.result)
    if call.echoes_input or _has_failed(result):
        return RowCounts(call, set(), False)
    lengths = {1} if result and isinstance(result, dict) else set()
    keys: set[Any] = set()
    level = [result]
    for _ in range(DEEPEST):
        records = [item for item in level if isinstance(item, dict)]
        lists = [item for item in level if isinstance(item, list | tuple)]
        lengths.update(map(len, lists), map(len, filter(_is_keyed_table, records)))
        keys.update(*records)
        level = [*chain.from_iterable(lists), *chain.from_iterable(record.values() for record in records)]
    return RowCounts(call, lengths, not keys.isdisjoint(words_of_all_languages("fields.article")))


def decode_json(value: Any) -> Any:
    """The value that a string of JSON holds, as many tools answer with one. Anything else is unchanged."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def has_failed(call: ToolResult) -> bool:
    return _has_failed(decode_json(call.result))


def _has_failed(result: Any) -> bool:
    errors = words_of_all_languages("fields.error")
    if isinstance(result, str):
        return result[:20].lower().partition(":")[0].strip() in errors
    if not isinstance(result, dict):
        return False
    fields = {str(key).lower(): value for key, value in result.items()}
    return (
        any(fields.get(key) for key in errors)
        or any(fields.get(key) is False for key in words_of_all_languages("fields.success"))
        or str(fields.get("status")).lower() in errors
    )


def _without_echoes(result: Mapping[Any, Any], arguments: Any) -> dict[Any, Any]:
    """Drop the search that a result quotes, or the agent could prove any price by searching for it."""
    given = list(arguments.values()) if isinstance(arguments, Mapping) else []
    lists = [value for value in result.values() if isinstance(value, list)]
    is_empty = bool(lists) and not any(lists)
    searches = words_of_all_languages("fields.search")

    def is_echo(key: Any, value: Any) -> bool:
        if value == arguments or value in given:
            return is_empty or not key_words(str(key)).isdisjoint(searches)
        texts = (item for item in given if item and isinstance(item, str))
        return is_empty and isinstance(value, str) and any(text in value for text in texts)

    return {key: value for key, value in result.items() if not is_echo(key, value)}


@dataclass(slots=True)
class _Walk:
    call: ToolResult
    language: Language
    origin: Origin
    may_defer: bool = False
    parts: list[Passage | Chunk] = field(default_factory=list)

    def visit(self, value: Any, label: Label, row: Row | None, depth: int) -> None:
        if isinstance(value, str) and isinstance(value := decode_json(value), str):
            self._add(value.strip(), label, row)
        elif isinstance(value, _NUMBERS) and not isinstance(value, bool):
            self._add(_spelled(value), label, row)
        elif depth > DEEPEST:
            return
        elif isinstance(value, dict):
            self._visit_record(value, label, row, depth)
        elif isinstance(value, list | tuple):
            table: list[Row] = []
            for item in value:
                if isinstance(item, dict):
                    self._visit_row(_add_row(table, item, row), label, depth + 1)
                else:
                    self.visit(item, label, row, depth + 1)

    def _add(self, content: str, label: Label, row: Row | None) -> None:
        self.parts.append(Passage(content, self.language, self.origin, self.call.id, label, row, label.key))

    def _visit_row(self, row: Row, label: Label, depth: int) -> None:
        """Defer a row as a chunk: most have nothing to do with a reply, and printing costs a tenth of walking."""
        printed = _printed(row.record) if self.may_defer else ""
        if 0 < len(printed) <= LARGEST_CHUNK:
            make = partial(_open, self.call, self.language, self.origin, row, label, depth)
            self.parts.append(Chunk(printed, make, row, label.key or self.call.tool))
        else:
            self.visit(row.record, label, row, depth)

    def _visit_record(self, record: dict[Any, Any], label: Label, row: Row | None, depth: int) -> None:
        if depth and record.get("error"):
            return
        outer_keys = (label.key, *label.outer_keys) if label.key else label.outer_keys
        currency_keys = words_of_all_languages("fields.currency").intersection(record)
        currency = str(record[min(currency_keys)]) if currency_keys else label.currency
        table: list[Row] | None = [] if _is_keyed_table(record) else None
        if "question" in record:  # An answer is read after its question, and PostgreSQL stores shorter keys first.
            record = {"question": record["question"], **record}
        for key, value in record.items():
            name = str(key)
            field_row = row if table is None else _add_row(table, value if isinstance(value, dict) else {}, row, name)
            self.visit(value, _label(name, outer_keys, currency), field_row, depth + 1)
            if not name.replace("_", "").isalpha():
                # A key can be a value too: {"14:30": "free"}, {"MA-7731": {...}}.
                self._add(name, Label("id"), row)


def _open(call: ToolResult, language: Language, origin: Origin, row: Row, label: Label, depth: int) -> list[Passage]:
    walk = _Walk(call, language, origin)
    walk.visit(row.record, label, row, depth)
    return [piece for part in walk.parts if isinstance(part, Passage) for piece in part.pieces()]


def _printed(record: Mapping[Any, Any]) -> str:
    if set(map(type, record.values())) == {str}:  # As articles are. Joining is far quicker than printing.
        return "\n".join(record.values())
    try:
        return repr(record)
    except (ValueError, RecursionError):  # An absurdly long number, or nesting.
        return ""


def _spelled(number: float | Decimal) -> str:
    if isinstance(number, int):
        return str(number) if number.bit_length() < 256 else ""
    # Four places, so that 1.125 is not read as a thousand and 0.1 + 0.2 is read as 0.3.
    digits = f"{number:.4f}"
    return digits.rstrip("0").rstrip(".") if digits.endswith("00") else digits


def _is_keyed_table(record: Mapping[Any, Any]) -> bool:
    """Whether the keys name things, as in {"haircut": 45, "shave": 30}, instead of naming one thing's parts."""
    if len(record) < 2:
        return False
    first = next(iter(record.values()))
    if isinstance(first, dict):
        return all(isinstance(value, dict) and value.keys() == first.keys() for value in record.values())
    return isinstance(first, _NUMBERS) and all(
        type(value) in _NUMBERS and classify_field(str(key)) == "unknown" for key, value in record.items()
    )


def _add_row(table: list[Row], record: Mapping[Any, Any], parent: Row | None, key: str = "") -> Row:
    table.append(Row(record, table, parent, key))
    return table[-1]
