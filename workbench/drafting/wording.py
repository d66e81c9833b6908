"""Reads the wording of instructions: what a sentence asserts, to compare with what staff stated."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import dropwhile, product, takewhile
from pathlib import Path

from scenarios.text.languages import load_language
from scenarios.text.words import words
from workbench.starters.catalogue import all_starters

Root = tuple[str, bool]  # The start of a word, and whether it follows a negation in its clause.

_CLAUSE_BREAK = re.compile(r"[,;:.!?()\n—–]")
_CONTRACTED_NOT = re.compile(r"n['’]t\b|\bcannot\b", re.IGNORECASE)
_ROOT_LETTERS = 5


@dataclass(frozen=True)
class _Wording:
    """One table of `wording.toml`, which describes it."""

    directives: frozenset[str]
    lead_ins: frozenset[str]
    negations: frozenset[str]
    own: frozenset[str]
    terms: frozenset[str]
    harmless: frozenset[str]  # As roots.
    general: frozenset[str]
    one_off: re.Pattern[str]
    signature: re.Pattern[str]
    reporting: re.Pattern[str]
    confirming: re.Pattern[str]


def word_roots(text: str, language: str) -> set[str]:
    """The starts of the words that carry meaning, so that "remind" meets "reminder"."""
    known = load_language(language)
    meaningful = (word for word in words(text) if len(word) > 2 and word not in known.function_words)
    return {word.removesuffix("s")[:_ROOT_LETTERS] for word in meaningful}


def asserted_roots(sentence: str, language: str) -> set[Root]:
    """The roots of what a sentence gives as true. A plain order, such as "ask for their name", has none."""
    wording, clauses = _read_wording(language), _clauses(sentence)
    openings = (next(dropwhile(wording.lead_ins.__contains__, clause), "") for clause in clauses)
    is_asserting = wording.directives.isdisjoint(openings)
    asserted: set[Root] = set()
    for clause in clauses:
        asserted |= _signed_roots(clause if is_asserting else [], language)
        asserted |= _signed_roots(clause, language) & _either_sign(
            dropwhile(lambda word: word not in wording.own, clause), language
        )
        ordered = " ".join(_before_negation(clause, language))
        if reported := wording.reporting.search(ordered):
            asserted |= _signed_roots(clause[len(ordered[: reported.end()].split()) :], language)
            is_asserting = True
    conditions = " ".join(word for clause in clauses for word in _before_negation(clause, language))
    promised = [*wording.terms.intersection(conditions.split()), *wording.confirming.findall(conditions)]
    facts = {(root, is_denied) for root, is_denied in asserted if root not in wording.harmless}
    return facts | {(root, False) for root in word_roots(" ".join(promised), language)}


def stated_roots(text: str, language: str) -> set[Root]:
    """All the roots of what staff wrote."""
    return {root for clause in _clauses(text) for root in _signed_roots(clause, language)}


def subject_roots(text: str, language: str) -> set[str]:
    """The roots that tell what a text is about: the "parking" of "Pass every question about parking to a person"."""
    general = _read_wording(language).general
    return word_roots(" ".join(word for word in words(text) if word not in general and word.isalpha()), language)


def term_roots(text: str, language: str) -> set[str]:
    """The roots of its conditions of business, such as a discount or a fee."""
    return word_roots(text, language) & word_roots(" ".join(_read_wording(language).terms), language)


def has_negation(text: str, language: str) -> bool:
    return bool(_CONTRACTED_NOT.search(text)) or not _read_wording(language).negations.isdisjoint(words(text))


def is_an_order(text: str, language: str) -> bool:
    wording = _read_wording(language)
    return any(
        next(dropwhile(wording.lead_ins.__contains__, clause), "") in wording.directives for clause in _clauses(text)
    )


def is_one_off(text: str, language: str) -> bool:
    """Whether it is worded as an exception or a promise to one customer."""
    return bool(_read_wording(language).one_off.search(" ".join(words(text))))


def is_signature(text: str, language: str) -> bool:
    """Whether its writer only says who they are, or signs off."""
    return bool(_read_wording(language).signature.fullmatch(text.strip(" .!,")))


def _clauses(text: str) -> list[list[str]]:
    return [list(said) for clause in _CLAUSE_BREAK.split(text) if (said := words(clause))]


def _before_negation(clause: list[str], language: str) -> list[str]:
    return list(takewhile(lambda word: word not in _read_wording(language).negations, clause))


def _signed_roots(clause: list[str], language: str) -> set[Root]:
    affirmed = _before_negation(clause, language)
    parts = {False: affirmed, True: clause[len(affirmed) + 1 :]}
    return {(root, is_denied) for is_denied, part in parts.items() for root in word_roots(" ".join(part), language)}


def _either_sign(said: Iterable[str], language: str) -> set[Root]:
    return set(product(word_roots(" ".join(said), language), (False, True)))


@cache
def _read_wording(language: str) -> _Wording:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[language]
    plain = " ".join(
        [table["harmless"], table["directives"], *(one.instructions for one in all_starters(language).values())]
    )
    sets = {name: frozenset(table[name].split()) for name in ("directives", "lead_ins", "negations", "own", "terms")}
    return _Wording(
        **sets,
        harmless=frozenset(word_roots(plain, language)),
        general=frozenset(" ".join(table[name] for name in ("general", "harmless", "directives", "lead_ins")).split()),
        one_off=re.compile(table["one_off"]),
        signature=re.compile(table["signature"]),
        reporting=re.compile(table["reporting"]),
        confirming=re.compile(table["confirming"]),
    )
