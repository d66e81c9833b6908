"""Finds a scenario's experiments, and asks staff whether to end or keep them before a change that affects customers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from conversations.models import Experiment
from plumbing.access import may_affect
from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import Scenario
from workbench.experiments import control

ANSWER = "experiments"  # The name of the radio buttons in `admin/experiments/under_test_choice.html`.
END, KEEP, CANCEL = "end", "keep", "cancel"


@dataclass(frozen=True)
class ExperimentQuestion:
    own: list[Experiment]
    has_others: bool  # In inboxes that are not this person's, which they may neither read about nor end.
    answer: str


def experiments_involving(scenario: Any) -> QuerySet[Experiment]:
    """The experiments with the scenario, which may be an `OuterRef`, as either arm."""
    return Experiment.objects.filter(Q(scenario_a=scenario) | Q(scenario_b=scenario))


def open_experiments(scenario: Scenario) -> list[Experiment]:
    return list(experiments_involving(scenario).filter(ended_at=None).order_by("pk"))


def scenario_ids_testing_tool(slug: str) -> set[int]:
    experiments = Experiment.objects.filter(ended_at=None).select_related("version_a", "version_b")
    using = (one for one in experiments if slug in (*one.version_a.tools, *one.version_b.tools))
    return {pk for one in using for pk in (one.scenario_a_id, one.scenario_b_id)}


def experiment_question(request: Any, experiments: Iterable[Experiment]) -> ExperimentQuestion | None:
    if not (experiments := list(experiments)):
        return None
    own = [one for one in experiments if may_affect(request.user, [one.inbox_id])]
    return ExperimentQuestion(own, len(own) < len(experiments), request.POST.get(ANSWER, ""))


def apply_experiment_answer(request: Any, experiments: Iterable[Experiment]) -> bool:
    """End the experiments if staff chose that. Returns whether they chose. Call it in the change's transaction."""
    question = experiment_question(request, experiments)
    if question and question.answer == END:
        for experiment in question.own:
            control.end(experiment, now=timezone.now(), by=request.user)
    return bool(question and question.answer in (END, KEEP))


@contextmanager
def with_experiment_answer(request: Any, scenario: Scenario, *, apart_from: Any = None) -> Iterator[bool]:
    """Yields `despite_experiments`. If the change is refused, no experiment has ended."""
    with write_transaction():
        experiments = open_experiments(lock_scenario(scenario.pk))
        yield apply_experiment_answer(request, [one for one in experiments if one != apart_from])
