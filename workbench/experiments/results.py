"""What an experiment has shown so far, for its page and for the API."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any

from django.db.models import Avg, Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from conversations.models import Arm, Experiment, Inbox
from workbench.experiments.outcomes import Stoppages, count_by_period, outlasts_retention
from workbench.experiments.statistics import (
    Comparison,
    Conclusion,
    compare,
    conclude,
    contacts_still_needed,
    information_in,
    is_split_wrong,
)

_A_DAY = timedelta(days=1)
_RECENT_TRAFFIC = timedelta(days=14)
_MOST_DAYS_PROMISED = 365
# Until the rates mean anything: about what it takes to tell 60% from 70%.
_USUAL_CONTACTS_NEEDED = 800


@dataclass(frozen=True)
class Means:
    """An arm's averages for one contact. None where nothing is known."""

    reply_seconds: float | None
    tokens: float | None


@dataclass(frozen=True)
class ExperimentResults:
    answer: Conclusion
    days_left: int | None  # For an answer that is too early, while there is traffic to go by.
    is_over: bool
    goal: Comparison | None
    handoffs: Comparison | None
    held: Comparison | None
    means: dict[str, Means]  # By arm.
    assigned: dict[str, int]  # By arm.
    waiting: int  # Their outcome has not had time to happen.
    left_out: int  # Their time was cut short or erased, or nobody in the other arm shared their period.
    is_split_wrong: bool
    hindrance: str = ""  # A sentence, when something keeps it from counting anyone though it runs.

    @property
    def sentence(self) -> str:
        if self.answer != Conclusion.TOO_EARLY:
            return {
                Conclusion.B_IS_BETTER: _("B is better."),
                Conclusion.A_IS_BETTER: _("A is better."),
                Conclusion.NO_REAL_DIFFERENCE: _("There is no real difference."),
            }[self.answer]
        if self.is_over:
            return _("It ended too early to tell.")
        if (days := self.days_left) is None:
            return _("Too early to tell.")
        if days > _MOST_DAYS_PROMISED:
            return _("Too early, and at this pace it would take over a year.")
        return ngettext("Too early: about %d more day.", "Too early: about %d more days.", days) % days


def compute_results(experiment: Experiment, *, now: datetime) -> ExperimentResults:
    contacts = experiment.assignments.all()
    goal, handoffs, held = (compare(count_by_period(contacts, field)) for field in ("succeeded", "handed_off", "held"))
    answer = conclude(goal, smallest_difference=experiment.smallest_difference / 100)
    everyone = count_by_period(contacts, "is_settled")
    assigned: dict[str, int] = {
        Arm.A: sum(period.a.contacts for period in everyone),
        Arm.B: sum(period.b.contacts for period in everyone),
    }
    waiting = _still_to_be_counted(experiment)
    counted = goal.contacts_a + goal.contacts_b if goal else 0
    hindrance = _hindrance(experiment)
    return ExperimentResults(
        answer=answer,
        days_left=_days_left(experiment, goal, now) if answer == Conclusion.TOO_EARLY and not hindrance else None,
        is_over=experiment.ended_at is not None,
        goal=goal,
        handoffs=handoffs,
        held=held,
        means=_means(experiment),
        assigned=assigned,
        waiting=waiting,
        left_out=max(sum(assigned.values()) - waiting - counted, 0),  # One may come or settle between the queries.
        is_split_wrong=is_split_wrong(everyone) or is_split_wrong(count_by_period(contacts, "succeeded")),
        hindrance=hindrance,
    )


def _still_to_be_counted(experiment: Experiment) -> int:
    """How many contacts await their outcome, less those whose window a stoppage has already interrupted."""
    stoppages, window = Stoppages.of(experiment), experiment.outcome_window
    arrivals = experiment.assignments.filter(is_settled=False).values_list("assigned_at", flat=True)
    return sum(not stoppages.cut(came, came + window) for came in arrivals)


def _hindrance(experiment: Experiment) -> str:
    if experiment.ended_at:
        return ""
    inbox, scenario = experiment.inbox, experiment.scenario_a
    names = {"inbox": inbox, "scenario": scenario}
    if inbox.mode != Inbox.Mode.LIVE:
        return _("Nobody is being counted, because the bot is not answering by itself in “%(inbox)s”.") % names
    if not (scenario.enabled and inbox.all_scenarios().filter(pk=scenario.pk).exists()):
        return _("Nobody is being counted, because “%(scenario)s” is not in use in “%(inbox)s”.") % names
    if outlasts_retention(experiment.outcome_window, inbox):
        return _("Nobody is being counted, because “%(inbox)s” deletes messages before the outcome is known.") % names
    if experiment.is_running and experiment.share_b in (0, 1):
        return _("No new customer is being counted, because they all get the same version. Change the shares.")
    return ""


def _days_left(experiment: Experiment, goal: Comparison | None, now: datetime) -> int | None:
    if experiment.status != Experiment.Status.RUNNING or not experiment.started_at or experiment.share_b in (0, 1):
        return None
    stoppages, since = Stoppages.of(experiment), max(experiment.started_at, now - _RECENT_TRAFFIC)
    days_seen = stoppages.time_running(since, now) / _A_DAY
    newcomers = experiment.assignments.filter(assigned_at__gte=since).count()
    if days_seen < 1 or not newcomers:  # Part of a day says little about a whole one.
        return None
    # Both are in evenly split contacts, since the shares to come may not be those so far.
    a_day = newcomers / days_seen * information_in(1 - experiment.share_b, experiment.share_b)
    needed = _USUAL_CONTACTS_NEEDED - (goal.information if goal else 0)
    if goal and goal.is_enough:
        contacts = contacts_still_needed(goal, smallest_difference=experiment.smallest_difference / 100)
        needed = contacts * goal.information / (goal.contacts_a + goal.contacts_b)
    outcomes_come_at = (stoppages.last_resumed or experiment.started_at) + experiment.outcome_window
    return max(math.ceil(max(outcomes_come_at - now, timedelta()) / _A_DAY + needed / a_day), 1)


def _means(experiment: Experiment) -> dict[str, Means]:
    """Each arm's mean reply time and tokens, weighted by period as the rates are."""
    in_arm = {arm: Q(arm=arm) for arm in Arm.values}
    fields = ("reply_seconds", "tokens")
    averages = {f"{field}_{arm}": Avg(field, filter=in_arm[arm]) for field in fields for arm in in_arm}
    counted = experiment.assignments.exclude(succeeded=None)
    counts = {f"in_{arm}": Count("pk", filter=in_arm[arm]) for arm in in_arm}
    periods: list[Any] = list(counted.values("share_b").annotate(**counts, **averages).order_by())

    def mean(field: str, arm: str) -> float | None:
        both = [row for row in periods if all(row[f"{field}_{either}"] is not None for either in in_arm)]
        weights = [information_in(row["in_a"], row["in_b"]) for row in both]
        return fmean([row[f"{field}_{arm}"] for row in both], weights) if both else None

    return {arm: Means(*(mean(field, arm) for field in fields)) for arm in in_arm}
