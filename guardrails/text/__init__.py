"""`Text`: a string folded for matching without moving any position, and split into sentences and clauses."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from django.utils.functional import cached_property

from guardrails.languages import Language, language_of
from plumbing.text import INVISIBLE, fold

T = TypeVar("T")
Span = tuple[int, int]

LEAD_REACH = 36  # How far before a value its lead ("a partir das") may start.
CONTEXT_REACH = 300  # No sentence is longer, so text without punctuation costs no more than any other.

_MAY_BE_UNTIDY = re.compile(f"[\u0300-\u036f{INVISIBLE}\uff01-\uff5e&<\\\\*`~]")
# What the customer sees differently from how it is written.
_UNTIDY = re.compile(
    r"(?P<entity>&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});)|\\(?P<escaped>[$.*_#+()-])"
    f"|(?P<letter>[^{INVISIBLE}][\u0300-\u036f]+)|(?P<wide>[\uff01-\uff5e])|[{INVISIBLE}]"
    r"|</?(?:b|i|u|em|strong|span|sup|small|mark)>|(?<=\d)(?:\*\*|`|~~)(?=[,.:]?\d)|(?<=\d[,.:])\*\*(?=\d)"
)
_UNDERSCORES = re.compile(r"(?<!\w)_{1,3}(?!_)|(?<!_)_{1,3}(?!\w)|~~")
_DIGIT = re.compile(r"\d")
_LETTERS = re.compile("[a-z]+")
_NEEDS_FOLDING = re.compile(r"[^\n -)+-_a-~]")
# Emphasis becomes a space, so that "R$ *180*" reads like "R$ 180".
_PLAINER = {"*": " ", "`": " ", "\t": " ", "\r": " ", "’": "'", "‘": "'", "–": "-", "−": "-", "“": '"', "”": '"'}
# It opens with one class of characters, because Python then skips quickly to where one of them stands.
_SENTENCE_END = re.compile(
    r"[\n!?….\u2600-\U0001faff](?:(?<=\n)|(?<=[!?…])\s"
    r"|(?<=\.)(?<![ap]\.m\.)(?<!\b[ds]r\.)(?<!\b[ds]ra\.)(?<!\be\.g\.)(?<!\bex\.)\s"
    r"|(?<=[\u2600-\U0001faff]) (?=¿|[a-z][a-z ]))"  # In a chat an emoji stands for a full stop.
)
WORD = re.compile(r"[^\W_]+")
_NOT_IN_WORD = re.compile(r"[^\w ]|_")
# Blanking all else with a table of bytes finds words several times faster than an expression does.
_ONLY_LETTERS = bytes(code if _LETTERS.match(chr(code)) else ord(" ") for code in range(256))
_ONLY_WORDS = bytes(code if WORD.match(chr(code)) else ord(" ") for code in range(256))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    folded = _PLAINER.get(character) or fold(character)
    return folded if len(folded) == 1 else character


_LATIN_FOLDING = bytes(
    ord(folded) if ord(folded := _fold_character(chr(code).lower())) < 256 and code != 10 else code
    for code in range(256)
)


def fold_in_place(text: str) -> str:
    """Like `fold`, but each character stays where it was."""
    latin = text.encode("latin-1", "ignore")
    if len(latin) == len(text):  # Most text is, and a table of bytes folds it twenty times faster.
        return latin.translate(_LATIN_FOLDING).decode("latin-1")
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when it is lowered.
    return _NEEDS_FOLDING.sub(lambda found: _fold_character(found[0]), lowered)


def split_words(text: str) -> list[str]:
    """Every match of `WORD`."""
    return only_words(text).split()


def only_words(text: str) -> str:
    """The text with a space for each character that is no part of a word."""
    return text.encode().translate(_ONLY_WORDS).decode() if text.isascii() else _NOT_IN_WORD.sub(" ", text)


def as_displayed(original: str) -> tuple[str, list[int]]:
    """The text as a chat shows it, and where each of its characters came from if any moved."""
    if not _MAY_BE_UNTIDY.search(original):
        return original, []
    pieces: list[str] = []
    offsets: list[int] = []
    position = 0
    for found in _UNTIDY.finditer(original):
        if found["entity"]:
            seen = html.unescape(found[0])
            seen = "" if re.fullmatch(f"[{INVISIBLE}]", seen) else seen
        elif found["letter"] or found["wide"]:
            seen = unicodedata.normalize("NFKC" if found["wide"] else "NFC", found[0])[0]
        else:
            seen = found["escaped"] or ""
        pieces += [original[position : found.start()], seen]
        offsets += range(position, found.start() + len(seen))
        position = found.end()
    if not pieces:
        return original, []
    return "".join(pieces) + original[position:], [*offsets, *range(position, len(original) + 1)]


class Text:
    """A text to extract things from. Positions are the same in `raw` and in `folded`."""

    def __init__(self, original: str, expected: Language, above: str = "") -> None:
        self.original = original
        self.raw, self._offsets = as_displayed(original)
        self.above = above  # What it follows: the lines above it, or the question that it answers.
        self.folded = fold_in_place(self.raw)
        if "_" in self.folded or "~~" in self.folded:
            self.folded = _UNDERSCORES.sub(lambda marks: " " * len(marks[0]), self.folded)
        self.expected_language = expected
        self._extracted: dict[Callable[[Text], Any], Any] = {}

    @cached_property
    def language(self) -> Language:
        return language_of(self._words, self.expected_language) if " " in self.folded else self.expected_language

    @cached_property
    def has_digits(self) -> bool:
        return _DIGIT.search(self.folded) is not None

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.folded.encode("ascii", "replace").translate(_ONLY_LETTERS).decode().split())

    def words_in(self, span: Span) -> list[str]:
        return _LETTERS.findall(self.folded, *span)

    def has_any(self, *keys: str) -> bool:
        """Whether a phrase of these sets and tables may be here: a cheap prefilter."""
        words, signs = self.language.prefilter_words(*keys)
        return not words.isdisjoint(self._words) or (bool(signs) and any(sign in self.folded for sign in signs))

    def phrases(self, key: str) -> list[tuple[int, int, Any]]:
        """Where each phrase of the table `key` starts and ends, and its meaning."""
        if not self.has_any(key):
            return []
        meanings = self.language.meanings(key)
        return [(*found.span(), meanings[found[0]]) for found in self.language.anywhere(key).finditer(self.folded)]

    @cached_property
    def preceding(self) -> "Text":
        return Text(self.above, self.language)

    @property
    def whole(self) -> Span:
        return 0, len(self.raw)

    def original_span(self, start: int, end: int) -> Span:
        """The span in the text as it was given, before accents were composed and invisible characters dropped."""
        return (self._offsets[start], self._offsets[end]) if self._offsets else (start, end)

    def extract(self, find: Callable[["Text"], Iterator[T]]) -> list[T]:
        """What the extractor `find` yields for this text. It is cached, so it runs once however many guards ask."""
        if find not in self._extracted:
            self._extracted[find] = list(find(self))
        return self._extracted[find]

    def before(self, position: int, key: str) -> re.Match[str] | None:
        """A phrase of the language's entry `key` that ends at `position`. Group 1 is the phrase without spaces."""
        return self.language.leading(key).search(self.folded, max(0, position - LEAD_REACH), position)

    def after(self, position: int, key: str) -> re.Match[str] | None:
        """A phrase of the language's entry `key` that starts at `position`. Group 1 is the phrase without spaces."""
        return self.language.trailing(key).match(self.folded, position)

    def is_joined(self, end: int, key: str, start: int) -> bool:
        """Whether only a phrase of the entry `key` stands between two positions, as "to" does in "3 to 5"."""
        joiner = self.after(end, key)
        return joiner is not None and not self.folded[joiner.end() : start].strip()

    def find(self, key: str, span: Span | None = None) -> re.Match[str] | None:
        return self.language.anywhere(key).search(self.folded, *(span or self.whole))

    def mentions(self, key: str, span: Span) -> bool:
        """Whether a phrase of the entry `key` stands in the span, or in the text that this one follows."""
        return bool(self.find(key, span) or self.preceding.find(key))

    def sentence_at(self, position: int) -> Span:
        return self._piece_at(self._sentence_starts, position)

    def clause_at(self, position: int) -> Span:
        return self._piece_at(self._clause_starts, position)

    def line_at(self, position: int) -> Span:
        earliest, latest = max(0, position - CONTEXT_REACH), min(len(self.raw), position + CONTEXT_REACH)
        end = self.raw.find("\n", position, latest)
        return max(earliest, self.raw.rfind("\n", earliest, position) + 1), latest if end < 0 else end

    def quote(self, span: Span) -> str:
        """The span's text, cut short for a finding's details."""
        return self.raw[slice(*span)][:200]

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
