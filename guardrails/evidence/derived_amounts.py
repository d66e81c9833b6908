"""Arithmetic on money and percentages. Formulas and operands are few, so that a wrong total rarely fits by chance."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain, combinations, permutations, product

from guardrails.evidence.named_records import NamedRecords
from guardrails.evidence.operands import OperandFinder, Operands
from guardrails.text import Text
from guardrails.values.kinds import Claim
from guardrails.values.money import CENT

ROUNDING = Decimal("0.05")  # The most by which "about" may miss.
HEDGE_REACH = 24  # Characters, so that it covers both ends of a range.

# A result, the way to write its sum, and the numbers that go into that.
Calculation = tuple[Decimal, str, tuple[Decimal | int, ...]]


def derive_amount(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    operands, target = finder.operands_for(claim, supported), claim.value.number
    has_cue = _cues(reply, claim)
    calculations = chain(
        _amounts(operands, has_cue),
        _of_named_records(finder.records, claim, operands, has_cue),
        _of_own_amounts(reply, claim, finder),
    )
    formula = _first_match(calculations, target, CENT)
    if formula is None and reply.find("sums.hedges", (max(0, claim.value.start - HEDGE_REACH), claim.value.start)):
        # "About 60" for 59.90: the claim is the amount rounded at its last digit that is not zero.
        step = Decimal(10) ** int(target.normalize().as_tuple().exponent)
        amounts = ((amount, "≈ {}", (amount,)) for amount in (*operands.shown, *operands.discussed))
        return _first_match(amounts, target, min(step, target * ROUNDING))
    return formula


def derive_share(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    calculations = _shares(finder.operands_for(claim, supported), _cues(reply, claim))
    return _first_match(calculations, claim.value.number, Decimal("0.5"))


def _cues(reply: Text, claim: Claim) -> Callable[[str], bool]:
    """A test of whether the claim's line, the line above or the question has a word for a kind of sum."""
    line_start, line_end = reply.line_at(claim.value.start)
    span = reply.line_at(max(0, line_start - 1))[0], line_end
    return lambda key: reply.mentions(key, span)


def _first_match(calculations: Iterator[Calculation], target: Decimal, tolerance: Decimal) -> str | None:
    for result, layout, numbers in calculations:
        if abs(result - target) < tolerance:
            return layout.format(*(f"{Decimal(number).normalize():f}" for number in numbers))
    return None


def _amounts(operands: Operands, has_cue: Callable[[str], bool]) -> Iterator[Calculation]:
    shown, counts = operands.shown, operands.counts
    amounts = list(dict.fromkeys([*shown, *operands.discussed]))
    adds, subtracts = has_cue("sums.totals"), has_cue("sums.differences")
    for amount, count in product(amounts, counts):
        yield amount * count, "{} × {}", (count, amount)
    if has_cue("sums.parts"):
        for amount, count in product(amounts, counts):
            yield amount / count, "{} ÷ {}", (amount, count)
    yield from _percentages(amounts, operands)
    yield from (_total(tuple(column)) for column in operands.columns if len(column) > 1)
    if subtracts:
        for larger, smaller in permutations(amounts, 2):
            yield larger - smaller, "{} − {}", (larger, smaller)
    if adds:
        yield from _totals(shown, amounts)
    # Longer sums only from amounts that the reply shows, or from a handful.
    few = amounts if len(amounts) <= 5 else list(dict.fromkeys(shown))[:6]
    if adds or subtracts:
        yield from _two_steps(few, counts, subtracts)


def _of_own_amounts(reply: Text, claim: Claim, finder: OperandFinder) -> Iterator[Calculation]:
    clause = reply.clause_at(claim.value.start)
    if reply.find("sums.totals", clause) and not reply.find("money.topics", clause) and len(finder.own_amounts) > 1:
        yield _total(tuple(finder.own_amounts))


def _of_named_records(
    records: NamedRecords, claim: Claim, operands: Operands, has_cue: Callable[[str], bool]
) -> Iterator[Calculation]:
    """Sums over the records that the conversation names by their codes, such as two flights or an exchange's items."""
    for prices in records.columns_beside(claim):
        total, layout, terms = _total(tuple(prices))
        yield total, layout, terms
        yield from ((total * count, f"{{}} × ({layout})", (count, *terms)) for count in operands.counts)
    for column, count in product(operands.columns, operands.counts[:2]):
        total, layout, terms = _total(tuple(column))
        yield total * count, f"{{}} × ({layout})", (count, *terms)
    # With cents a chance match is a hundred times rarer, so more of them may be tried.
    if claim.value.number % 1 == 0 or not (has_cue("sums.differences") or has_cue("sums.totals")):
        return
    prices = records.prices_near(claim)
    for one, other in combinations(prices, 2):
        yield abs(one - other), "{} − {}", (max(one, other), min(one, other))
    swaps = list(combinations(prices[:8], 2))
    for (one, other), (third, fourth) in combinations(swaps, 2):
        if {one, other}.isdisjoint((third, fourth)):
            yield abs(one + other - third - fourth), "({} + {}) − ({} + {})", (one, other, third, fourth)
    for size in (2, 3, 4):
        yield from map(_total, combinations(prices[:6], size))


def _percentages(amounts: list[Decimal], operands: Operands) -> Iterator[Calculation]:
    for amount, share in product(amounts, operands.shares):
        for count in (1, *operands.counts[:2]):
            base, written = amount * count, "{1}" if count == 1 else "{2} × {1}"
            yield base * share / 100, f"{{0}}% × {written}", (share, amount, count)
            yield base * (100 - share) / 100, f"{written} − {{0}}%", (share, amount, count)
            yield base * (100 + share) / 100, f"{written} + {{0}}%", (share, amount, count)


def _total(terms: tuple[Decimal, ...]) -> Calculation:
    return sum(terms, Decimal(0)), " + ".join(["{}"] * len(terms)), terms


def _totals(shown: list[Decimal], amounts: list[Decimal]) -> Iterator[Calculation]:
    yield from map(_total, combinations(amounts, 2))
    for start, end in combinations(range(len(shown) + 1), 2):
        if end - start > 1:
            yield _total(tuple(shown[start:end]))
    if len(amounts) <= 7:
        yield from map(_total, combinations(amounts, 3))
    # With cents a chance match is a hundred times rarer, so more choices of the amounts shown may be tried.
    has_cents = sum(amount % 1 != 0 for amount in shown) * 2 > len(shown)
    if has_cents or len(shown) <= 6:
        for size in (3, 4, 5):
            yield from map(_total, combinations(shown, size))


def _two_steps(amounts: list[Decimal], counts: list[int], subtracts: bool) -> Iterator[Calculation]:
    for (one, other), count in product(permutations(amounts, 2), counts[:3]):
        yield one * count + other, "{} × {} + {}", (count, one, other)
        yield (one + other) * count, "{} × ({} + {})", (count, one, other)
        if subtracts:
            yield (one - other) * count, "{} × ({} − {})", (count, one, other)
            yield abs(one * count - other), "{} × {} − {}", (count, one, other)
    for count, other_count in permutations(counts[:3], 2):
        for amount in amounts:
            yield amount * count * other_count, "{} × {} × {}", (count, other_count, amount)
        for one, other in combinations(amounts, 2):
            yield one * count + other * other_count, "{} × {} + {} × {}", (count, one, other_count, other)
    if subtracts:
        for first, second in combinations(amounts, 2):
            for third in amounts:
                if third not in (first, second):
                    yield abs(first + second - third), "{} + {} − {}", (first, second, third)


def _shares(operands: Operands, has_cue: Callable[[str], bool]) -> Iterator[Calculation]:
    if has_cue("sums.differences"):
        for share in operands.shares:
            yield 100 - share, "100% − {}%", (share,)
    for part, whole in permutations(operands.shown[:4], 2):
        if 0 < part < whole:
            yield part / whole * 100, "{} ÷ {}", (part, whole)
            yield (whole - part) / whole * 100, "1 − {} ÷ {}", (part, whole)
