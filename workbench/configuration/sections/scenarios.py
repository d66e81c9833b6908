from collections.abc import Collection
from datetime import datetime

from scenarios.editing import save_draft, set_enabled
from scenarios.history import Via
from scenarios.models import CONTENT_FIELDS, Scenario, ScenarioVersion
from scenarios.models.scenario import LOADED_NOTE
from scenarios.publishing import publish
from workbench.configuration.keys import Key, Values, file_value, parse_boolean, parse_named_booleans
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section

_PUBLISHED_KEYS = frozenset({*CONTENT_FIELDS, "draft"})


def _content(source: Scenario | ScenarioVersion) -> Values:
    return {name: file_value(value) for name, value in source.content().items()}


class Scenarios(Section[Scenario]):
    """An entry is what customers meet: the live version, or the draft of a scenario that was never published."""

    name = "scenarios"
    model = Scenario
    own_field_keys = {"only_when_asked": Key(parse_named_booleans, {})}
    extra_keys = {"draft": Key(parse_boolean, False)}

    def read(self, row: Scenario) -> Values:
        return super().read(row) | _content(row.live_version or row) | {"draft": row.live_version is None}

    def validate(self, row: Scenario, values: Values, place: Place) -> Values:
        if values.get("draft") and row.live_version_id:
            place.at("draft").report(
                "This scenario is published already. Remove this key, and use `enabled: false` to take it out of use."
            )
        return super().validate(row, values, place)

    def work_at_risk(self, stored: Scenario, values: Values, changed: Collection[str]) -> str:
        has_draft = stored.live_version is not None and stored.has_unpublished_changes
        is_replaced = not _PUBLISHED_KEYS.isdisjoint(changed) and not _content(stored).items() <= values.items()
        return "Staff have an unpublished draft." if has_draft and is_replaced else ""

    def save(self, row: Scenario, values: Values, changed: Collection[str], *, now: datetime) -> None:
        if _PUBLISHED_KEYS.isdisjoint(changed):
            set_enabled(row, on=row.enabled, now=now, via=Via.FILE)  # The row's other fields may hold a draft.
            return
        save_draft(row, now=now, via=Via.FILE)
        if not values["draft"]:
            publish(row, now=now, note=LOADED_NOTE, via=Via.FILE)


def check_variables(places: dict[str, Place]) -> None:
    """Report undefined variables. It runs last, since the inboxes that define them load after the scenarios."""
    for row in Scenario.objects.filter(slug__in=places).select_related("live_version"):
        for problem in row.variable_problems((row.live_version or row).instructions):
            places[row.slug].at("instructions").report(problem)
