"""Compares two rates so that the interval holds however often anyone looks. Plain functions over counts.

It is the asymptotic confidence sequence of Waudby-Smith et al., arXiv 2103.06476.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

ALPHA = 0.05
FEWEST_IN_AN_ARM = 20  # The sequence rests on a normal approximation.

# The safety stop acts with nobody watching, so it asks for more certainty, and for a gap that matters.
_SAFETY_ALPHA = 0.01
_CLEAR_GAP = 0.05
_TIGHTEST_AT = 500  # Contacts: a few weeks of a small business's traffic.
_SPLIT_ALPHA = 0.001
_MOST_CONTACTS_PROJECTED = 10_000_000


@dataclass(frozen=True)
class Tally:
    contacts: int = 0
    hits: int = 0

    @property
    def rate(self) -> float:
        return self.hits / self.contacts

    @property
    def variance_of_rate(self) -> float:
        """The variance with one hit and one miss added, or a few contacts who all agree would look like certainty."""
        smoothed = (self.hits + 1) / (self.contacts + 2)
        return smoothed * (1 - smoothed) / self.contacts


@dataclass(frozen=True)
class Period:
    """The contacts who all had the same chance of B."""

    share_b: float
    a: Tally
    b: Tally

    @property
    def contacts(self) -> int:
        return self.a.contacts + self.b.contacts

    @property
    def variance_of_difference(self) -> float:
        """The variance, floored at that of equal arms: a small arm on a lucky run looks steadier than it is."""
        both = Tally(self.contacts, self.a.hits + self.b.hits)
        if_equal = both.variance_of_rate * self.contacts**2 / (self.a.contacts * self.b.contacts)
        return max(self.a.variance_of_rate + self.b.variance_of_rate, if_equal)


@dataclass(frozen=True)
class Comparison:
    """A's rate against B's. Both weigh the periods alike, so a busy or easy week favours neither arm."""

    rate_a: float
    rate_b: float
    contacts_a: int
    contacts_b: int
    standard_error: float
    information: float
    alpha: float

    @property
    def difference(self) -> float:
        return self.rate_b - self.rate_a

    @property
    def is_enough(self) -> bool:
        return min(self.contacts_a, self.contacts_b) >= FEWEST_IN_AN_ARM

    @property
    def low(self) -> float:
        return max(self.difference - self.radius(), -1) if self.is_enough else -1

    @property
    def high(self) -> float:
        return min(self.difference + self.radius(), 1) if self.is_enough else 1

    def radius(self, growth: float = 1) -> float:
        """Half the interval's width, now or with `growth` times the contacts."""
        return self.standard_error / math.sqrt(growth) * _standard_errors(self.information * growth, self.alpha)


class Conclusion(StrEnum):
    B_IS_BETTER = "b_is_better"
    A_IS_BETTER = "a_is_better"
    NO_REAL_DIFFERENCE = "no_real_difference"
    TOO_EARLY = "too_early"


def information_in(contacts_a: float, contacts_b: float) -> float:
    """The number of evenly split contacts that would tell as much. It is a period's Mantel-Haenszel weight."""
    return 4 * contacts_a * contacts_b / (contacts_a + contacts_b)


def compare(periods: Iterable[Period], *, alpha: float = ALPHA) -> Comparison | None:
    """Compare the arms over all periods. None until some period has a contact in each arm."""
    if not (usable := [period for period in periods if period.a.contacts and period.b.contacts]):
        return None
    # With these weights information only ever grows, as the sequence's clock must, whatever the shares do.
    amounts = [information_in(period.a.contacts, period.b.contacts) for period in usable]
    total = sum(amounts)
    weighted = [(amount / total, period) for amount, period in zip(amounts, usable, strict=True)]
    return Comparison(
        rate_a=sum(weight * period.a.rate for weight, period in weighted),
        rate_b=sum(weight * period.b.rate for weight, period in weighted),
        contacts_a=sum(period.a.contacts for period in usable),
        contacts_b=sum(period.b.contacts for period in usable),
        standard_error=math.sqrt(sum(weight**2 * period.variance_of_difference for weight, period in weighted)),
        information=total,
        alpha=alpha,
    )


def conclude(comparison: Comparison | None, *, smallest_difference: float) -> Conclusion:
    if comparison is None:
        return Conclusion.TOO_EARLY
    if comparison.low > 0:
        return Conclusion.B_IS_BETTER
    if comparison.high < 0:
        return Conclusion.A_IS_BETTER
    is_small = -smallest_difference < comparison.low and comparison.high < smallest_difference
    return Conclusion.NO_REAL_DIFFERENCE if is_small else Conclusion.TOO_EARLY


def clearly_higher(periods: Iterable[Period]) -> Literal["a", "b"] | None:
    """The arm with so much more of some harm that it should be stopped."""
    harm = compare(periods, alpha=_SAFETY_ALPHA)
    if harm and harm.low > _CLEAR_GAP:
        return "b"
    return "a" if harm and harm.high < -_CLEAR_GAP else None


def contacts_still_needed(comparison: Comparison, *, smallest_difference: float) -> int:
    """An estimate of the further contacts needed for any conclusion, if the rates stay as they are."""
    seen = abs(comparison.difference)
    wanted_radius = max(seen, smallest_difference - seen)
    contacts = comparison.contacts_a + comparison.contacts_b
    growth = max(FEWEST_IN_AN_ARM / min(comparison.contacts_a, comparison.contacts_b), 1)
    while comparison.radius(growth) >= wanted_radius and contacts * growth < _MOST_CONTACTS_PROJECTED:
        growth *= 1.02
    return math.ceil(contacts * (growth - 1))


def is_split_wrong(periods: Iterable[Period]) -> bool:
    """Whether B has more or fewer contacts than chance explains, in any period."""
    for period in periods:
        spread = math.sqrt(period.contacts * period.share_b * (1 - period.share_b))
        surplus = abs(period.b.contacts - period.contacts * period.share_b)
        # The slack of 3 is for a small share, where the normal curve's tail is too thin.
        if period.contacts and surplus > 3 + spread * _standard_errors(period.contacts, _SPLIT_ALPHA):
            return True
    return False


def _standard_errors(contacts: float, alpha: float) -> float:
    """The critical value, in place of a fixed test's 1.96. It is least, about 3, near `_TIGHTEST_AT`."""
    surprise = -2 * math.log(alpha)
    scaled = contacts * (surprise + math.log(surprise + 1)) / _TIGHTEST_AT
    return math.sqrt(2 * (scaled + 1) / scaled * math.log(math.sqrt(scaled + 1) / alpha))
