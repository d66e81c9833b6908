"""Seeded experiments with a look every day: how often equal arms name a winner, and how soon unequal ones do."""

import argparse
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist, median

from conversations.experiments.statistics import ALPHA, Answer, Period, Tally, compare, conclude

WINNERS = (Answer.A_IS_BETTER, Answer.B_IS_BETTER)


@dataclass(frozen=True)
class World:
    """Each function takes the day."""

    rate_a: Callable[[int], float]
    lift: float = 0
    share_b: Callable[[int], float] = lambda day: 0.5
    contacts_a_day: int = 30
    days: int = 365


EQUAL_ARMS = {
    "60%, split evenly": World(lambda day: 0.6),
    "5%, split evenly": World(lambda day: 0.05),
    "60%, a tenth to B": World(lambda day: 0.6, share_b=lambda day: 0.1),
    "90%, a tenth to B": World(lambda day: 0.9, share_b=lambda day: 0.1),
    "40% then 70%, as B's share rises": World(
        lambda day: 0.4 if day < 14 else 0.7, share_b=lambda day: 0.1 if day < 14 else 0.8
    ),
}


def daily_looks(world: World, chance: random.Random) -> Iterator[list[Period]]:
    counts: dict[float, list[list[int]]] = {}
    for day in range(world.days):
        share, rate = world.share_b(day), world.rate_a(day)
        arms = counts.setdefault(share, [[0, 0], [0, 0]])
        for _contact in range(world.contacts_a_day):
            is_b = chance.random() < share
            arms[is_b][0] += 1
            arms[is_b][1] += chance.random() < rate + world.lift * is_b
        yield [Period(share, Tally(*a), Tally(*b)) for share, (a, b) in counts.items()]


def first_winner(world: World, seed: int) -> tuple[Answer, int] | None:
    """With the contacts that it took. It keeps looking even after "no real difference"."""
    for periods in daily_looks(world, random.Random(seed)):
        if (answer := conclude(compare(periods), smallest_difference=0.05)) in WINNERS:
            return answer, sum(period.contacts for period in periods)
    return None


def fools_a_fixed_test(world: World, seed: int) -> bool:
    """Whether an ordinary 95% test, wrongly repeated every day, ever names a winner."""
    limit = NormalDist().inv_cdf(1 - ALPHA / 2)
    looks = map(compare, daily_looks(world, random.Random(seed)))
    return any(look and look.is_enough and abs(look.difference) > limit * look.standard_error for look in looks)


def fixed_size(rate_a: float, rate_b: float, *, power: float) -> int:
    z = NormalDist().inv_cdf
    variance = rate_a * (1 - rate_a) + rate_b * (1 - rate_b)
    return 2 * math.ceil((z(1 - ALPHA / 2) + z(power)) ** 2 * variance / (rate_b - rate_a) ** 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=2000)
    seeds = range(parser.parse_args().experiments)

    print(f"Equal arms: the share of {len(seeds)} experiments that ever name a winner, at 30 contacts a day for a year")
    worst = 0.0
    for name, world in EQUAL_ARMS.items():
        wrong = sum(first_winner(world, seed) is not None for seed in seeds) / len(seeds)
        print(f"  {name:36}{wrong:6.1%}")
        worst = max(worst, wrong)
    fooled = sum(fools_a_fixed_test(EQUAL_ARMS["60%, split evenly"], seed) for seed in seeds) / len(seeds)
    print(f"  {'A fixed-size test, looked at daily':36}{fooled:6.1%}")

    found = [first_winner(World(lambda day: 0.6, lift=0.1), seed) for seed in seeds]
    contacts = sorted(one[1] if one and one[0] == Answer.B_IS_BETTER else math.inf for one in found)
    print(f"60% against 70%: B is found in {sum(map(math.isfinite, contacts)) / len(seeds):.1%}")
    print(f"  after a median of {median(contacts):.0f} contacts, and in 80% by {contacts[len(seeds) * 4 // 5]:.0f}")
    print(f"  A fixed-size test needs {fixed_size(0.6, 0.7, power=0.8)} for 80% power, and allows one look")
    if worst > ALPHA:
        raise SystemExit(f"The target is at most {ALPHA:.0%}.")


if __name__ == "__main__":
    main()
