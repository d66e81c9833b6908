"""An entry of the knowledge base, read once so that queries can be held against it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from plumbing.text import fold
from scenarios.periods import ALWAYS, Period
from scenarios.search.reading import Reader, Reading
from scenarios.words import words

_STATEMENT_END = re.compile(r"[\n;]|[.,!?]\s")
_LONGEST_TEXT = 2000  # In characters. Every embedding model takes this much, and more would only blur the subject.


@dataclass(frozen=True)
class Entry:
    id: int
    question: str
    answer: str
    phrasings: Sequence[str] = ()
    period: Period = ALWAYS

    @property
    def text(self) -> str:
        """What stands for the article when it is embedded. Many phrasings cannot push the answer out."""
        asked = "\n".join([self.question, *self.phrasings])[: _LONGEST_TEXT // 2]
        return f"{asked}\n{self.answer}"[:_LONGEST_TEXT]


@dataclass(frozen=True)
class Article:
    entry: Entry
    questions: Sequence[Reading]
    statements: Sequence[Reading]  # The clauses of the answer.
    asked: frozenset[str]  # The terms of its questions.
    stated: frozenset[str]  # Those of its answer, less what is named in passing: "half of your booking".
    terms: frozenset[str]  # Every term in it.
    aspects: frozenset[str]


def read_article(entry: Entry, reader: Reader) -> Article:
    language = reader.language
    questions = [reader.read(language.spell_out(words(text))) for text in (entry.question, *entry.phrasings)]
    statements = []
    stated: set[str] = set()
    for clause in _STATEMENT_END.split(fold(entry.answer)):
        said = words(clause)
        statement = reader.read(said)
        shown = {name for name, aspect in language.aspects.items() if aspect.is_shown_in(clause)}
        statements.append(replace(statement, aspects=statement.aspects | shown))
        direct = [word for before, word in zip(["", *said], said, strict=False) if before not in language.in_passing]
        stated |= statement.terms if direct == said else statement.terms & reader.read(direct).terms
    readings = [*questions, *statements]
    return Article(
        entry,
        questions,
        statements,
        asked=frozenset(term for question in questions for term in question.terms),
        stated=reader.widened(frozenset(stated)),
        terms=reader.widened(frozenset(term for reading in readings for term in reading.terms)),
        aspects=frozenset(aspect for reading in readings for aspect in reading.aspects),
    )
