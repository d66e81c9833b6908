"""Finds two texts that give one subject different prices, times, percentages or periods.

Two tables' prices are left to `price_conflicts`, which knows their rows and columns. When in doubt it says nothing,
since staff stop reading warnings that are mostly wrong.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from guardrails.values.money import MONEY
from scenarios.knowledge.statements import Readings, Statement, statements_of
from scenarios.models import Article, Table
from scenarios.text.analysis import analyzer_for

_MOST_SHOWN = 10
_MOST_COMPARED = 20  # For each word, so that the cost grows no faster than the text.


@dataclass(frozen=True)
class Contradiction:
    new: Statement
    other: Statement
    is_other_new: bool

    def __str__(self) -> str:
        return " ≠ ".join(f"“{each.text}” ({each.row})" for each in (self.new, self.other))


def find_contradictions(
    new: Sequence[Article | Table], stored: Sequence[Article | Table], *, language: str, today: date
) -> list[Contradiction]:
    """Among `new`, and between them and `stored`. The first few only."""
    days = analyzer_for(language).days
    earlier: dict[tuple[str, str, bool], list[tuple[Statement, bool]]] = defaultdict(list)

    def contradictions() -> Iterator[Contradiction]:
        seen = set()
        for is_new, row in (*((False, row) for row in stored if new), *((True, row) for row in new)):
            is_table = isinstance(row, Table)
            statements = [each for each in statements_of(row, language) if each.period.last >= today]
            for one in statements if is_new else ():
                sides = (False,) if is_table and one.measure == MONEY.name else (False, True)
                keys = ((one.measure, topic, side) for topic in sorted(one.topics) for side in sides)
                for other, is_other_new in dict.fromkeys(
                    pair for key in keys for pair in earlier.get(key, [])[:_MOST_COMPARED]
                ):
                    if _disagree(one, other) and _same_subject(one, other, days) and (one.text, other.text) not in seen:
                        seen.add((one.text, other.text))
                        yield Contradiction(one, other, is_other_new)
            for one in statements:
                for topic in one.topics:
                    earlier[one.measure, topic, is_table].append((one, is_new))

    return list(islice(contradictions(), _MOST_SHOWN))


def _disagree(one: Statement, other: Statement) -> bool:
    """Narrower dates replace wider ones, so an offer for January contradicts nothing."""

    def has_its_own(ours: Sequence[Readings], theirs: Sequence[Readings]) -> bool:
        return any(all(value.isdisjoint(each) for each in theirs) for value in ours)

    ours, theirs = one.period, other.period
    hold_together = ours == theirs or (ours.overlaps(theirs) and not (ours.covers(theirs) or theirs.covers(ours)))
    return hold_together and has_its_own(one.values, other.values) and has_its_own(other.values, one.values)


def _same_subject(one: Statement, other: Statement, days: frozenset[str]) -> bool:
    is_price, shared = one.measure == MONEY.name, len(one.topics & other.topics)
    details = one.details ^ other.details
    if any(detail in days or detail[0].isdigit() for detail in details):
        return False
    if details and (is_price or not (details <= one.details or details <= other.details)):
        return False
    pairs = ((one, other), (other, one))
    # "North zone" and "south zone" each have a word of their own. One word more makes another item of a price list.
    fewer, more = sorted(len(ours.topics - theirs.topics - theirs.context) for ours, theirs in pairs)
    if (fewer and shared < 3 * more + 1) or more > (shared // 3 if is_price else shared):
        return False
    # The same words under two titles, such as "fast for 8 hours" under two examinations, are about two things.
    if all(ours.context - theirs.topics - theirs.context - ours.topics for ours, theirs in pairs):
        is_one_source = one.row.source_id is not None and one.row.source_id == other.row.source_id
        return not is_one_source and one.context.isdisjoint(other.context - other.topics) and (is_price or shared > 1)
    return True
