"""The sections for scenarios, their policies and their rehearsals."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from guardrails.guards import GUARDS
from guardrails.models import Policy
from guardrails.rules import Mode
from scenarios.editing import save_draft, set_enabled
from scenarios.history import Via
from scenarios.models import CONTENT_FIELDS, Scenario, ScenarioVersion
from scenarios.models.scenario import LOADED_NOTE
from scenarios.publishing import publish
from workbench.configuration.keys import (
    Key,
    Values,
    choice_parser,
    file_value,
    parse_boolean,
    parse_mapping,
    parse_named_booleans,
)
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section
from workbench.models.rehearsal import Rehearsal

_PUBLISHED_KEYS = frozenset({*CONTENT_FIELDS, "draft"})


def _parse_modes(raw: Any, place: Place) -> dict[str, str]:
    mode = Key(choice_parser(list(Mode)), Mode.ENFORCE)
    modes = parse_mapping(raw, dict.fromkeys(GUARDS, mode), place)
    return {guard: mode for guard, mode in modes.items() if mode != Mode.ENFORCE}


class Policies(Section[Policy]):
    name = "policies"
    model = Policy
    own_field_keys = {"modes": Key(_parse_modes, {})}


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


class Rehearsals(Section[Rehearsal]):
    """A dump ends up in version control, where no erasure reaches, so it leaves out real customers' words."""

    name = "rehearsals"
    model = Rehearsal

    @cached_property
    def field_keys(self) -> dict[str, Key]:
        keys = {name: key for name, key in super().field_keys.items() if name != "is_private"}
        return keys | {"messages": replace(keys["messages"], is_required=True)}

    def rows_to_dump(self) -> list[Rehearsal]:
        return [rehearsal for rehearsal in super().rows_to_dump() if not rehearsal.is_private]
