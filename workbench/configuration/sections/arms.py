"""An experiment's arms in the file.

A version's number means nothing on another installation, so an arm is compared and dumped by its `content`: the keys
in which it differs from its scenario's entry.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from conversations.models.experiment import MAX_WEIGHT
from guardrails.models import Policy
from scenarios.editing import lock_scenario
from scenarios.models import CONTENT_FIELDS, Scenario, ScenarioVersion
from scenarios.models.scenario import LOADED_NOTE
from scenarios.publishing import freeze_candidate
from workbench.configuration.keys import (
    Key,
    Values,
    file_value,
    parse_list,
    parse_mapping,
    parse_text,
    parse_whole_number,
)
from workbench.configuration.problems import BadValue, Place, did_you_mean
from workbench.configuration.sections.scenarios import Scenarios

_CONTENT_KEYS = {
    name: replace(key, is_required=False) for name, key in Scenarios().field_keys.items() if name in CONTENT_FIELDS
}


def _parse_weight(raw: Any, place: Place) -> int:
    if not 0 <= (weight := parse_whole_number(raw, place)) <= MAX_WEIGHT:
        raise BadValue(f"Expected a weight from 0 to {MAX_WEIGHT}.")
    return weight


def _parse_content(raw: Any, place: Place) -> Values:
    return {name: value for name, value in parse_mapping(raw, _CONTENT_KEYS, place).items() if name in raw}


_ARM_KEYS = {
    "scenario": Key(parse_text, is_required=True),
    "weight": Key(_parse_weight, is_required=True),
    "version": Key(parse_whole_number),
    "content": Key(_parse_content, {}),
}


def _parse_arms(raw: Any, place: Place) -> list[Values]:
    if len(parse_list(raw, place)) != 2:
        raise BadValue("Expected two arms: the control, and then the other.")
    return [parse_mapping(arm, _ARM_KEYS, place.item(index)) for index, arm in enumerate(raw)]


ARMS = Key(_parse_arms, is_required=True, item_keys=_ARM_KEYS)


def read_arm(version: ScenarioVersion, weight: int) -> Values:
    scenario = version.scenario
    return {"scenario": scenario.slug, "weight": weight, "version": None, "content": _differences(version, scenario)}


def resolve_arm(arm: Values, place: Place, *, stored: Values | None, means_the_draft: bool) -> Values | None:
    """The arm as `read_arm` will give it once saved. One that names only its scenario stays as it was frozen."""
    if arm.keys() != _ARM_KEYS.keys():
        return None
    if not (scenario := Scenario.objects.filter(slug=arm["scenario"]).first()):
        hint = did_you_mean(arm["scenario"], Scenario.objects.values_list("slug", flat=True))
        place.at("scenario").report(f'There is no scenario "{arm["scenario"]}".{hint}')
        return None
    source: Scenario | ScenarioVersion = scenario.live_version or scenario
    if arm["version"] is not None:
        if not (version := next((one for one in scenario.versions.all() if one.number == arm["version"]), None)):
            place.at("version").report("The scenario has no such version.")
            return None
        source = version
    elif not arm["content"] and stored and stored["scenario"] == scenario.slug:
        return arm | {"content": stored["content"]}
    elif not arm["content"] and means_the_draft:
        source = scenario
    try:
        wanted = Scenario(**source.content() | _as_fields(arm["content"]))
        if arm["content"]:
            wanted.full_clean(exclude=["slug", "live_version"])
    except ValidationError as error:
        place.at("content").report_invalid(error)
        return None
    return arm | {"version": None, "content": _differences(wanted, scenario)}


def freeze_arm(arm: Values, *, now: datetime) -> ScenarioVersion:
    """A version with the arm's content. The scenario's draft is left alone."""
    scenario = lock_scenario(Scenario.objects.get(slug=arm["scenario"]).pk)
    content = (scenario.live_version or scenario).content() | _as_fields(arm["content"])
    for version in filter(None, [scenario.live_version, *scenario.versions.order_by("-number")]):
        if version.content() == content:
            return version
    for name, value in content.items():
        setattr(scenario, name, value)
    return freeze_candidate(scenario, now=now, by=None, note=LOADED_NOTE)


def _differences(source: Scenario | ScenarioVersion, scenario: Scenario) -> Values:
    entry = (scenario.live_version or scenario).content()
    return {name: file_value(value) for name, value in source.content().items() if value != entry[name]}


def _as_fields(content: Values) -> Values:
    if not (slug := content.get("policy")):
        return content | ({"policy": None} if "policy" in content else {})
    if not (policy := Policy.objects.filter(slug=slug).first()):
        raise ValidationError({"policy": f'There is no reply policy "{slug}".'})
    return content | {"policy": policy}
