"""Times worked out from another time and a length: "starts at 14:00 and takes 40 minutes, so ends at 14:40"."""

from collections.abc import Iterator
from itertools import product

from guardrails.evidence.operands import OperandFinder
from guardrails.text import Text
from guardrails.values.kinds import Claim
from guardrails.values.quantities import QUANTITY, quantities_of
from guardrails.values.times import DAY, TIME
from guardrails.values.value import Value

MOST_TIMES = 4
MOST_LENGTHS = 3


def derive_time(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    """The length stands in the reply or the question, or, for the time when something ends, in the evidence."""
    sourced = {other.value.start for other in supported}
    # A length that the reply invents would otherwise prove the time, and the time the length.
    shown = [value for value in reply.read(QUANTITY.find) if value.is_tentative or value.start in sourced]
    stated = [*_lengths(reply, shown), *_lengths(reply.heading, reply.heading.read(QUANTITY.find))]
    if not stated and reply.find("time.outcomes", reply.sentence_at(claim.value.start)):
        facts = (quantities_of(value)[0] for value in finder.few(QUANTITY, "time"))
        stated = [int(length.amount) for length in facts if length.amount < DAY]
    lengths = stated[:MOST_LENGTHS]
    if not lengths:
        return None
    times = [other.value for other in supported if other.kind is TIME]
    times = times or [fact.value for fact in finder.quoted(TIME)] or finder.few(TIME)
    starts = [start for value in times[:MOST_TIMES] for start in value.readings if isinstance(start, int)]
    for start, length, sign in product(starts, lengths, (1, -1)):
        if (start + sign * length) % DAY in claim.value.readings:
            return f"{start // 60:02}:{start % 60:02} {'+' if sign > 0 else '−'} {length} min"
    return None


def _lengths(text: Text, quantities: list[Value]) -> Iterator[int]:
    """In minutes."""
    times = {value.start for value in text.read(TIME.find) if not value.is_tentative}
    for value in quantities:
        dimension, minutes, _ = quantities_of(value)[0]
        if dimension == "time" and minutes < DAY and value.start not in times:
            yield int(minutes)
