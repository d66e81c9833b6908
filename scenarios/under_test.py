"""Refuses to publish or switch off a scenario that is in an open experiment, unless the caller overrides that."""

from datetime import datetime
from typing import Any, Protocol

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from plumbing.registry import Registry


class ExperimentHooks(Protocol):
    """What this package needs of experiments, which belong to a package above it."""

    def involving(self, scenario: Any) -> QuerySet[Any]:
        """Those with the scenario as either arm, ended or not. It may be an `OuterRef`."""

    def withholding(self, scenario: Any) -> list[Any]:
        """The open ones in whose inbox no customer gets the published instructions and tools."""

    def scenario_ids_with_tool(self, slug: str) -> set[int]:
        """The scenarios of each open one that has the tool in either arm."""

    def end(self, experiment: Any, *, now: datetime, by: User) -> None: ...


EXPERIMENT_HOOKS: Registry[ExperimentHooks] = Registry()


class UnderTest(ValidationError):
    def __init__(self, scenario: Any, experiments: list[Any]) -> None:
        names = ", ".join(f"“{one}” ({one.slug})" for one in experiments)
        text = _("“%(scenario)s” is being tested in the experiment %(names)s. End the experiment first.")
        super().__init__(text % {"scenario": scenario, "names": names}, code="under_test")
        self.experiments = experiments


def experiment_hooks() -> ExperimentHooks:
    return EXPERIMENT_HOOKS["experiments"]


def open_experiments(scenario: Any) -> list[Any]:
    return list(experiment_hooks().involving(scenario).filter(ended_at=None).order_by("pk"))


def refuse_if_under_test(scenario: Any) -> None:
    if experiments := open_experiments(scenario):
        raise UnderTest(scenario, experiments)
