"""What a scenario's live version can be tested against."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from plumbing.diff import FieldChange
from scenarios.history import compare_scenarios
from scenarios.models import Scenario, ScenarioVersion
from scenarios.models.scenario import ScenarioContent

_VERSIONS_OFFERED = 20
_TRIGGERS = ("keywords", "exclusions", "examples", "priority")
_NOT_SEEN_BY_CUSTOMERS = ("name", "description")


@dataclass(frozen=True)
class Challenger:
    key: str
    title: str
    scenario: Scenario
    version: ScenarioVersion | None  # None for the scenario's draft.

    @property
    def content(self) -> ScenarioContent:
        return self.version or self.scenario


@dataclass(frozen=True)
class Differences:
    tested: list[FieldChange]
    in_triggers: bool  # Which the experiment cannot test, since A's decide what it gets.


def list_challengers(scenario: Scenario, reachable: QuerySet[Scenario]) -> list[Challenger]:
    draft = [Challenger("draft", _("This scenario's draft"), scenario, None)]
    earlier = scenario.versions.exclude(pk=scenario.live_version_id or 0)[:_VERSIONS_OFFERED]
    return [
        *(draft if scenario.has_unpublished_changes else []),
        *(Challenger(f"version-{version.number}", str(version), scenario, version) for version in earlier),
        *(
            Challenger(f"scenario-{other.pk}", _("Another scenario: %s") % other, other, other.live_version)
            for other in reachable.exclude(pk=scenario.pk)
        ),
    ]


def compare_arms(a: ScenarioContent | None, b: ScenarioContent) -> Differences:
    changes = compare_scenarios(a, b)
    return Differences(
        tested=[change for change in changes if change.name not in (*_TRIGGERS, *_NOT_SEEN_BY_CUSTOMERS)],
        in_triggers=any(change.name in _TRIGGERS for change in changes),
    )
