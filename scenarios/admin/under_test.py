"""Asks what should become of an experiment, before a change to its scenario that customers would feel."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.contrib import admin

from plumbing.access import may_affect
from plumbing.database import write_transaction
from scenarios.editing import locked
from scenarios.models import Scenario
from scenarios.under_test import open_experiments

ANSWER = "experiments"  # The name of the radio buttons in `admin/scenarios/scenario/under_test_choice.html`.
END, KEEP, CANCEL = "end", "keep", "cancel"


@dataclass(frozen=True)
class Question:
    own: list[Any]
    has_others: bool  # In inboxes that are not this person's, which they may neither read about nor end.
    answer: str


def question_about(request: Any, experiments: Iterable[Any]) -> Question | None:
    if not (experiments := list(experiments)):
        return None
    own = [one for one in experiments if may_affect(request.user, [one.inbox_id])]
    return Question(own, len(own) < len(experiments), request.POST.get(ANSWER, ""))


def apply_answer(request: Any, experiments: Iterable[Any]) -> bool:
    """Ends them if that was the answer, and says whether there was one. Call it in the change's own transaction."""
    question = question_about(request, experiments)
    if question and question.answer == END:
        for experiment in question.own:
            # Experiments belong to a package above this one, so they are reached through their admin.
            experiments_admin: Any = admin.site.get_model_admin(type(experiment))
            experiments_admin.end(request, experiment)
    return bool(question and question.answer in (END, KEEP))


@contextmanager
def as_answered(request: Any, scenario: Scenario, *, apart_from: Any = None) -> Iterator[bool]:
    """Gives `despite_experiments`. If the change is refused, no experiment has ended."""
    with write_transaction():
        experiments = open_experiments(locked(scenario.pk))
        yield apply_answer(request, [one for one in experiments if one != apart_from])
