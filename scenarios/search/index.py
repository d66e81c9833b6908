"""Decide which articles answer a query, and rank them.

Ranking formulas such as BM25 always have a best article, and their scores mean little among three. So relevance is
decided apart from rank, by how much of the query the article covers and how much of its question the query covers.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from scenarios.search.articles import Article, Entry, read_article
from scenarios.search.query import Query, parse_query
from scenarios.search.reading import Reading, reader_for
from scenarios.search.spelling import Speller

# Shares of a question's topics. Each is a little under its fraction, because common words weigh less.
_A_FEW = 0.22
_HALF = 0.45
_MOST = 0.6

_DETAIL_WEIGHT = 0.3


class SearchIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, entries: Iterable[Entry], language: str) -> None:
        entries = list(entries)
        self._reader = reader_for(language)
        self._articles = [read_article(entry, self._reader) for entry in entries]
        texts = (text for entry in entries for text in (entry.question, entry.answer, *entry.phrasings))
        self._speller = Speller(texts, self._reader)
        self._with_term: dict[str, list[int]] = defaultdict(list)
        self._with_aspect: dict[str, list[int]] = defaultdict(list)
        for number, article in enumerate(self._articles):
            for term in article.terms:
                self._with_term[term].append(number)
            for aspect in {aspect for question in article.questions for aspect in question.aspects}:
                self._with_aspect[aspect].append(number)
        counts = Counter(term for article in self._articles for term in article.asked)
        # 1 for a word in one question or none, falling gently, so that the shares hold at any size.
        self._rarity = {term: 1 / (1 + math.log(count) / 4) for term, count in counts.items()}

    def search(self, query: str, limit: int = 3, similarities: Mapping[int, float] | None = None) -> list[Entry]:
        """The entries that answer the query, best first, and none if none does."""
        parsed = parse_query(query, self._reader, self._speller)
        scores: dict[int, float] = {}
        for question in parsed.questions:
            for number in self._candidates(question):
                article = self._articles[number]
                if self._is_about_something_else(article, question):
                    continue
                for stored in article.questions:
                    if self._answers(article, stored, question, parsed):
                        scores[number] = max(scores.get(number, 0), self._score(article, stored, question, parsed))
        ranked = sorted(scores, key=lambda number: (-round(scores[number], 9), self._articles[number].entry.id))
        return [self._articles[number].entry for number in ranked[: max(limit, 0)]]

    def rank(self, query: str, limit: int, similarities: Mapping[int, float] | None = None) -> list[Entry]:
        """The entries most like the query, best first, whether or not they answer it."""
        terms = parse_query(query, self._reader, self._speller).whole.terms
        shared = Counter(number for term in terms for number in self._with_term.get(term, ()))
        alike = [self._articles[number].entry for number, _ in shared.most_common(limit)]
        found = self.search(query, limit, similarities)
        return [*found, *(entry for entry in alike if entry not in found)][:limit]

    def mentions(self, term: str) -> bool:
        return term in self._with_term

    def _candidates(self, question: Reading) -> set[int]:
        terms = self._reader.widened(question.topics or question.details)
        numbers = {number for term in terms for number in self._with_term.get(term, ())}
        if not question.topics:
            numbers.update(number for aspect in question.aspects for number in self._with_aspect.get(aspect, ()))
        return numbers

    def _is_about_something_else(self, article: Article, question: Reading) -> bool:
        """The question wants a price or a time that the article lacks, or the message reports a fault."""
        if question.aspects and question.aspects <= self._reader.strict_aspects - article.aspects:
            return True
        return question.is_complaint and not any(
            said.is_complaint for said in (*article.questions, *article.statements)
        )

    def _answers(self, article: Article, stored: Reading, question: Reading, query: Query) -> bool:
        if self._names_another(article, stored, question):
            return False
        if not question.topics:
            return self._answers_without_topic(article, stored, question, query)
        found = self._found(question.topics, article)
        shared = stored.topics & self._reader.widened(question.topics)
        if not shared:
            return found == question.topics and self._is_stated(article, question)
        if not shared & self._reader.reversals and stored.topics & self._reader.reversals and not query.is_keywords:
            return False  # "I want to make a booking" is not "How do I cancel a booking?".
        query_share = self._weight(found) / self._weight(question.topics)
        stored_share = self._weight(shared) / self._weight(stored.topics)
        if found == question.topics:
            # "A room?" is not answered by "Do the rooms have air conditioning?", unless nothing else speaks of rooms.
            is_specific = len(found) > 1 or any(len(self._with_term.get(term, ())) == 1 for term in shared)
            return stored_share >= _HALF or is_specific or query.is_keywords or bool(stored.aspects & question.aspects)
        if shared != stored.topics:
            return len(found) > 1 and query_share >= _MOST and stored_share >= _HALF
        if query.is_keywords:  # Models add synonyms in the hope that one will hit.
            return query_share >= _A_FEW
        # "How do I return a product?" leaves room for the product's name.
        has_room = len(question.topics - found) == 1 and not stored.details.isdisjoint(self._reader.placeholders)
        return has_room or (len(found) > 1 and query_share >= _HALF)

    def _names_another(self, article: Article, stored: Reading, question: Reading) -> bool:
        """Sunday where the article is about Saturday, or model 15 where it is about model 14."""
        for is_of_kind in (self._reader.days.__contains__, str.isdigit):
            wanted = set(filter(is_of_kind, question.details))
            if wanted and wanted.isdisjoint(article.terms) and any(map(is_of_kind, stored.details)):
                return True
        return False

    def _is_stated(self, article: Article, question: Reading) -> bool:
        """Whether the answer alone will do. "$90, with breakfast" says that there is breakfast, but not its price."""
        if wanted := question.aspects & self._reader.strict_aspects:
            return any(wanted & said.aspects and question.topics & said.topics for said in article.statements)
        return len(question.topics) > 1 or question.topics <= article.stated

    def _answers_without_topic(self, article: Article, stored: Reading, question: Reading, query: Query) -> bool:
        """For "where are you?" and "do you open on Sundays?"."""
        aspects = question.aspects & stored.aspects
        if not stored.topics:
            if aspects:
                return not query.whole.topics or bool(question.details) or not aspects & self._reader.strict_aspects
            return bool(question.details & stored.details) and question.details <= article.terms
        if query.whole.topics or not aspects or not question.details <= article.asked:
            return False
        # A bare "how much?" has an answer only where one thing has a price.
        return query.is_keywords or all(len(self._with_aspect[aspect]) == 1 for aspect in aspects)

    def _found(self, terms: frozenset[str], article: Article) -> frozenset[str]:
        general = self._reader.general
        return frozenset(term for term in terms if term in article.terms or general.get(term) in article.asked)

    def _score(self, article: Article, stored: Reading, question: Reading, query: Query) -> float:
        aspects = question.aspects | stored.aspects
        return (
            1.2 * self._share(question, self._found(question.terms, article))
            + 0.8 * self._share(question, stored.terms)
            + 1.0 * self._share(stored, self._reader.widened(question.terms))
            + 0.6 * (len(question.aspects & stored.aspects) / len(aspects) if aspects else 0.5)
            + 0.3 * len(question.topics & article.terms)
            + 0.2 * len(query.whole.topics & article.terms) / (len(query.whole.topics) or 1)
        )

    def _share(self, reading: Reading, terms: frozenset[str]) -> float:
        """How much of the reading is among these terms."""
        part = self._weight(reading.topics & terms) + _DETAIL_WEIGHT * self._weight(reading.details & terms)
        return part and part / (self._weight(reading.topics) + _DETAIL_WEIGHT * self._weight(reading.details))

    def _weight(self, terms: Iterable[str]) -> float:
        return math.fsum(self._rarity.get(term, 1.0) for term in terms)
