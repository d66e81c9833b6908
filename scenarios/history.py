"""Writes and reads a scenario's history."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from guardrails.models import Policy
from plumbing.diff import FieldChange
from scenarios.diff import compare
from scenarios.models.history import ScenarioChange
from scenarios.models.scenario import CONTENT_FIELDS, Scenario, ScenarioContent, ScenarioVersion

Kind, Via = ScenarioChange.Kind, ScenarioChange.Via


def snapshot(source: ScenarioContent) -> dict[str, Any]:
    columns = ("policy_id" if name == "policy" else name for name in CONTENT_FIELDS)
    return {column: getattr(source, column) for column in columns}


def record(
    scenario: Scenario,
    kind: str,
    *,
    now: datetime,
    by: User | None = None,
    via: str = "",
    note: str = "",
    old: ScenarioContent | None = None,
    new: ScenarioContent | None = None,
) -> ScenarioChange:
    content = snapshot(new) if new else {}
    return ScenarioChange.objects.create(
        scenario=scenario,
        kind=kind,
        made_at=now,
        by=by,
        via=via,
        note=note,
        version=new if isinstance(new, ScenarioVersion) else None,
        content=content,
        earlier={name: value for name, value in snapshot(old).items() if value != content[name]} if old else {},
    )


def with_differences(changes: Sequence[ScenarioChange]) -> list[tuple[ScenarioChange, list[FieldChange]]]:
    policies = Policy.objects.in_bulk()

    def rebuilt(content: dict[str, Any]) -> Scenario:
        state = Scenario(**content)
        state.policy = policies.get(content["policy_id"])
        return state

    def differences(change: ScenarioChange) -> list[FieldChange]:
        old = rebuilt(change.content | change.earlier) if change.earlier else None
        return compare(old, rebuilt(change.content)) if change.content else []

    return [(change, differences(change)) for change in changes]
