"""Whether customers get a scenario's published version. A page calls it "live" only if they do."""

from typing import Any

from django.contrib import messages
from django.utils.translation import gettext as _

from conversations.models import Experiment
from scenarios.models import Scenario


def is_served(scenario: Scenario) -> bool:
    """Whether any customer can get it. A page calls it "live" only then."""
    if scenario.live_version is None or not scenario.enabled:
        return False
    return len(_withholding(scenario)) < len(scenario.inboxes_using())


def why_not_served(scenario: Scenario) -> str:
    """For a published scenario. Empty if all of its inboxes get the published version."""
    if not scenario.enabled:
        return _("This scenario is switched off, so it gets no messages.")
    if not scenario.inboxes_using():
        return _("No inbox uses this scenario, so it gets no messages.")
    if not _withholding(scenario):
        return ""
    if is_served(scenario):
        return _("In an inbox with an experiment, customers do not get its instructions and tools until that ends.")
    return _("No customer gets its instructions and tools until the experiment ends.")


def report_publication(request: Any, scenario: Scenario, text: str) -> None:
    scenario.refresh_from_db()
    if caveat := why_not_served(scenario):
        messages.warning(request, f"{text} {caveat}")
    else:
        messages.success(request, text)


def _withholding(scenario: Scenario) -> list[Experiment]:
    """The open experiments in whose inbox no customer gets the published instructions and tools."""
    published = scenario.live_version and scenario.live_version.tested_content()
    experiments = Experiment.objects.filter(scenario_a=scenario, ended_at=None, inbox__in=scenario.inboxes_using())
    return [
        experiment
        for experiment in experiments.select_related("version_a", "version_b")
        if all(version.tested_content() != published for version in experiment.versions_in_use)
    ]
