"""Times worked out from another time and a length: "starts at 14:00 and takes 40 minutes, so ends at 14:40"."""

from collections.abc import Iterator
from itertools import islice, product

from guardrails.evidence.operands import OperandFinder
from guardrails.text import Text
from guardrails.values.kinds import Claim
from guardrails.values.numbers import find_numerals
from guardrails.values.times import DAY, TIME

MOST_TIMES = 4
MOST_LENGTHS = 3


def derive_time(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    """The length must stand in the reply or in the question, and the time in the reply or in a recent message."""
    lengths = list(islice((length for text in (reply, reply.heading) for length in _lengths(text)), MOST_LENGTHS))
    if not lengths:
        return None
    times = [other.value for other in supported if other.kind is TIME] or [fact.value for fact in finder.quoted(TIME)]
    starts = [start for value in times[:MOST_TIMES] for start in value.readings if isinstance(start, int)]
    for start, length, sign in product(starts, lengths, (1, -1)):
        if (start + sign * length) % DAY in claim.value.readings:
            return f"{start // 60:02}:{start % 60:02} {'+' if sign > 0 else '−'} {length} min"
    return None


def _lengths(text: Text) -> Iterator[int]:
    """In minutes."""
    times = {value.start for value in text.read(TIME.find) if not value.is_tentative}
    for numeral in text.read(find_numerals):
        if numeral.start not in times and (unit := text.after(numeral.end, "time.lengths")):
            yield int(numeral.readings[0] * text.language.meanings("time.lengths")[unit[1]])
    for phrase in text.language.anywhere("time.named_lengths").finditer(text.folded):
        yield text.language.meanings("time.named_lengths")[phrase[0]]
