"""Whether customers get a scenario's published version. A page calls it "live" only if they do."""

from django.utils.translation import gettext as _

from scenarios.models import Scenario
from scenarios.under_test import experiment_hooks


def is_served(scenario: Scenario) -> bool:
    """Whether any customer can get it."""
    if scenario.live_version is None or not scenario.enabled:
        return False
    return len(experiment_hooks().withholding(scenario)) < len(scenario.inboxes_using())


def why_not_served(scenario: Scenario) -> str:
    """For a published scenario. Empty if all of its inboxes get the published version."""
    if not scenario.enabled:
        return _("This scenario is switched off, so it gets no messages.")
    if not scenario.inboxes_using():
        return _("No inbox uses this scenario, so it gets no messages.")
    if not experiment_hooks().withholding(scenario):
        return ""
    if is_served(scenario):
        return _("In an inbox with an experiment, customers do not get its instructions and tools until that ends.")
    return _("No customer gets its instructions and tools until the experiment ends.")
