"""The kinds of value, and the extraction of the values that a reply claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from guardrails.text import Text
from guardrails.values.addresses import ADDRESS
from guardrails.values.codes import CODE_ENDING, PASSWORD, REFERENCE
from guardrails.values.counts import COUNT
from guardrails.values.dates import DATE
from guardrails.values.links import EMAIL, LINK
from guardrails.values.long_codes import LONG_CODE, PAYMENT_CODE
from guardrails.values.money import MONEY
from guardrails.values.numbers import find_numerals
from guardrails.values.percent import PERCENT
from guardrails.values.phones import LONG_NUMBER, PHONE
from guardrails.values.quantities import QUANTITY
from guardrails.values.ratings import RATING
from guardrails.values.times import TIME, may_be_length
from guardrails.values.value import Value, ValueKind

# Where two kinds read the same characters, the earlier one has them.
KINDS = (
    PAYMENT_CODE,
    EMAIL,
    LINK,
    PASSWORD,
    LONG_CODE,
    MONEY,
    PERCENT,
    PHONE,
    RATING,
    DATE,
    TIME,
    CODE_ENDING,
    REFERENCE,
    LONG_NUMBER,
    QUANTITY,
    ADDRESS,
    COUNT,
)
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Claim:
    """A value that a reply asserts, and that therefore needs a source."""

    kind: ValueKind
    value: Value


def as_length(text: Text, claim: Claim) -> Claim | None:
    """The other reading of a time such as "2h30"."""
    lengths = text.extract(QUANTITY.find) if claim.kind is TIME and may_be_length(claim.value) else []
    return next((Claim(QUANTITY, value) for value in lengths if value.start == claim.value.start), None)


def find_claims(text: Text) -> Iterator[Claim]:
    """The values that a text asserts, in its order."""
    taken = bytearray(len(text.raw))
    claims = []
    numbers = [numeral.start for numeral in text.extract(find_numerals)]
    if text.has_digits:
        numbers += [digits.start() for digits in _DIGITS.finditer(text.folded)]
    has_free_number = bool(numbers)
    for kind in KINDS:
        # A kind that is written with a number can claim nothing once every number belongs to another.
        if kind.needs_number and not has_free_number and not (kind.named_in and text.has_any(*kind.named_in)):
            continue
        for value in text.extract(kind.find):
            if not value.is_tentative and not any(taken[value.start : value.end]):
                taken[value.start : value.end] = b"\x01" * (value.end - value.start)
                claims.append(Claim(kind, value))
        has_free_number = has_free_number and not all(map(taken.__getitem__, numbers))
    yield from sorted(claims, key=lambda claim: claim.value.start)
