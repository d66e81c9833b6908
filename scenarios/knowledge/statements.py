"""Finds the prices, times, percentages and periods that an article or a table states, each with what it is about."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.dates import DATE
from guardrails.values.kinds import Claim, as_length, find_claims
from guardrails.values.money import MONEY
from guardrails.values.percent import PERCENT
from guardrails.values.quantities import QUANTITY, quantities_of
from guardrails.values.times import TIME
from scenarios.knowledge.periods import Period
from scenarios.knowledge.table_columns import amount_in, classify_columns, is_bare_number
from scenarios.models import Article, Table
from scenarios.text.analysis import Analysis, analyzer_for
from scenarios.text.languages import names_an_offer, price_qualifiers
from scenarios.text.words import words

_HAS_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"\n|;\s|(?<=[.!?])\s(?=[A-ZÀ-Ý])")
_CLAUSE_END = re.compile(r",\s")
_LONGEST_SENTENCE = 400
_LENGTHS_OF_TIME = ("time", "months")

Readings = frozenset[Hashable]  # What one figure may mean.


@dataclass(frozen=True, eq=False)
class Statement:
    row: Article | Table
    text: str
    measure: str  # A kind of value, or a quantity's dimension.
    values: tuple[Readings, ...]
    topics: frozenset[str]  # Named beside the figure.
    details: frozenset[str]  # Days, months and other numbers.
    context: frozenset[str]  # The topics of its title.
    period: Period


def statements_of(row: Article | Table, language: str) -> Iterator[Statement]:
    """Less those about an offer or a date, which are meant to differ from the rule."""
    if not names_an_offer(str(row)):
        yield from _in_article(row, language) if isinstance(row, Article) else _in_table(row, language)


def _in_article(article: Article, language: str) -> Iterator[Statement]:
    title = _analyzed(article.question, language)
    for sentence in _SENTENCE_END.split(article.answer):
        if not _HAS_DIGIT.search(sentence) or len(sentence) > _LONGEST_SENTENCE or names_an_offer(sentence):
            continue
        raw, figures = _figures(sentence, language)
        for measure, claims in figures.items():
            for own, start, end in _clauses(raw, claims, is_price=measure == MONEY.name):
                about = raw[start:end]
                for claim in reversed(own):
                    about = f"{about[: claim.value.start - start]} {about[claim.value.end - start :]}"
                said = _analyzed(_CLAUSE_END.split(about)[0] if measure == MONEY.name else about, language)
                # What follows a price is mostly about something else: "costs $50 and takes an hour".
                lead = _analyzed(raw[start : own[0].value.start], language) if measure == MONEY.name else said
                yield Statement(
                    article,
                    sentence.strip(),
                    measure,
                    tuple(map(_readings, own)),
                    lead.topics or said.topics or title.topics or _unnamed(measure),
                    (lead if lead.topics else said).details | _conditions(title, measure, language),
                    title.topics,
                    article.period,
                )


def _unnamed(measure: str) -> frozenset[str]:
    """Times that are about nothing else are the business's own hours."""
    return frozenset(["opening hours"] if measure == TIME.name else ())


def _conditions(title: Analysis, measure: str, language: str) -> frozenset[str]:
    """Any detail of a title may set a price apart. Of other figures, only a day or a number does."""
    days = analyzer_for(language).days
    return frozenset(each for each in title.details if measure == MONEY.name or each in days or each[0].isdigit())


def _clauses(raw: str, claims: list[Claim], *, is_price: bool) -> Iterator[tuple[list[Claim], int, int]]:
    """Each price with the words since the last. Other figures share a clause, as in "from 9 to 5"."""
    start, own = 0, []
    for claim, following in zip(claims, [*claims[1:], None], strict=True):
        own.append(claim)
        if following is None:
            yield own, start, len(raw)
        elif comma := _CLAUSE_END.search(raw, claim.value.end, following.value.start):
            yield own, start, comma.start()
            start, own = comma.end(), []
        elif len(raw[claim.value.end : following.value.start].split()) > (1 if is_price else 2):
            yield own, start, claim.value.end
            start, own = claim.value.end, []


def _in_table(table: Table, language: str) -> Iterator[Statement]:
    rows, title = table.read_rows(), _analyzed(table.name, language)
    kinds = classify_columns(table.columns, rows)
    naming = kinds.item[-1:]
    for row in rows:
        name = _analyzed(" ".join(row.cells[at] for at in naming), language)
        labels = " ".join(cell for cell in row.cells if not _HAS_DIGIT.search(cell))
        if names_an_offer(labels):
            continue
        context = title.topics | _analyzed(labels, language).topics
        for at, (column, cell) in enumerate(zip(table.columns, row.cells, strict=True)):
            if at in naming or not _HAS_DIGIT.search(cell) or names_an_offer(column):
                continue
            found = {measure: tuple(map(_readings, each)) for measure, each in _figures(cell, language)[1].items()}
            heading = _analyzed(" ".join(price_qualifiers(column)), language)
            if at in kinds.prices and is_bare_number(cell):
                found = {MONEY.name: (frozenset([amount_in(cell)]),)}
            topics = name.topics | heading.topics if at in kinds.prices else name.topics or heading.topics
            text = " · ".join([*(row.cells[each] for each in naming), f"{column}: {cell}"])
            for measure, values in found.items():
                details = name.details | heading.details
                about = topics or title.topics or _unnamed(measure)
                yield Statement(table, text, measure, values, about, details, context | heading.topics, row.period)


@lru_cache(maxsize=2048)
def _figures(sentence: str, language: str) -> tuple[str, dict[str, list[Claim]]]:
    """The text as it was read, and its figures by measure."""
    text = Text(sentence, get_language(language))
    claims, figures = list(find_claims(text)), defaultdict(list)
    if any(claim.kind is DATE and _HAS_DIGIT.search(text.raw, *claim.value.span) for claim in claims):
        return text.raw, {}
    for claim in (each for one in claims for each in (one, as_length(text, one)) if each):
        if claim.kind in (MONEY, PERCENT, TIME):
            figures[claim.kind.name].append(claim)
        elif claim.kind is QUANTITY and (dimension := quantities_of(claim.value)[0].dimension) in _LENGTHS_OF_TIME:
            figures[f"length of {dimension}"].append(claim)
    return text.raw, dict(figures)


def _readings(claim: Claim) -> Readings:
    if claim.kind is QUANTITY:
        return frozenset(quantity.amount for quantity in quantities_of(claim.value))
    return frozenset(claim.value.readings)


@lru_cache(maxsize=2048)
def _analyzed(text: str, language: str) -> Analysis:
    return analyzer_for(language).analyze(words(text))
