"""Arithmetic on quantities and counts: what is left of an allowance, a layover, the nights of a stay."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, product
from math import isclose

from guardrails.evidence.operands import OperandFinder
from guardrails.evidence.tool_results import split_result
from guardrails.text import Text
from guardrails.values.counts import COUNT
from guardrails.values.dates import DATE
from guardrails.values.days import dates_of
from guardrails.values.kinds import Claim
from guardrails.values.quantities import DAY, HOUR, MONTH, QUANTITY, YEAR, quantities_of
from guardrails.values.times import TIME
from guardrails.values.value import Value, ValueKind

MOST_OPERANDS = 6
MOST_LISTED = 60
ROUNDING = Decimal("0.17")  # The most by which "about" may miss.
CONVERSION = Decimal("0.02")  # The most by which miles turned into kilometres may miss.

_LIST_ITEM = re.compile(r"^ {0,3}(?:[-•*]|\d\d?[.)]) ", re.MULTILINE)

Calculation = tuple[Decimal, str]


def derive_quantity(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    dimension, target, written = quantities_of(claim.value)[0]
    size = target / written if written else Decimal(1)
    is_hedged = reply.before(claim.value.start, "sums.hedges") is not None
    calculations = list(_from_quantities(reply, claim, supported, finder, size))
    if dimension in ("time", "months"):
        calculations += _between_dates(claim, supported, finder, dimension)
    if dimension == "time" and size == DAY:
        calculations += _listed_days(finder)
        calculations += _days_of_stay(reply, claim, finder)
    if dimension == "time" and target < 2 * DAY:
        calculations += (_length_of(start, end) for start, end in finder.time_ranges())
        # "A 2-hour layover" may round, as a stated length may not.
        rounding = HOUR / 2 if size == HOUR and (is_hedged or target % HOUR == 0) else 5 * is_hedged
        for result, formula in _between_times(claim, supported, finder):
            if abs(result - target) <= min(Decimal(rounding), target / 4):
                return formula
    exact = next((formula for result, formula in calculations if result == target), None)
    return exact or _rounded(claim, supported, finder, is_hedged)


def _nearest(kind: ValueKind, claim: Claim, supported: list[Claim]) -> list[Value]:
    values = [other.value for other in supported if other.kind is kind]
    return sorted(values, key=lambda value: abs(value.start - claim.value.start))[:MOST_OPERANDS]


def _alike(claim: Claim, supported: list[Claim], finder: OperandFinder) -> list[tuple[Decimal, Decimal]]:
    """The amounts in the claim's dimension that the conversation is about, each with its number as written."""
    dimension = quantities_of(claim.value)[0].dimension
    values = [*_nearest(QUANTITY, claim, supported), *finder.known(QUANTITY, dimension)]
    quantities = (quantities_of(value)[0] for value in values)
    return list(dict.fromkeys(item[1:] for item in quantities if item.dimension == dimension))[:MOST_OPERANDS]


def _from_quantities(
    reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder, size: Decimal
) -> Iterator[Calculation]:
    amounts = [amount for amount, _ in _alike(claim, supported, finder)]
    sentence = reply.sentence_at(claim.value.start)
    adds = reply.find("quantities.totals", sentence) is not None
    subtracts = reply.find("quantities.differences", sentence) is not None

    def shown(amount: Decimal) -> str:
        return f"{round(amount / size, 3).normalize():f}"

    for one, other in combinations(amounts, 2):
        if adds:
            yield one + other, f"{shown(one)} + {shown(other)}"
        if subtracts:
            yield abs(one - other), f"{shown(max(one, other))} − {shown(min(one, other))}"
    if adds and subtracts:
        for (one, other), third in product(combinations(amounts, 2), amounts):
            yield one + other - third, f"{shown(one)} + {shown(other)} − {shown(third)}"
    counts = finder.operands_for(claim, supported).counts if adds else finder.counts_before(claim)
    for amount, count in product(amounts, counts):
        yield amount * count, f"{count} × {shown(amount)}"


def _rounded(claim: Claim, supported: list[Claim], finder: OperandFinder, is_hedged: bool) -> str | None:
    """Derive a quantity by rounding or by a change of unit. "About 29 minutes" is not a way to say 30."""
    _, target, written = quantities_of(claim.value)[0]
    for amount, number in _alike(claim, supported, finder):
        sizes = sorted((amount * written, target * number))
        is_other_unit = not isclose(*sizes)  # A third of an hour has no exact decimal.
        # Hours make exact days, while pounds never make exact kilos.
        is_inexact = is_other_unit and bool(sizes[0]) and (ratio := sizes[1] / sizes[0]) != int(ratio)
        is_rounder = round(number) == written or (written % 10 == 0 and round(number, -1) == written)
        tolerance = ROUNDING if is_hedged and (is_other_unit or is_rounder) else CONVERSION * is_inexact
        if tolerance and abs(amount - target) <= target * tolerance:
            return f"≈ {number.normalize():f}"
    return None


def _between_dates(
    claim: Claim, supported: list[Claim], finder: OperandFinder, dimension: str
) -> Iterator[Calculation]:
    today = finder.evidence.case.today
    values = [*_nearest(DATE, claim, supported), *finder.known(DATE)][: 4 * MOST_OPERANDS]
    dates = list(dict.fromkeys(when for value in values for when in dates_of(value, today)[:1]))[:MOST_OPERANDS]
    if today and finder.reply.find("quantities.from_today", finder.reply.clause_at(claim.value.start)):
        dates.append(today)
    for first, last in combinations(sorted(set(dates)), 2):
        days, formula = (last - first).days, f"{last} − {first}"
        if dimension == "months":
            yield from ((Decimal(days * DAY // MONTH), formula), (Decimal(days * DAY // YEAR * 12), formula))
        else:
            yield Decimal(days * DAY), formula
            if today not in (first, last) and not finder.reply.find("quantities.nights", claim.value.span):
                yield Decimal((days + 1) * DAY), f"{formula} + 1"


def _days_of_stay(reply: Text, claim: Claim, finder: OperandFinder) -> Iterator[Calculation]:
    for nights in finder.stay_lengths():
        yield Decimal(nights * DAY), f"{nights} × 1 d"
        if nights > 1 and not reply.find("quantities.nights", claim.value.span):
            yield Decimal((nights + 1) * DAY), f"{nights} + 1"


def _listed_days(finder: OperandFinder) -> Iterator[Calculation]:
    """How many days a result lists, as in "it plays on 3 days"."""
    for call, lengths, _ in finder.evidence.row_counts[:1]:
        chunks = split_result(call, finder.evidence.language)[:MOST_LISTED]
        fields = (passage for chunk in chunks for passage in chunk.passages)
        dates = sum(len(passage.values(DATE)) for passage in fields if passage.is_field)
        yield from ((Decimal(length * DAY), f"{call.tool} [{length}]") for length in lengths if 1 < length <= dates)


def _between_times(claim: Claim, supported: list[Claim], finder: OperandFinder) -> Iterator[Calculation]:
    values = _nearest(TIME, claim, supported)
    if len(values) < 2:
        quoted = [fact.value for fact in finder.quoted(TIME)]
        values += [*finder.from_customer(TIME), *quoted, *finder.from_evidence(TIME)]
    times = list(dict.fromkeys(value.readings[0] for value in values))[:MOST_OPERANDS]
    for start, end in product([time for time in times if isinstance(time, int)], repeat=2):
        if start != end:
            yield _length_of(start, end)


def _length_of(start: int, end: int) -> Calculation:
    return Decimal((end - start) % DAY), f"{end // 60:02}:{end % 60:02} − {start // 60:02}:{start % 60:02}"


def derive_count(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    target = claim.value.number
    if len(_LIST_ITEM.findall(reply.raw)) == target:
        return " + ".join("1" * int(target))
    sentence = reply.sentence_at(claim.value.start)
    adds, subtracts = reply.find("quantities.totals", sentence), reply.find("quantities.differences", sentence)
    values = _nearest(COUNT, claim, supported)
    values += finder.known(COUNT) if adds or subtracts else finder.from_customer(COUNT)
    counts = [value.number for value in values if value.shares_unit(claim.value)][:MOST_OPERANDS]
    for one, other in combinations(sorted(counts, reverse=True), 2):
        # "2 adults and 1 child" are 3 people, whether or not the reply speaks of a total.
        for result, sign, fits in ((one + other, "+", True), (one - other, "−", subtracts), (one * other, "×", adds)):
            if fits and result == target:
                return f"{one} {sign} {other}"
    return None
