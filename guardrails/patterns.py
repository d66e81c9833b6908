"""Expressions that staff wrote. They run on RE2, so that none can make a check slow."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

from guardrails.text import Span
from plumbing.text import storable

_SAMPLE = "a 1, b."  # Has every kind of word boundary, so that `\b` is seen to match nothing.


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> tuple[Any, str]:
    """The expression and "", or None and what is wrong with it."""
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    try:
        expression = re2.compile(storable(pattern), options)
    except re2.error as error:
        cause = error.args[0]
        return None, f"invalid: {cause.decode(errors='replace') if isinstance(cause, bytes) else cause}"
    if expression.search("") or any(not found[0] for found in expression.finditer(_SAMPLE)):
        return None, "matches the empty text"
    return expression, ""


def pattern_problem(pattern: str) -> str:
    """A short technical cause, or "" for a usable pattern."""
    return _compiled(pattern)[1]


def matches_of(pattern: str, text: str) -> Iterator[Span]:
    """A pattern that is not usable matches nothing."""
    if expression := _compiled(pattern)[0]:
        yield from (found.span() for found in expression.finditer(storable(text)) if found[0])
