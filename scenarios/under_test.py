"""A scenario in an experiment is published or switched off only by someone who has thought of the experiment."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _


class UnderTest(ValidationError):
    def __init__(self, scenario: Any, experiments: list[Any]) -> None:
        names = ", ".join(f"“{one}” ({one.slug})" for one in experiments)
        text = _("“%(scenario)s” is being tested in the experiment %(names)s. End the experiment first.")
        super().__init__(text % {"scenario": scenario, "names": names}, code="under_test")
        self.experiments = experiments


def open_experiments(scenario: Any) -> list[Any]:
    """Experiments belong to a package above this one, so they are reached through the relations."""
    as_either_arm = scenario.experiments_as_a.all() | scenario.experiments_as_b.all()
    return list(as_either_arm.filter(ended_at=None).order_by("pk"))


def experiments_withholding(scenario: Any) -> list[Any]:
    """The open experiments in whose inbox no customer gets the published instructions and tools."""
    published = scenario.live_version.tested_content()
    experiments = scenario.experiments_as_a.filter(ended_at=None, inbox__in=scenario.inboxes_using())
    return [
        experiment
        for experiment in experiments.select_related("version_a", "version_b")
        if all(version.tested_content() != published for version in experiment.versions_in_use)
    ]


def refuse_if_under_test(scenario: Any) -> None:
    if experiments := open_experiments(scenario):
        raise UnderTest(scenario, experiments)
