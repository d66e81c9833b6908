"""Seeded experiments with a look every day: how often equal arms name a winner, and how soon unequal ones do."""

import argparse
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist, median

import numpy as np

from workbench.experiments.statistics import (
    ALPHA,
    Conclusion,
    Period,
    Tally,
    clearly_higher,
    compare,
    conclude,
    is_split_wrong,
)

WINNERS = (Conclusion.A_IS_BETTER, Conclusion.B_IS_BETTER)

_FIXED_TEST_LIMIT = NormalDist().inv_cdf(1 - ALPHA / 2)


@dataclass(frozen=True)
class World:
    """Each function takes the day."""

    rate_a: Callable[[int], float]
    lift: float = 0
    share_b: Callable[[int], float] = lambda day: 0.5
    contacts_a_day: int = 30
    days: int = 365

    @cached_property
    def by_day(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([*map(self.rate_a, range(self.days))]), np.array([*map(self.share_b, range(self.days))])


EQUAL_ARMS = {
    "60%, split evenly": World(lambda day: 0.6),
    "5%, split evenly": World(lambda day: 0.05),
    "60%, a tenth to B": World(lambda day: 0.6, share_b=lambda day: 0.1),
    "90%, a tenth to B": World(lambda day: 0.9, share_b=lambda day: 0.1),
    "2%, a twentieth to B": World(lambda day: 0.02, share_b=lambda day: 0.05),
    "40% then 70%, as B's share rises": World(
        lambda day: 0.4 if day < 14 else 0.7, share_b=lambda day: 0.1 if day < 14 else 0.8
    ),
    "Drifting, with a new share each week": World(
        lambda day: 0.5 + 0.3 * math.sin(day / 20), share_b=lambda day: (1 + day // 7 * 7 % 19) / 20
    ),
    "60%, 300 contacts a day": World(lambda day: 0.6, contacts_a_day=300),
    "60%, a look after each of 5,000": World(lambda day: 0.6, contacts_a_day=1, days=5000),
}


class Run:
    """One experiment's running counts, by day and period. Every verdict on them comes from the product's own code."""

    def __init__(self, world: World, seed: int) -> None:
        chance, (rates, shares) = np.random.default_rng(seed), world.by_day
        b = chance.binomial(world.contacts_a_day, shares)
        a = world.contacts_a_day - b
        daily = np.stack([a, chance.binomial(a, rates), b, chance.binomial(b, rates + world.lift)], axis=1)
        self._shares = np.unique(shares)
        self._counts = np.cumsum(daily[:, None, :] * (shares[:, None] == self._shares)[:, :, None], axis=0)

    def looks(self, days: Iterable[int]) -> Iterator[list[Period]]:
        for day in days:
            rows = zip(self._shares.tolist(), self._counts[day].tolist(), strict=True)
            yield [Period(share, Tally(*counts[:2]), Tally(*counts[2:])) for share, counts in rows]

    def striking_looks(self) -> Iterator[list[Period]]:
        """Those at which an ordinary 95% test names a winner. The sequence is stricter, so it needs no others."""
        a, hits_a, b, hits_b = self._counts.astype(float).transpose(2, 0, 1)
        contacts = np.maximum(a + b, 1)
        rate = (hits_a + hits_b) / contacts
        surplus = (hits_b - b * rate).sum(axis=1)
        variance = (a * b / contacts * rate * (1 - rate)).sum(axis=1)
        return self.looks(np.flatnonzero(surplus**2 > _FIXED_TEST_LIMIT**2 * variance))


def first_winner(looks: Iterable[list[Period]]) -> tuple[Conclusion, int] | None:
    """With the contacts that it took. It keeps looking even after "no real difference"."""
    for periods in looks:
        if (answer := conclude(compare(periods), smallest_difference=0.05)) in WINNERS:
            return answer, sum(period.contacts for period in periods)
    return None


def first_safety_stop(looks: Iterable[list[Period]]) -> int | None:
    """The contacts that it took, with the world's rate as that of one harm."""
    return next((sum(period.contacts for period in periods) for periods in looks if clearly_higher(periods)), None)


def fixed_size(rate_a: float, rate_b: float, *, power: float) -> int:
    variance = rate_a * (1 - rate_a) + rate_b * (1 - rate_b)
    return 2 * math.ceil((_FIXED_TEST_LIMIT + NormalDist().inv_cdf(power)) ** 2 * variance / (rate_b - rate_a) ** 2)


def report_equal_arms(seeds: range) -> float:
    """Returns the worst share of false winners."""
    print(f"Of {len(seeds)} experiments with equal arms, at 30 contacts a day for a year, how many ever have…")
    print(f"  {'':40}{'a winner':>10}{'a safety stop':>15}")
    worst = 0.0
    for name, world in EQUAL_ARMS.items():
        winners = stops = 0
        for seed in seeds:
            looks, other_harm = list(Run(world, seed).striking_looks()), Run(world, len(seeds) + seed)
            winners += first_winner(looks) is not None
            stops += bool(first_safety_stop(looks) or first_safety_stop(other_harm.striking_looks()))
        print(f"  {name:40}{winners / len(seeds):10.2%}{stops / len(seeds):15.2%}")
        worst = max(worst, winners / len(seeds))

    even, uneven = EQUAL_ARMS["60%, split evenly"], EQUAL_ARMS["60%, a tenth to B"]
    fooled = sum(any(look.is_enough for look in map(compare, Run(even, s).striking_looks()) if look) for s in seeds)
    print(f"  {'A fixed-size test, looked at daily':40}{fooled / len(seeds):10.2%}")
    warned = sum(any(map(is_split_wrong, Run(uneven, seed).looks(range(uneven.days)))) for seed in seeds)
    print(f"A fair split, with a tenth to B, is ever called wrong in {warned / len(seeds):.2%}")
    return worst


def report_unequal_arms(seeds: range) -> None:
    better = replace(EQUAL_ARMS["60%, split evenly"], lift=0.1)
    found = [first_winner(Run(better, seed).striking_looks()) for seed in seeds]
    contacts = sorted(one[1] if one and one[0] == Conclusion.B_IS_BETTER else math.inf for one in found)
    print(f"60% against 70%: B is found in {sum(map(math.isfinite, contacts)) / len(seeds):.1%}")
    print(f"  after a median of {median(contacts):.0f} contacts, and in 80% by {contacts[len(seeds) * 4 // 5]:.0f}")
    print(f"  A fixed-size test needs {fixed_size(0.6, 0.7, power=0.8)} for 80% power, and allows one look")
    for lift in (0.2, 0.5):
        harmful = World(lambda day: 0.1, lift=lift, contacts_a_day=5)
        stopped = median(first_safety_stop(Run(harmful, seed).striking_looks()) or math.inf for seed in seeds)
        print(f"Hand-offs of 10% against {0.1 + lift:.0%}: the safety stop takes a median of {stopped:.0f} contacts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=2000)
    seeds = range(parser.parse_args().experiments)
    worst = report_equal_arms(seeds)
    report_unequal_arms(seeds)
    if worst > ALPHA:
        raise SystemExit(f"The target is at most {ALPHA:.0%}.")


if __name__ == "__main__":
    main()
