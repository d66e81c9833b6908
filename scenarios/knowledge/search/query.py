"""Pick out of a message the questions that it asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from scenarios.knowledge.search.spelling import Speller
from scenarios.text.analysis import Analysis, Analyzer
from scenarios.text.words import words

_CLAUSE_END = re.compile(r"([?!;\n¿？。！]|[.,](?!\d))")
_MAX_QUESTIONS = 12


@dataclass(frozen=True)
class Query:
    questions: list[Analysis]
    whole: Analysis
    said: Sequence[str]  # Its words, with the spelling corrected.
    asking: Sequence[Sequence[str]]  # Those of each clause that asks something.
    is_keywords: bool  # A model's list of words, where a customer would write a sentence.


def parse_query(text: str, analyzer: Analyzer, speller: Speller) -> Query:
    language = analyzer.language
    pieces = _CLAUSE_END.split(speller.unhyphenated(text))
    clauses = [speller.joined(language.spell_out(words(piece))) for piece in pieces[::2]]
    corrections = speller.corrections(word for clause in clauses for word in clause)
    clauses = [[fixed for word in clause for fixed in corrections.get(word, [word])] for clause in clauses]
    said = [word for clause in clauses for word in clause]
    whole = analyzer.analyze(said)

    # In "I checked in today, is there a hair dryer?" the first clause is background, and must find nothing.
    asking = [
        clause
        for clause, ending in zip(clauses, [*pieces[1::2], ""], strict=True)
        if ending == "?" or not language.asking.isdisjoint(clause[:3])
    ]
    questions = [question for clause in asking for question in _questions(clause, analyzer)]
    if not any(question.topics for question in questions):
        # "I have a dog. Is that all right?" has its subject elsewhere, but "where are you?" needs none.
        questions = [question for question in questions if question.aspects and whole.topics]
        questions += _questions(said, analyzer)
        asking = [said]
    is_keywords = "?" not in text and language.function_words.isdisjoint(said)
    return Query(list(dict.fromkeys(questions))[:_MAX_QUESTIONS], whole, said, asking[:_MAX_QUESTIONS], is_keywords)


def _questions(clause: list[str], analyzer: Analyzer) -> list[Analysis]:
    """The clause, and each side of its conjunctions: "is there a pool and parking?" asks two things."""
    whole = analyzer.analyze(clause)
    sides = [
        analyzer.analyze(list(side))
        for is_conjunction, side in groupby(clause, analyzer.language.conjunctions.__contains__)
        if not is_conjunction
    ]
    subjects = [replace(side, aspects=side.aspects or whole.aspects) for side in sides if side.topics]
    # "How much is delivery to Porto?" is at heart "how much is delivery?".
    starts = [position for position, word in enumerate(clause) if word in analyzer.language.circumstances]
    cores = (analyzer.analyze(clause[:start]) for start in starts[:_MAX_QUESTIONS])
    subjects += islice((core for core in cores if core.topics and core.aspects), 1)
    subjects = [replace(subject, is_complaint=whole.is_complaint) for subject in subjects]
    return [whole, *subjects] if whole.terms or whole.aspects else []
