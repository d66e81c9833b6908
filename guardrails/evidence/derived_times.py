"""Arithmetic on times of day: "starts at 14:00 and takes 40 minutes, so ends at 14:40"."""

from collections.abc import Iterator
from itertools import product

from guardrails.evidence.derived_quantities import derive_quantity
from guardrails.evidence.operands import OperandFinder
from guardrails.text import Span, Text
from guardrails.text.stems import roots_of
from guardrails.values.kinds import Claim, as_length
from guardrails.values.quantities import QUANTITY, quantities_of
from guardrails.values.times import DAY, TIME
from guardrails.values.value import Value

MOST_TIMES = 4
MOST_LENGTHS = 3


def derive_time(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    length = as_length(reply, claim)
    return (
        _by_length(reply, claim, supported, finder)
        or _by_offset(reply, claim, supported, finder)
        or (derive_quantity(reply, length, supported, finder) if length else None)
    )


def _by_length(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    """Derive a time from a length in the reply or the question, or, for an ending time, in the evidence."""
    sourced = {other.value.start for other in supported}
    # A length that the reply invents would otherwise prove the time, and the time the length.
    shown = [value for value in reply.extract(QUANTITY.find) if value.is_tentative or value.start in sourced]
    stated = [*_lengths(reply, shown), *_lengths(reply.preceding, reply.preceding.extract(QUANTITY.find))]
    is_an_end = reply.mentions("time.outcomes", reply.sentence_at(claim.value.start))
    if not stated and is_an_end:
        facts = (quantities_of(value)[0] for value in finder.from_evidence(QUANTITY, "time"))
        stated = [int(length.amount) for length in facts if length.amount < DAY]
    return _shifted(claim, [sign * length for length in stated[:MOST_LENGTHS] for sign in (1, -1)], supported, finder)


def _by_offset(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    """Derive a time from an offset in the evidence: "last entry is 30 minutes before closing"."""
    said = _roots(reply, reply.clause_at(claim.value.start))
    if reply.before(claim.value.start, "columns.any"):
        return None
    if any(other.kind is TIME for other in supported):  # With the other time beside it, the question may name it.
        said |= _roots(reply.preceding, reply.preceding.whole)
    shifts = []
    for fact in finder.evidence.facts(QUANTITY):
        text, (dimension, minutes, _) = fact.passage.text, quantities_of(fact.value)[0]
        if dimension == "time" and minutes < DAY and (offset := text.after(fact.value.end, "time.offsets")):
            subject = text.clause_at(fact.value.start)[0], fact.value.start
            if not said.isdisjoint(_roots(text, subject)):
                shifts.append(int(minutes) * text.language.meanings("time.offsets")[offset[1]])
    return _shifted(claim, shifts[:MOST_LENGTHS], supported, finder)


def _roots(text: Text, span: Span) -> frozenset[str]:
    return roots_of(" ".join(word for word in text.words_in(span) if len(word) > 2), text.language)


def _shifted(claim: Claim, shifts: list[int], supported: list[Claim], finder: OperandFinder) -> str | None:
    if not shifts:
        return None
    times = [other.value for other in supported if other.kind is TIME]
    times = times or [fact.value for fact in finder.quoted(TIME)] or finder.known(TIME)
    starts = [start for value in times[:MOST_TIMES] for start in value.readings if isinstance(start, int)]
    for start, shift in product(starts, shifts):
        if (start + shift) % DAY in claim.value.readings:
            return f"{start // 60:02}:{start % 60:02} {'+' if shift > 0 else '−'} {abs(shift)} min"
    return None


def _lengths(text: Text, quantities: list[Value]) -> Iterator[int]:
    """The quantities that are lengths of under a day, in minutes."""
    times = {value.start for value in text.extract(TIME.find) if not value.is_tentative}
    for value in quantities:
        dimension, minutes, _ = quantities_of(value)[0]
        if dimension == "time" and minutes < DAY and value.start not in times:
            yield int(minutes)
