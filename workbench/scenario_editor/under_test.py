"""Asks staff whether to end or keep an experiment, before a change to its scenario that affects customers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from plumbing.access import may_affect
from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import Scenario
from scenarios.under_test import experiment_hooks, open_experiments

ANSWER = "experiments"  # The name of the radio buttons in `admin/scenario_editor/under_test_choice.html`.
END, KEEP, CANCEL = "end", "keep", "cancel"


@dataclass(frozen=True)
class ExperimentQuestion:
    own: list[Any]
    has_others: bool  # In inboxes that are not this person's, which they may neither read about nor end.
    answer: str


def experiment_question(request: Any, experiments: Iterable[Any]) -> ExperimentQuestion | None:
    if not (experiments := list(experiments)):
        return None
    own = [one for one in experiments if may_affect(request.user, [one.inbox_id])]
    return ExperimentQuestion(own, len(own) < len(experiments), request.POST.get(ANSWER, ""))


def apply_experiment_answer(request: Any, experiments: Iterable[Any]) -> bool:
    """End the experiments if staff chose that. Returns whether they chose. Call it in the change's transaction."""
    question = experiment_question(request, experiments)
    if question and question.answer == END:
        for experiment in question.own:
            experiment_hooks().end(experiment, now=timezone.now(), by=request.user)
    return bool(question and question.answer in (END, KEEP))


@contextmanager
def with_experiment_answer(request: Any, scenario: Scenario, *, apart_from: Any = None) -> Iterator[bool]:
    """Yields `despite_experiments`. If the change is refused, no experiment has ended."""
    with write_transaction():
        experiments = open_experiments(lock_scenario(scenario.pk))
        yield apply_experiment_answer(request, [one for one in experiments if one != apart_from])
