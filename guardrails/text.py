"""A text made ready for reading: folded without moving any position, and cut into sentences and clauses."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from django.utils.functional import cached_property

from guardrails.language import Language, guess_language
from plumbing.text import fold

T = TypeVar("T")
Span = tuple[int, int]

LEAD_REACH = 36  # How far before a value its lead ("a partir das") may start.
CONTEXT_REACH = 300  # No sentence is longer, so text without punctuation costs no more than any other.

_HIDDEN = "\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0e\ufe0f\ufeff"
_UNTIDY = re.compile(f"[\u0300-\u036f{_HIDDEN}]")
_LETTER_WITH_MARKS = re.compile(f"[^{_HIDDEN}][\u0300-\u036f]*")
_NEEDS_FOLDING = re.compile(r"[^\n -)+-_a-~]")
# Emphasis becomes a space, so that "R$ *180*" reads like "R$ 180".
_PLAINER = {"*": " ", "`": " ", "\t": " ", "\r": " ", "’": "'", "‘": "'", "–": "-", "−": "-", "“": '"', "”": '"'}
_SENTENCE_END = re.compile(r"\n|[!?…]\s|\.(?<![ap]\.m\.)(?<!\b[ds]r\.)(?<!\b[ds]ra\.)(?<!\be\.g\.)(?<!\bex\.)\s")
WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    folded = _PLAINER.get(character) or fold(character)
    return folded if len(folded) == 1 else character


def fold_in_place(text: str) -> str:
    """Like `fold`, but each character stays where it was."""
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when it is lowered.
    return _NEEDS_FOLDING.sub(lambda found: _fold_character(found[0]), lowered)


class Text:
    """Positions are the same in `raw` and in `folded`."""

    def __init__(self, original: str, expected: Language, above: str = "") -> None:
        self.raw = original
        self.above = above  # What it follows: the lines above it, or the question that it answers.
        self._offsets: list[int] = []
        if not original.isascii() and _UNTIDY.search(original):
            letters = list(_LETTER_WITH_MARKS.finditer(original))
            self.raw = "".join(unicodedata.normalize("NFC", letter[0])[0] for letter in letters)
            self._offsets = [*(letter.start() for letter in letters), len(original)]
        self.folded = fold_in_place(self.raw)
        self.expected_language = expected
        self._readings: dict[Callable[[Text], Any], Any] = {}

    @cached_property
    def language(self) -> Language:
        return guess_language(self.folded, self.expected_language) if " " in self.folded else self.expected_language

    @cached_property
    def heading(self) -> "Text":
        return Text(self.above, self.language)

    @property
    def whole(self) -> Span:
        return 0, len(self.raw)

    def original_span(self, start: int, end: int) -> Span:
        """The span in the text as it was given, before accents were composed and invisible characters dropped."""
        return (self._offsets[start], self._offsets[end]) if self._offsets else (start, end)

    def read(self, reader: Callable[["Text"], Iterator[T]]) -> list[T]:
        """What `reader` finds here. It runs once, however many guards ask."""
        if reader not in self._readings:
            self._readings[reader] = list(reader(self))
        return self._readings[reader]

    def before(self, position: int, key: str) -> re.Match[str] | None:
        """A phrase of the language's entry `key` that ends at `position`. Group 1 is the phrase without spaces."""
        return self.language.leading(key).search(self.folded, max(0, position - LEAD_REACH), position)

    def after(self, position: int, key: str) -> re.Match[str] | None:
        """A phrase of the language's entry `key` that starts at `position`. Group 1 is the phrase without spaces."""
        return self.language.trailing(key).match(self.folded, position)

    def find(self, key: str, span: Span | None = None) -> re.Match[str] | None:
        return self.language.anywhere(key).search(self.folded, *(span or self.whole))

    def sentence_at(self, position: int) -> Span:
        return self._piece_at(self._sentence_starts, position)

    def clause_at(self, position: int) -> Span:
        return self._piece_at(self._clause_starts, position)

    def line_at(self, position: int) -> Span:
        earliest, latest = max(0, position - CONTEXT_REACH), min(len(self.raw), position + CONTEXT_REACH)
        end = self.raw.find("\n", position, latest)
        return max(earliest, self.raw.rfind("\n", earliest, position) + 1), latest if end < 0 else end

    def excerpt(self, position: int) -> str:
        start, end = self.sentence_at(position)
        return self.raw[max(start, position - 100) : min(end, position + 100)].strip()

    def _piece_at(self, starts: list[int], position: int) -> Span:
        index = bisect_right(starts, position)
        end = starts[index] if index < len(starts) else len(self.raw)
        return max(starts[index - 1], position - CONTEXT_REACH), min(end, position + CONTEXT_REACH)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [0, *(found.end() for found in _SENTENCE_END.finditer(self.folded))]

    @cached_property
    def _clause_starts(self) -> list[int]:
        # Matched with accents: in Portuguese "e" joins two clauses and "é" does not.
        breaks = self.language.anywhere("words.clause_breaks").finditer(self.folded)
        plain = (found.end() for found in breaks if self.raw[found.start()].lower() == found[0][0])
        return sorted({*self._sentence_starts, *plain})
