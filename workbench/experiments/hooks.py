"""Implements `scenarios.under_test.ExperimentHooks`."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from conversations.models import Experiment
from scenarios.models import Scenario
from workbench.experiments import control


class ScenarioExperiments:
    def involving(self, scenario: Any) -> QuerySet[Experiment]:
        return Experiment.objects.filter(Q(scenario_a=scenario) | Q(scenario_b=scenario))

    def withholding(self, scenario: Scenario) -> list[Experiment]:
        published = scenario.live_version and scenario.live_version.tested_content()
        return [
            experiment
            for experiment in _open().filter(scenario_a=scenario, inbox__in=scenario.inboxes_using())
            if all(version.tested_content() != published for version in experiment.versions_in_use)
        ]

    def scenario_ids_with_tool(self, slug: str) -> set[int]:
        using = (one for one in _open() if slug in (*one.version_a.tools, *one.version_b.tools))
        return {pk for one in using for pk in (one.scenario_a_id, one.scenario_b_id)}

    def end(self, experiment: Experiment, *, now: datetime, by: User) -> None:
        control.end(experiment, now=now, by=by)


def _open() -> QuerySet[Experiment]:
    return Experiment.objects.filter(ended_at=None).select_related("version_a", "version_b")
