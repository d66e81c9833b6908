"""A prefilter that makes the search for rare phrases cheap.

Python tries each alternative of an expression at each position, while RE2 reads a text once but has no look-around. So
RE2 first looks for a looser form of the expression, and Python runs only on the few texts that have it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

import re2

from guardrails.languages import WORD_EDGE, Language

_TOKEN = re.compile(r"\[\^?(?:\\.|[^\]\\])+\]|\\.|\(\?<?[=!]|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_BEYOND_ASCII = r"\x{80}-\x{10ffff}"  # RE2's classes are ASCII, and Python's are not.
_LOOSER = {r"\b": "", r"\Z": "$", **{name: f"[{name}{_BEYOND_ASCII}]" for name in (r"\w", r"\s", r"\d")}}
# Trying phrases only where a word starts spares RE2 most of its states. To its `\b` a digit or a capital is part of the
# word before it, so this stands for `WORD_EDGE` only in a text with no such joint.
_WORD_START = r"(?:^|\b|[^a-z])"
_JOINT = "[a-z][0-9A-Z_]"


class Prefilter:
    """Several named expressions, sought in one pass."""

    def __init__(self, expressions: Iterable[tuple[str, re.Pattern[str]]]) -> None:
        self._expressions = list(expressions)
        patterns = [expression.pattern for _name, expression in self._expressions]
        self._loose = [_loosened(pattern) for pattern in patterns]
        narrowed = [
            _WORD_START + loose if pattern.startswith(WORD_EDGE) else loose
            for pattern, loose in zip(patterns, self._loose, strict=True)
        ]
        self._at_word_starts = _set_of(narrowed if narrowed == self._loose else [*narrowed, _JOINT])

    @cached_property
    def _anywhere(self) -> re2.Set:
        return _set_of(self._loose)

    def matches(self, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        """What `finditer` gives for each expression in turn, with the expression's name."""
        encoded = text.encode(errors="replace")
        indexes = self._at_word_starts.Match(encoded)
        if indexes and len(self._expressions) in indexes:  # The joint, which comes after them.
            indexes = self._anywhere.Match(encoded)
        for index in sorted(indexes) if indexes else ():
            name, expression = self._expressions[index]
            for found in expression.finditer(text):
                yield name, found


@cache
def prefilter_for(language: Language, *keys: str) -> Prefilter:
    """A prefilter over entries of a language table, each named by its key."""
    return Prefilter((key, language.anywhere(key)) for key in keys)


def find_phrases(language: Language, key: str, folded: str) -> Iterator[re.Match[str]]:
    return (found for _key, found in prefilter_for(language, key).matches(folded))


def _set_of(patterns: list[str]) -> re2.Set:
    compiled = re2.Set.SearchSet()
    for pattern in patterns:
        compiled.Add(f"(?m){pattern}")
    compiled.Compile()
    return compiled


def _loosened(pattern: str) -> str:
    kept = []
    depth = 0  # Of brackets, inside a look-around.
    for token in _TOKEN.findall(pattern):
        if depth or token.startswith("(?"):
            depth += token.startswith("(") - (token == ")")
        else:
            kept.append(_loosened_token(token))
    return "".join(kept)


def _loosened_token(token: str) -> str:
    if token.startswith("{") and "," in token:
        return "*" if token.startswith("{0") else "+"  # Counting would multiply RE2's states.
    if token.startswith("[") and not token.startswith("[^") and any(name in token for name in _LOOSER):
        return f"(?:{token}|[{_BEYOND_ASCII}])"
    return _LOOSER.get(token, token)
