"""Refuses to publish or switch off a scenario that is in an open experiment, unless the caller overrides that."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from plumbing.registry import Registry

# Each gives a scenario's open experiments, which belong to a package above this one.
EXPERIMENT_FINDERS: Registry[Callable[[Any], list[Any]]] = Registry()


class UnderTest(ValidationError):
    def __init__(self, scenario: Any, experiments: list[Any]) -> None:
        names = ", ".join(f"“{one}” ({one.slug})" for one in experiments)
        text = _("“%(scenario)s” is being tested in the experiment %(names)s. End the experiment first.")
        super().__init__(text % {"scenario": scenario, "names": names}, code="under_test")
        self.experiments = experiments


def refuse_if_under_test(scenario: Any) -> None:
    if experiments := [one for find in EXPERIMENT_FINDERS.values() for one in find(scenario)]:
        raise UnderTest(scenario, experiments)
