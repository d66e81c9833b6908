"""`Value`, which is extracted from a text, and `ValueKind`, which each kind's module defines."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from guardrails.text import Span, Text
from plumbing.text import fold


@dataclass(slots=True)
class Value:
    start: int
    end: int
    readings: tuple[Hashable, ...]  # What it may mean, likeliest first: "at 7" is 07:00 or 19:00.
    units: frozenset[str] = frozenset()  # Its currencies, its year or what it counts. Empty when unstated.
    # A guess, such as a bare number in a price list. It can support a claim, but is never held against a reply.
    is_tentative: bool = False

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def number(self) -> Decimal:
        """The likeliest reading of a value of a numeric kind."""
        reading = self.readings[0]
        return reading if isinstance(reading, Decimal) else Decimal(str(reading))

    def agrees_with(self, other: "Value") -> bool:
        return self.shares_unit(other) and any(reading in other.readings for reading in self.readings)

    def shares_unit(self, other: "Value") -> bool:
        return not self.units or not other.units or not self.units.isdisjoint(other.units)


class Label(NamedTuple):
    """What a tool result says about one of its fields."""

    key: str = ""
    outer_keys: tuple[str, ...] = ()  # Nearest first, ending with the tool's name.
    currency: str = ""  # From a "currency" field beside or above it.


def _default_keys(value: Value, today: date | None) -> Iterable[Hashable]:
    return value.readings


@dataclass(frozen=True, slots=True)
class ValueKind:
    name: str
    # Extracts every value of this kind from a text.
    find: Callable[[Text], Iterator[Value]]
    # Characters that most spellings of a value hold. Passages that have them are read first.
    hints: Callable[[Value], tuple[str, ...]]
    # The value of a field that holds only a number, if its label allows this kind.
    parse_field: Callable[[str, Label], Value | None] | None = None
    # Where a text states a claimed value. For kinds that are compared letter by letter and need no parsing.
    locate: Callable[[Value, Text], Iterable[Value]] | None = None
    # Whether one row's value is wrong for another row.
    belongs_to_row: bool = True
    # Whether a text with no number in it is sure to claim nothing of this kind.
    needs_number: bool = False
    # The exceptions to that: the language's tables of phrases that give such a value without a number, as "noon" does.
    named_in: tuple[str, ...] = ()
    # A fact supports a claim when they share a key. The two functions differ where one may say less than the
    # other: "2027-03-10" supports "the 10th".
    claim_keys: Callable[[Value, date | None], Iterable[Hashable]] = _default_keys
    fact_keys: Callable[[Value, date | None], Iterable[Hashable]] = _default_keys

    def supporting(self, claim: Value, values: Iterable[Value], today: date | None) -> Iterator[Value]:
        keys = set(self.claim_keys(claim, today))
        return (
            value for value in values if not keys.isdisjoint(self.fact_keys(value, today)) and value.shares_unit(claim)
        )


def values_in(text: Text, find: Callable[[Text], Iterator[Value]], span: Span) -> list[Value]:
    return [value for value in text.extract(find) if span[0] <= value.start < span[1]]


def spaced_key(key: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])|_", " ", key)


@lru_cache(maxsize=4096)
def key_words(key: str) -> frozenset[str]:
    """The words of "pricePerNight" or "preços_por_noite", each also without a plural "s"."""
    words = re.findall("[a-z]+|%", fold(spaced_key(key)))
    return frozenset(words) | {word.removesuffix("s") for word in words}
