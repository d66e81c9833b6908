from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.experiment_errors import EQUAL_ARMS, Run, World, first_winner
from workbench.experiments.statistics import (
    Conclusion,
    Period,
    Tally,
    compare,
    conclude,
    contacts_still_needed,
    is_split_wrong,
)

tallies = st.integers(1, 5000).flatmap(lambda contacts: st.builds(Tally, st.just(contacts), st.integers(0, contacts)))


def answer(*periods):
    return conclude(compare(periods), smallest_difference=0.05)


@pytest.mark.parametrize("name", EQUAL_ARMS)
def test_equal_arms_seldom_name_a_winner_however_often_anyone_looks(name):
    world = replace(EQUAL_ARMS[name], days=60)
    assert sum(first_winner(Run(world, seed).striking_looks()) is not None for seed in range(300)) <= 15


def test_a_real_difference_is_found_and_a_fair_split_raises_no_warning():
    world = World(lambda day: 0.6, lift=0.1, share_b=lambda day: 0.2 if day < 9 else 0.5, days=200)
    for seed in range(30):
        run = Run(world, seed)
        found = first_winner(run.looks(range(world.days)))
        assert found[0] == Conclusion.B_IS_BETTER
        assert found == first_winner(run.striking_looks())
    assert not any(map(is_split_wrong, run.looks(range(world.days))))
    assert is_split_wrong([Period(0.5, Tally(600), Tally(400))])


def test_a_small_arm_on_a_lucky_run_does_not_win():
    assert answer(Period(0.1, Tally(630, 550), Tally(70, 70))) == Conclusion.B_IS_BETTER
    assert answer(Period(0.1, Tally(540, 480), Tally(60, 60))) == Conclusion.TOO_EARLY


def test_giving_the_winner_nearly_everyone_does_not_unsettle_the_answer():
    won = Period(0.5, Tally(900, 540), Tally(900, 630))
    assert answer(won, Period(0.99, Tally(10, 7), Tally(1000, 700))) == Conclusion.B_IS_BETTER


def test_the_four_answers():
    assert answer(Period(0.5, Tally(10, 0), Tally(10, 10))) == Conclusion.TOO_EARLY
    assert answer(Period(0.5, Tally(900, 540), Tally(900, 630))) == Conclusion.B_IS_BETTER
    assert answer(Period(0.5, Tally(900, 630), Tally(900, 540))) == Conclusion.A_IS_BETTER
    assert answer(Period(0.5, Tally(5000, 3000), Tally(5000, 3010))) == Conclusion.NO_REAL_DIFFERENCE


def test_an_easy_week_after_a_change_of_shares_favours_nobody():
    comparison = compare([Period(0.1, Tally(900, 360), Tally(100, 40)), Period(0.9, Tally(100, 80), Tally(900, 720))])
    assert (comparison.rate_a, comparison.rate_b) == pytest.approx((0.6, 0.6))


@given(tallies, tallies)
def test_the_arms_are_treated_alike_and_the_wait_ends_in_an_answer(a, b):
    one, swapped = compare([Period(0.5, a, b)]), compare([Period(0.5, b, a)])
    assert (one.low, one.high) == pytest.approx((-swapped.high, -swapped.low))
    assert one.low <= one.difference <= one.high
    is_open = conclude(one, smallest_difference=0.05) == Conclusion.TOO_EARLY
    assert (contacts_still_needed(one, smallest_difference=0.05) > 0) == is_open
