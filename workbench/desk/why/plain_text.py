"""A reply of the bot's as the customer reads it, with marks whose offsets point into its Markdown."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Any

from django.utils.safestring import SafeString

from conversations.channels.formatting import render
from guardrails.verdict_html import Mark, fault_marks, marked

_PIN = "\u3003"  # Rare punctuation that the parser takes for the edge of a word, so `**` beside it is still markup.
_LINE_PREFIX = re.compile(r"^[ \t]*(?:[-*+]|#+)[ \t]+", re.MULTILINE)


def to_plain_text(markdown: str, marks: Iterable[Mark]) -> tuple[str, list[Mark]]:
    """The plain text, and the marks moved onto it. If any would not cover the same words, both stay as they were.

    A pin is put at each end of each mark, and found again after rendering.
    """
    plain, marks = render(markdown, "plain"), list(marks)
    if plain == markdown:
        return markdown, marks
    spans = [(min(_start_after_prefix(markdown, mark), len(markdown)), min(mark.end, len(markdown))) for mark in marks]
    cuts = sorted({offset for span in spans for offset in span if 0 < offset < len(markdown)})
    pinned = _PIN.join(markdown[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    pieces = render(pinned, "plain").split(_PIN)
    if "".join(pieces) != plain or len(pieces) != len(cuts) + 1:
        return markdown, marks
    offsets = dict(zip([0, *cuts, len(markdown)], accumulate(map(len, pieces), initial=0), strict=True))
    moved = [
        replace(mark, start=offsets[start], end=offsets[end]) for mark, (start, end) in zip(marks, spans, strict=True)
    ]
    is_exact = all(_letters(markdown, old) == _letters(plain, new) for old, new in zip(marks, moved, strict=True))
    return (plain, moved) if is_exact else (markdown, marks)


def plain_with_faults(markdown: str, findings: Iterable[Any]) -> SafeString:
    return marked(*to_plain_text(markdown, fault_marks(findings)))


def _start_after_prefix(markdown: str, mark: Mark) -> int:
    """A pin in front of a bullet or a heading's sign would make it ordinary text."""
    prefix = _LINE_PREFIX.match(markdown, mark.start, mark.end)
    return prefix.end() if prefix else mark.start


def _letters(text: str, mark: Mark) -> list[str]:
    return list(filter(str.isalnum, text[mark.start : mark.end]))
