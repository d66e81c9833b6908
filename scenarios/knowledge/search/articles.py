"""An article as the search index keeps it: analyzed once, to be compared with many queries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from plumbing.text import fold
from scenarios.knowledge.periods import ALWAYS, Period
from scenarios.knowledge.search.mentions import Mention, agrees
from scenarios.knowledge.search.ranking import ranked_terms
from scenarios.text.analysis import Analysis, Analyzer
from scenarios.text.words import words

_STATEMENT_END = re.compile(r"[\n;]|[.,!?]\s")
_LONGEST_TEXT = 1500  # In characters. Small embedding models take no more, and more would only blur the subject.


@dataclass(frozen=True)
class Entry:
    id: int
    question: str
    answer: str
    phrasings: Sequence[str] = ()
    period: Period = ALWAYS

    @cached_property
    def text(self) -> str:
        """What stands for the article when it is embedded. Many phrasings cannot push the answer out."""
        asked = "\n".join([self.question, *self.phrasings])[: _LONGEST_TEXT // 2]
        return f"{asked}\n{self.answer}"[:_LONGEST_TEXT]

    def as_json(self) -> dict[str, Any]:
        texts = {"question": self.question, "answer": self.answer, "phrasings": list(self.phrasings)}
        return {"id": self.id, **texts, **self.period.as_json()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Entry":
        return cls(stored["id"], stored["question"], stored["answer"], stored["phrasings"], Period.from_json(stored))


@dataclass(frozen=True)
class IndexedArticle:
    entry: Entry
    questions: Sequence[Analysis]
    statements: Sequence[Analysis]  # The clauses of the answer.
    asked: frozenset[str]  # The terms of its questions.
    stated: frozenset[str]  # Those of its answer, less what is named in passing: "half of your booking".
    terms: frozenset[str]  # Every term in it.
    aspects: frozenset[str]
    ranked: Sequence[str]

    def gives_a_measure_of(self, topic: str) -> bool:
        """A number that is no price stands in one clause with it: "12 km from the airport"."""
        clauses = (said for said in (*self.questions, *self.statements) if topic in said.topics)
        return any("price" not in said.aspects and any(term[0].isdigit() for term in said.details) for said in clauses)

    def speaks_of(self, asked: Mention, analyzer: Analyzer) -> bool:
        """Not in passing, and not of another thing of the kind. Few articles get this far, so they are read again."""
        if asked.topic in self.asked:
            return agrees(asked, question_words(self.entry, analyzer), analyzer)
        return asked.topic in self.stated and agrees(asked, map(words, _clauses(self.entry)), analyzer)


def read_article(entry: Entry, analyzer: Analyzer) -> IndexedArticle:
    language = analyzer.language
    asked = question_words(entry, analyzer)
    questions = [analyzer.analyze(said) for said in asked]
    statements = []
    stated: set[str] = set()
    for clause in _clauses(entry):
        said = words(clause)
        statement = analyzer.analyze(said)
        shown = {name for name, aspect in language.aspects.items() if aspect.is_shown_in(clause)}
        statements.append(replace(statement, aspects=statement.aspects | shown))
        direct = _not_in_passing(said, analyzer)
        stated |= statement.terms if direct == said else statement.terms & analyzer.analyze(direct).terms
    analyses = [*questions, *statements]
    return IndexedArticle(
        entry,
        questions,
        statements,
        asked=frozenset(term for question in questions for term in question.terms),
        stated=analyzer.widened(frozenset(stated)),
        terms=analyzer.widened(frozenset(term for analysis in analyses for term in analysis.terms)),
        aspects=frozenset(aspect for analysis in analyses for aspect in analysis.aspects),
        ranked=ranked_terms([*chain(*asked)], words(entry.answer), analyzer),
    )


def question_words(entry: Entry, analyzer: Analyzer) -> list[list[str]]:
    return [analyzer.language.spell_out(words(text)) for text in (entry.question, *entry.phrasings)]


def _clauses(entry: Entry) -> list[str]:
    return _STATEMENT_END.split(fold(entry.answer))


def _not_in_passing(said: list[str], analyzer: Analyzer) -> list[str]:
    """What a clause opens with is its subject, whatever comes before it: "the check-in is at 2pm"."""
    opening = next((start for start, term, _aspects in analyzer.scan(said) if term), 0)
    passing = analyzer.language.in_passing
    return [word for position, word in enumerate(said) if position <= opening or said[position - 1] not in passing]
