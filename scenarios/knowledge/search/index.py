"""Decide which articles answer a query, and rank them.

Ranking formulas such as BM25 always have a best article, and their scores mean little among three. So relevance is
decided apart from rank, by how much of the query the article covers and how much of its question the query covers.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, islice
from typing import TypeVar

from scenarios.knowledge.search.articles import Entry, IndexedArticle, read_article
from scenarios.knowledge.search.mentions import Mention, mentions_in
from scenarios.knowledge.search.postings import Postings, update_counts, update_postings
from scenarios.knowledge.search.query import Query, parse_query
from scenarios.knowledge.search.ranking import Ranking
from scenarios.knowledge.search.similarity import closeness, find_clear_nearest
from scenarios.knowledge.search.spelling import Speller
from scenarios.text.analysis import Analysis, analyzer_for

Part = TypeVar("Part")

# Shares of a question's topics. Each is a little under its fraction, because common words weigh less.
_A_FEW = 0.22
_HALF = 0.45
_MOST = 0.6

_DETAIL_WEIGHT = 0.3
_BEYOND_FORM = 0.5  # A lead in meaning.


class SearchIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, entries: Iterable[Entry], language: str, earlier: "SearchIndex | None" = None) -> None:
        """Only the entries that an `earlier` index lacks are read. They are known by id, and the older wins a tie."""
        self._analyzer = analyzer = analyzer_for(language)
        before = earlier._articles if earlier else {}
        self._articles: dict[int, IndexedArticle] = {
            entry.id: old if (old := before.get(entry.id)) and old.entry is entry else read_article(entry, analyzer)
            for entry in entries
        }
        gone, new = (
            {number: article for number, article in these.items() if article is not those.get(number)}
            for these, those in ((before, self._articles), (self._articles, before))
        )

        def changes(terms_of: Callable[[IndexedArticle], Part]) -> list[dict[int, Part]]:
            return [{number: terms_of(article) for number, article in each.items()} for each in (gone, new)]

        self._with_term: Postings = update_postings(
            earlier._with_term if earlier else {}, *changes(lambda one: one.terms)
        )
        aspects = changes(lambda one: {aspect for question in one.questions for aspect in question.aspects})
        self._with_aspect: Postings = update_postings(earlier._with_aspect if earlier else {}, *aspects)
        asked = (chain(*each.values()) for each in changes(lambda one: one.asked))
        self._times_asked: dict[str, int] = update_counts(earlier._times_asked if earlier else {}, *asked)[0]
        removed, added = changes(lambda one: (one.entry.question, one.entry.answer, *one.entry.phrasings))
        self._speller: Speller = Speller(
            chain(*added.values()), analyzer, earlier._speller if earlier else None, chain(*removed.values())
        )
        unranked, ranked = changes(lambda one: one.ranked)
        self._ranking: Ranking = Ranking(ranked, analyzer, earlier._ranking if earlier else None, unranked)

    def search(self, query: str, limit: int = 3, similarities: Mapping[int, float] | None = None) -> list[Entry]:
        """The entries that answer the query, best first, and none if none does.

        `similarities` holds, by id, the cosine between the query's embedding and that of each entry's `text`.
        """
        parsed = parse_query(query, self._analyzer, self._speller)
        return self._entries(self._answering(parsed, self._by_number(similarities)), limit)

    def rank(self, query: str, limit: int, similarities: Mapping[int, float] | None = None) -> list[Entry]:
        """The entries most like the query, best first, whether or not they answer it. What `search` finds leads."""
        parsed = parse_query(query, self._analyzer, self._speller)
        cosines = self._by_number(similarities)
        alike = self._ranking.best(parsed.said, limit, cosines)
        return self._entries(dict.fromkeys([*self._answering(parsed, cosines), *alike]), limit)

    def mentions(self, term: str) -> bool:
        return term in self._with_term

    def _entries(self, numbers: Iterable[int], limit: int) -> list[Entry]:
        return [self._articles[number].entry for number in islice(numbers, max(limit, 0))]

    def _by_number(self, similarities: Mapping[int, float] | None) -> dict[int, float]:
        return {key: cosine for key, cosine in (similarities or {}).items() if key in self._articles}

    def _answering(self, parsed: Query, cosines: Mapping[int, float]) -> list[int]:
        scores = self._by_words(parsed) or self._by_distinctive_word(parsed)
        scores = scores or dict.fromkeys(self._by_meaning(parsed, cosines), 0)
        near = closeness(cosines) if len(scores) > 1 else {}
        return sorted(scores, key=lambda number: (-round(scores[number] + near.get(number, 0), 9), number))

    def _by_words(self, parsed: Query) -> dict[int, float]:
        scores: dict[int, float] = {}
        for question in parsed.questions:
            for number in self._candidates(question):
                article = self._articles[number]
                if self._is_about_something_else(article, question):
                    continue
                for stored in article.questions:
                    if self._answers(article, stored, question, parsed):
                        scores[number] = max(scores.get(number, 0), self._score(article, stored, question, parsed))
        return scores

    def _by_distinctive_word(self, query: Query) -> dict[int, float]:
        """The article that alone names what is asked for, though it lacks one more word: "a safe in the room"."""
        scores: dict[int, float] = {}
        for said in query.asking:
            question = self._analyzer.analyze(said)
            if question.aspects & self._analyzer.strict_aspects:
                continue  # That word may be what sets the price or the time.
            for mention in mentions_in(said, self._analyzer):
                for number in self._identified_by(mention, question):
                    article = self._articles[number]
                    if (query.whole.topics & self._analyzer.reversals) - article.terms:
                        continue  # "I have to cancel. Do I pay a fine?" is not about how to pay.
                    if self._lacks_one_word(article, question) and not self._is_ruled_out(article, question):
                        scores[number] = self._score(article, article.questions[0], question, query)
        return scores

    def _by_meaning(self, query: Query, cosines: Mapping[int, float]) -> list[int]:
        """The article that is clearly nearest, unless the words show that it is about something else."""
        if not query.questions:
            return []
        numbers, lead = find_clear_nearest(cosines, lambda number: self._articles[number].entry.question)
        return [number for number in numbers if self._may_be_meant(self._articles[number], query, lead)]

    def _may_be_meant(self, article: IndexedArticle, query: Query, lead: float) -> bool:
        question = query.questions[0]
        # To a model, any two questions about a price are alike.
        if question.aspects & article.questions[0].aspects and question.topics - article.asked and lead < _BEYOND_FORM:
            return False
        if question.aspects and question.topics <= article.terms:
            return False  # It has every word, and still does not say what is asked.
        mentions = (mention for said in query.asking for mention in mentions_in(said, self._analyzer))
        shared = (mention for mention in mentions if mention.topic in article.asked)
        is_same_thing = all(article.speaks_of(mention, self._analyzer) for mention in shared)
        return is_same_thing and not self._is_ruled_out(article, question)

    def _identified_by(self, mention: Mention, question: Analysis) -> list[int]:
        """The one article that this word points to, with its versions for other dates."""
        topic = mention.topic
        articles = {number: self._articles[number] for number in self._with_term.get(topic, ())}
        if question.topics - {topic} <= self._analyzer.measures:
            measured = [number for number, article in articles.items() if article.gives_a_measure_of(topic)]
            return measured if self._are_one(measured) else []
        titled = [number for number, article in articles.items() if topic in article.asked]
        numbers = titled or list(articles)
        if mention.is_circumstance or not self._are_one(numbers):
            return []
        return [number for number in numbers if articles[number].speaks_of(mention, self._analyzer)]

    def _are_one(self, numbers: list[int]) -> bool:
        return len({self._articles[number].entry.question for number in numbers}) == 1

    def _lacks_one_word(self, article: IndexedArticle, question: Analysis) -> bool:
        missing = question.topics - self._found(question.topics, article)
        if missing & self._analyzer.bookings and question.topics.isdisjoint(article.asked):
            return False  # "I want to book a check-up" is not answered by whatever mentions a check-up.
        return len(missing) == 1 and missing.isdisjoint(self._analyzer.reversals)

    def _is_ruled_out(self, article: IndexedArticle, question: Analysis) -> bool:
        """What neither a distinctive word nor a likeness in meaning may overrule."""
        stored = article.questions[0]
        reversals = self._analyzer.reversals
        if stored.topics & reversals and question.topics & article.terms and not question.topics & reversals:
            return True  # It undoes what the customer wants done.
        return self._is_about_something_else(article, question) or self._names_another(article, stored, question)

    def _candidates(self, question: Analysis) -> set[int]:
        terms = self._analyzer.widened(question.topics or question.details)
        numbers = {number for term in terms for number in self._with_term.get(term, ())}
        if not question.topics:
            numbers.update(number for aspect in question.aspects for number in self._with_aspect.get(aspect, ()))
        return numbers

    def _is_about_something_else(self, article: IndexedArticle, question: Analysis) -> bool:
        """The question wants a price or a time that the article lacks, or the message reports a fault."""
        if question.aspects and question.aspects <= self._analyzer.strict_aspects - article.aspects:
            return True
        return question.is_complaint and not any(
            said.is_complaint for said in (*article.questions, *article.statements)
        )

    def _answers(self, article: IndexedArticle, stored: Analysis, question: Analysis, query: Query) -> bool:
        if self._names_another(article, stored, question):
            return False
        if not question.topics:
            return self._answers_without_topic(article, stored, question, query)
        found = self._found(question.topics, article)
        shared = stored.topics & self._analyzer.widened(question.topics)
        if not shared:
            return found == question.topics and self._is_stated(article, question)
        if not shared & self._analyzer.reversals and stored.topics & self._analyzer.reversals and not query.is_keywords:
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
        has_room = len(question.topics - found) == 1 and not stored.details.isdisjoint(self._analyzer.placeholders)
        return has_room or (len(found) > 1 and query_share >= _HALF)

    def _names_another(self, article: IndexedArticle, stored: Analysis, question: Analysis) -> bool:
        """Sunday where the article is about Saturday, or model 15 where it is about model 14."""
        for is_of_kind in (self._analyzer.days.__contains__, str.isdigit):
            wanted = set(filter(is_of_kind, question.details))
            if wanted and wanted.isdisjoint(article.terms) and any(map(is_of_kind, stored.details)):
                return True
        return False

    def _is_stated(self, article: IndexedArticle, question: Analysis) -> bool:
        """Whether the answer alone will do. "$90, with breakfast" says that there is breakfast, but not its price."""
        if wanted := question.aspects & self._analyzer.strict_aspects:
            return any(wanted & said.aspects and question.topics & said.topics for said in article.statements)
        return len(question.topics) > 1 or question.topics <= article.stated

    def _answers_without_topic(
        self, article: IndexedArticle, stored: Analysis, question: Analysis, query: Query
    ) -> bool:
        """For "where are you?" and "do you open on Sundays?"."""
        aspects = question.aspects & stored.aspects
        if not stored.topics:
            if aspects:
                return not query.whole.topics or bool(question.details) or not aspects & self._analyzer.strict_aspects
            return bool(question.details & stored.details) and question.details <= article.terms
        if query.whole.topics or not aspects or not question.details <= article.asked:
            return False
        # A bare "how much?" has an answer only where one thing has a price.
        return query.is_keywords or all(len(self._with_aspect.get(aspect, ())) == 1 for aspect in aspects)

    def _found(self, terms: frozenset[str], article: IndexedArticle) -> frozenset[str]:
        general = self._analyzer.general
        return frozenset(term for term in terms if term in article.terms or general.get(term) in article.asked)

    def _score(self, article: IndexedArticle, stored: Analysis, question: Analysis, query: Query) -> float:
        aspects = question.aspects | stored.aspects
        return (
            1.2 * self._share(question, self._found(question.terms, article))
            + 0.8 * self._share(question, stored.terms)
            + 1.0 * self._share(stored, self._analyzer.widened(question.terms))
            + 0.6 * (len(question.aspects & stored.aspects) / len(aspects) if aspects else 0.5)
            + 0.3 * len(question.topics & article.terms)
            + 0.2 * len(query.whole.topics & article.terms) / (len(query.whole.topics) or 1)
        )

    def _share(self, analysis: Analysis, terms: frozenset[str]) -> float:
        """How much of the analysis is among these terms."""
        part = self._weight(analysis.topics & terms) + _DETAIL_WEIGHT * self._weight(analysis.details & terms)
        return part and part / (self._weight(analysis.topics) + _DETAIL_WEIGHT * self._weight(analysis.details))

    def _weight(self, terms: Iterable[str]) -> float:
        """1 for a word in one question or none, falling gently, so that the shares hold at any size."""
        return math.fsum(1 / (1 + math.log(self._times_asked.get(term, 1)) / 4) for term in terms)
