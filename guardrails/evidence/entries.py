"""The articles and table rows in view, and how well each fits a set of words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import fsum, log

from django.utils.functional import cached_property

from guardrails.evidence.passage import Bundle, Fact, Passage, Row
from guardrails.languages import Language, guess_language
from guardrails.text import fold_in_place, split_words
from guardrails.text.stems import stems_among
from guardrails.values.value import Kind, spaced_key

Words = frozenset[str]

ROOT_LENGTH = 5  # The stemmers leave a verb and its noun apart, more so without accents.
LONGEST_CACHED = 4000
IN_TITLE = 1.5
AS_NUMBER = 0.5


@dataclass(eq=False)
class Entry:
    """An article, or a row that stands in no other row."""

    row: Row
    bundles: list[Bundle]
    expected_language: Language

    def __post_init__(self) -> None:
        self.is_article = self.row.is_article
        self.content = "\n".join([bundle.content for bundle in self.bundles])
        self.words = roots_of(self.content, self.expected_language)
        if not self.is_article:  # A table's name and columns say what its bare numbers are.
            self.words |= _roots_of_keys((self.bundles[0].key, self.row.key, *self.row.record), self.expected_language)

    @cached_property
    def title(self) -> str:
        return next(iter(self.row.names), "") or self.content[:60]

    @cached_property
    def title_words(self) -> Words:
        return roots_of(self.title, self.expected_language)

    @cached_property
    def language(self) -> Language:
        return guess_language(fold_in_place(self.content[:400]), self.expected_language)

    @property
    def passages(self) -> Iterator[Passage]:
        return (passage for bundle in self.bundles for passage in bundle.passages)

    def facts(self, kind: Kind) -> Iterator[Fact]:
        return (Fact(value, passage) for passage in self.passages for value in passage.values(kind))


class Entries:
    def __init__(self, bundles: Iterable[Bundle], language: Language) -> None:
        by_row: dict[Row, list[Bundle]] = {}
        for bundle in bundles:
            if bundle.row:
                by_row.setdefault(bundle.row.outermost, []).append(bundle)
        self._by_row = {row: Entry(row, own, language) for row, own in by_row.items()}
        self._rarities: dict[str, float] = {}
        self.all = list(self._by_row.values())
        self.articles = [entry for entry in self.all if entry.is_article]
        self.subject_count = _count_subjects(self.all)

    def of(self, row: Row) -> Entry | None:
        return self._by_row.get(row.outermost)

    def score(self, entry: Entry, weights: Mapping[str, float], without: Words = frozenset()) -> float:
        """The sum of the words that the entry has, each by its weight and its rarity."""
        return fsum(
            weights[word]
            * self._rarity(word)
            * (AS_NUMBER if word.isdigit() else IN_TITLE if word in entry.title_words else 1)
            for word in entry.words.intersection(weights) - without
        )

    def ranked(self, weights: Mapping[str, float], among: list[Entry]) -> list[Entry]:
        """Those that have any of the words, best first. An article shown on several turns comes once."""
        fitting: dict[object, Entry] = {}
        for entry in among:
            if not entry.words.isdisjoint(weights):
                fitting.setdefault(entry.content if entry.is_article else entry, entry)
        return sorted(fitting.values(), key=lambda entry: -self.score(entry, weights))

    def _rarity(self, word: str) -> float:
        """From 1 for a word of only one article or table to nearly 0 for a word of all."""
        if word not in self._rarities:
            count = _count_subjects([entry for entry in self.all if word in entry.words])
            total = self.subject_count + 0.5
            self._rarities[word] = log(total / count) / log(total)
        return self._rarities[word]


def _count_subjects(entries: list[Entry]) -> int:
    """A table counts once, and so does an article that was shown on several turns."""
    return len({entry.content if entry.is_article else id(entry.row.siblings) for entry in entries})


def roots_of(text: str, language: Language) -> Words:
    return (_cached_roots if len(text) <= LONGEST_CACHED else _roots)(text, language)


def _roots(text: str, language: Language) -> Words:
    return frozenset({stem[:ROOT_LENGTH] for stem in stems_among(split_words(fold_in_place(text)), language)})


# The same articles and rows come back on every turn.
_cached_roots = lru_cache(maxsize=4096)(_roots)


@lru_cache(maxsize=1024)
def _roots_of_keys(keys: tuple[object, ...], language: Language) -> Words:
    return _roots(spaced_key(" ".join(map(str, keys))), language)
