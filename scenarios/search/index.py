"""Decide which articles answer a query, and rank them.

Ranking formulas such as BM25 always have a best article, and their scores mean little among three. So relevance is
decided apart from rank, by how much of the query the article covers and how much of its question the query covers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from plumbing.text import fold
from scenarios.search.query import Query, parse_query
from scenarios.search.reading import Reading, reader_for
from scenarios.search.spelling import Speller
from scenarios.words import words

_DETAIL_WEIGHT = 0.3
_ANSWER_WEIGHT = 0.6
_MOST = 0.6


@dataclass(frozen=True)
class Entry:
    id: int
    question: str
    answer: str
    phrasings: Sequence[str] = ()


@dataclass(frozen=True)
class _Article:
    entry: Entry
    questions: Sequence[Reading]
    asked: frozenset[str]  # The terms of its questions.
    terms: frozenset[str]  # Those and the answer's.
    aspects: frozenset[str]


class SearchIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, entries: Iterable[Entry], language: str) -> None:
        self._reader = reader_for(language)
        self._strict = {name for name, aspect in self._reader.language.aspects.items() if aspect.shown_by}
        self._articles = [self._article(entry) for entry in entries]
        entries = [article.entry for article in self._articles]
        self._speller = Speller((" ".join([e.question, e.answer, *e.phrasings]) for e in entries), self._reader)
        self._with_term: dict[str, list[int]] = defaultdict(list)
        self._with_aspect: dict[str, list[int]] = defaultdict(list)
        for number, article in enumerate(self._articles):
            for term in article.terms:
                self._with_term[term].append(number)
            for aspect in {aspect for question in article.questions for aspect in question.aspects}:
                self._with_aspect[aspect].append(number)
        counts = Counter(term for article in self._articles for term in article.asked)
        # 1 for a word in one question or none, falling gently, so that the thresholds hold at any size.
        self._rarity = {term: 1 / (1 + math.log(count) / 4) for term, count in counts.items()}

    def search(self, query: str, limit: int = 3) -> list[Entry]:
        parsed = parse_query(query, self._reader, self._speller)
        scores: dict[int, float] = {}
        for question in parsed.questions:
            for number in self._candidates(question):
                article = self._articles[number]
                for stored in article.questions:
                    if self._answers(article, stored, question, parsed):
                        scores[number] = max(scores.get(number, 0), self._score(article, stored, question, parsed))
        ranked = sorted(scores, key=lambda number: (-round(scores[number], 9), self._articles[number].entry.id))
        return [self._articles[number].entry for number in ranked[: max(limit, 0)]]

    def _article(self, entry: Entry) -> _Article:
        language = self._reader.language
        questions = [self._reader.read(language.spell_out(words(text))) for text in (entry.question, *entry.phrasings)]
        answer = self._reader.read(words(entry.answer))
        folded = fold(entry.answer)
        shown = {
            name for name, aspect in language.aspects.items() if aspect.shown_by and aspect.shown_by.search(folded)
        }
        asked = frozenset(term for question in questions for term in question.terms)
        aspects = answer.aspects.union(shown, *(question.aspects for question in questions))
        return _Article(entry, questions, asked, self._widened(asked | answer.terms), aspects)

    def _widened(self, terms: frozenset[str]) -> frozenset[str]:
        """With "pet" for "dog"."""
        general = self._reader.general
        return terms.union(general[term] for term in terms if term in general)

    def _candidates(self, question: Reading) -> set[int]:
        terms = self._widened(question.topics or question.details)
        numbers = {number for term in terms for number in self._with_term.get(term, ())}
        if not question.topics:
            numbers.update(number for aspect in question.aspects for number in self._with_aspect.get(aspect, ()))
        return numbers

    def _answers(self, article: _Article, stored: Reading, question: Reading, query: Query) -> bool:
        if self._asks_something_else(article, stored, question):
            return False
        if not question.topics:
            return self._answers_without_topic(article, stored, question, query)
        found = self._found(question.topics, article)
        shared = stored.topics & self._widened(question.topics)
        same_aspect = bool(stored.aspects & question.aspects)
        if found == question.topics:
            # A word that the answer mentions in passing is not what its price or time is about.
            return bool(shared) or not stored.topics or not (same_aspect and self._strict & question.aspects)
        if not shared:
            return False
        query_share = self._weight(found) / self._weight(question.topics)
        stored_share = self._weight(shared) / self._weight(stored.topics)
        if query.is_keywords and shared == stored.topics:
            return query_share >= 0.3
        if len(found) < 2:
            return False
        return query_share >= 0.45 if shared == stored.topics else query_share >= _MOST and stored_share >= 0.45

    def _asks_something_else(self, article: _Article, stored: Reading, question: Reading) -> bool:
        """A price of an article that gives none, Sunday of one about Saturday, model 15 of one about model 14."""
        if question.aspects and question.aspects <= self._strict and not question.aspects & article.aspects:
            return True
        for is_of_kind in (self._reader.days.__contains__, str.isdigit):
            wanted = set(filter(is_of_kind, question.details))
            if wanted and wanted.isdisjoint(article.terms) and any(map(is_of_kind, stored.details)):
                return True
        return False

    def _answers_without_topic(self, article: _Article, stored: Reading, question: Reading, query: Query) -> bool:
        """For "where are you?" and "do you open on Sundays?"."""
        aspects = question.aspects & stored.aspects
        if not stored.topics:
            if aspects:
                return not query.whole.topics or bool(question.details) or not aspects & self._strict
            return bool(question.details & stored.details) and question.details <= article.terms
        if query.whole.topics or question.details or not aspects:
            return False
        # A bare "how much?" has an answer only where one thing has a price.
        return query.is_keywords or all(len(self._with_aspect[aspect]) == 1 for aspect in aspects)

    def _found(self, terms: frozenset[str], article: _Article) -> frozenset[str]:
        general = self._reader.general
        return frozenset(term for term in terms if term in article.terms or general.get(term) in article.asked)

    def _score(self, article: _Article, stored: Reading, question: Reading, query: Query) -> float:
        def overlap(reading: Reading, terms: Set[str]) -> float:
            return self._weight(reading.topics & terms) + _DETAIL_WEIGHT * self._weight(reading.details & terms)

        def share(reading: Reading, terms: Set[str]) -> float:
            return overlap(reading, terms) / (overlap(reading, reading.terms) or 1)

        covered = _ANSWER_WEIGHT * share(question, self._found(question.terms, article))
        covered += (1 - _ANSWER_WEIGHT) * share(question, stored.terms)
        aspects = question.aspects | stored.aspects
        agreement = len(question.aspects & stored.aspects) / len(aspects) if aspects else 0.5
        return (
            2 * covered
            + share(stored, self._widened(question.terms))
            + 0.6 * agreement
            + 0.3 * len(question.topics & article.terms)
            + 0.2 * share(query.whole, article.terms)
        )

    def _weight(self, terms: Iterable[str]) -> float:
        return math.fsum(self._rarity.get(term, 1.0) for term in terms)
