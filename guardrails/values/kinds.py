"""The kinds of value that a reply can claim."""

from collections.abc import Iterator
from dataclasses import dataclass

from guardrails.text import Text
from guardrails.values.codes import CODE_ENDING, PASSWORD, REFERENCE
from guardrails.values.money import MONEY
from guardrails.values.percent import PERCENT
from guardrails.values.times import TIME
from guardrails.values.value import Kind, Value

# Where two kinds read the same characters, the earlier one has them.
KINDS = (
    PASSWORD,
    MONEY,
    PERCENT,
    TIME,
    CODE_ENDING,
    REFERENCE,
)


@dataclass(slots=True, eq=False)
class Claim:
    kind: Kind
    value: Value


def find_claims(text: Text) -> Iterator[Claim]:
    """The values that a text asserts, in its order."""
    taken = bytearray(len(text.raw))
    claims = []
    for kind in KINDS:
        for value in text.read(kind.find):
            if not value.is_tentative and not any(taken[value.start : value.end]):
                taken[value.start : value.end] = b"\x01" * (value.end - value.start)
                claims.append(Claim(kind, value))
    yield from sorted(claims, key=lambda claim: claim.value.start)
