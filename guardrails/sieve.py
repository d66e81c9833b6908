"""Search for rare phrases at almost no cost.

Python tries each alternative of an expression at each position, while RE2 reads a text once but knows no look-around.
So RE2 first looks for a looser form of the expression, and Python runs only on the few texts that have it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import re2

from guardrails.language import Language

_TOKEN = re.compile(r"\[\^?(?:\\.|[^\]\\])+\]|\\.|\(\?<?[=!]|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_BEYOND_ASCII = r"\x{80}-\x{10ffff}"  # RE2's classes are ASCII, and Python's are not.
_LOOSER = {r"\b": "", r"\Z": "$", **{name: f"[{name}{_BEYOND_ASCII}]" for name in (r"\w", r"\s", r"\d")}}


class Sieve:
    """Several named expressions, sought in one pass."""

    def __init__(self, expressions: Iterable[tuple[str, re.Pattern[str]]]) -> None:
        self._expressions = list(expressions)
        self._loose = re2.Set.SearchSet()
        for _name, expression in self._expressions:
            self._loose.Add(f"(?m){_loosened(expression.pattern)}")
        self._loose.Compile()

    def matches(self, text: str) -> Iterator[tuple[str, re.Match[str]]]:
        """What `finditer` gives for each expression in turn, with the expression's name."""
        for index in sorted(self._loose.Match(text.encode(errors="replace")) or ()):
            name, expression = self._expressions[index]
            for found in expression.finditer(text):
                yield name, found


@cache
def sieve_for(language: Language, *keys: str) -> Sieve:
    """For entries of a language table, which are named by their keys."""
    return Sieve((key, language.anywhere(key)) for key in keys)


def phrases(language: Language, key: str, folded: str) -> Iterator[re.Match[str]]:
    return (found for _key, found in sieve_for(language, key).matches(folded))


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
