"""The articles and table rows in view, and how well each fits a set of words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import fsum, log

from django.utils.functional import cached_property

from guardrails.evidence.passage import Chunk, Fact, Passage, Row, facts_in
from guardrails.languages import Language, guess_language
from guardrails.text import fold_in_place
from guardrails.text.stems import Words, roots_of
from guardrails.values.value import ValueKind, spaced_key

IN_TITLE = 1.5
AS_NUMBER = 0.5


@dataclass(eq=False)
class Entry:
    """An article, or a row that stands in no other row."""

    row: Row
    chunks: list[Chunk]
    expected_language: Language

    def __post_init__(self) -> None:
        self.is_article = self.row.is_article
        self.content = "\n".join([chunk.content for chunk in self.chunks])
        self.words = roots_of(self.content, self.expected_language)
        if not self.is_article:  # A table's name and columns say what its bare numbers are.
            self.words |= _roots_of_keys((self.chunks[0].key, self.row.key, *self.row.record), self.expected_language)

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
        return (passage for chunk in self.chunks for passage in chunk.passages)

    def facts(self, kind: ValueKind) -> Iterator[Fact]:
        return facts_in(self.passages, kind)


class Entries:
    def __init__(self, chunks: Iterable[Chunk], language: Language) -> None:
        by_row: dict[Row, list[Chunk]] = {}
        for chunk in chunks:
            if chunk.row:
                by_row.setdefault(chunk.row.outermost, []).append(chunk)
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
        """The entries that have any of the words, best first. An article shown on several turns comes once."""
        fitting: dict[object, Entry] = {}
        for entry in among:
            if not entry.words.isdisjoint(weights):
                fitting.setdefault(entry.content if entry.is_article else entry, entry)
        return sorted(fitting.values(), key=lambda entry: -self.score(entry, weights))

    def _rarity(self, word: str) -> float:
        """A word's rarity: from 1 for a word of only one article or table to nearly 0 for a word of all."""
        if word not in self._rarities:
            count = _count_subjects([entry for entry in self.all if word in entry.words])
            total = self.subject_count + 0.5
            self._rarities[word] = log(total / count) / log(total)
        return self._rarities[word]


def _count_subjects(entries: list[Entry]) -> int:
    """The number of tables and distinct articles. An article that was shown on several turns counts once."""
    return len({entry.content if entry.is_article else id(entry.row.siblings) for entry in entries})


@lru_cache(maxsize=1024)
def _roots_of_keys(keys: tuple[object, ...], language: Language) -> Words:
    return roots_of(spaced_key(" ".join(map(str, keys))), language)
