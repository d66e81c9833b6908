"""Finds and redacts removed text where it was copied into other text, such as a prompt."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ahocorasick_rs import AhoCorasick, Implementation

GAP = "[…]"

_DISTINCTIVE_LENGTH = 16
_SHORTEST_NAME = 3
_FEWEST_DIGITS = 9  # More than a date has.
_DEEPEST_JSON = 3  # An attachment, in a group member's line, in a line for Hermes.
_STRUCTURE = ("role", "type")  # A customer may write "system", and a prompt must still be readable afterwards.
_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d)+")
_RARE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


class Redactor:
    """Finds texts and names. A short text, such as "yes", counts only as a whole line or value; a name, as a word."""

    def __init__(self, texts: Iterable[str], names: Iterable[str] = ()) -> None:
        whole = {text.strip() for text in texts} - {""}
        anywhere = {text for text in whole if len(text) >= _DISTINCTIVE_LENGTH}
        anywhere |= {name.strip() for name in names if sum(map(str.isalnum, name)) >= _SHORTEST_NAME}
        self._anywhere = _as_written(anywhere)
        self._patterns = sorted(self._anywhere | _as_written(whole))
        # The default is a table that takes hundreds of bytes for each character of a pattern.
        self._finder = AhoCorasick(self._patterns, implementation=Implementation.ContiguousNFA)

    def matches(self, value: Any) -> bool:
        return any(self.spans(text) for text in strings_in(value))

    def redact(self, value: Any) -> Any:
        """The text or JSON with a gap for each match."""
        if isinstance(value, dict):
            return {key: item if key in _STRUCTURE else self.redact(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.redact(item) for item in value]
        if not isinstance(value, str):
            return GAP if self.matches(value) else value
        for start, end in reversed(self.spans(value)):
            value = value[:start] + GAP + value[end:]
        return value

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The matches in order, with those that overlap joined."""
        found = self._finder.find_matches_as_indexes(text, overlapping=True)
        spans: list[tuple[int, int]] = []
        for start, end in sorted(
            (start, end) for index, start, end in found if self._is_match(index, text, start, end)
        ):
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans

    def _is_match(self, index: int, text: str, start: int, end: int) -> bool:
        before, after = text[max(start - 2, 0) : start], text[end : end + 1]
        if self._patterns[index] in self._anywhere:
            return end - start >= _DISTINCTIVE_LENGTH or not (before[-1:].isalnum() or after.isalnum())
        # A prompt puts its own remarks, in square brackets, in front of a line.
        return (not before or before.endswith(("\n", '"', "] "))) and after in ("", "\n", "\r", '"', "\\")


def strings_in(value: Any) -> Iterator[str]:
    """The texts in some JSON, and the numbers that are long enough to identify someone."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, int) and len(str(value)) >= _FEWEST_DIGITS:
        yield str(value)


def identifiers_in(texts: Iterable[str]) -> Iterator[str]:
    """E-mail addresses, and phone and document numbers, which get repeated without the sentence around them."""
    for text in texts:
        yield from _EMAIL.findall(text)
        yield from (number for number in _NUMBER.findall(text) if sum(map(str.isdigit, number)) >= _FEWEST_DIGITS)


def _as_written(texts: set[str]) -> set[str]:
    """The texts with their JSON-escaped forms, since a prompt may hold JSON, escaped again at each depth."""
    for _depth in range(_DEEPEST_JSON):
        escaped = {json.dumps(text, ensure_ascii=False)[1:-1] for text in texts}
        texts = texts | escaped | {_RARE_LINE_BREAK.sub(lambda found: json.dumps(found[0])[1:-1], t) for t in escaped}
    return texts
