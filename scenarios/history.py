"""A scenario's history, and what differs between two of its states, word by word."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from guardrails.models import Policy
from plumbing.diff import FieldChange, Piece, compare_items, compare_texts
from scenarios.models.history import ScenarioChange
from scenarios.models.scenario import CONTENT_FIELDS, Scenario, ScenarioContent, ScenarioVersion
from scenarios.tools.catalogue import tool_title
from scenarios.tools.definitions import waits_by_default

Kind, Via = ScenarioChange.Kind, ScenarioChange.Via


def compare_scenarios(old: ScenarioContent | None, new: ScenarioContent) -> list[FieldChange]:
    """The fields that differ. With no `old`, everything that `new` has filled in counts as added."""
    changes = []
    for name in CONTENT_FIELDS:
        before, after = getattr(old, name) if old else None, getattr(new, name)
        if before != after and (old or after):
            changes.append(_compare_field(name, before, after))
    return changes


def _compare_field(name: str, before: Any, after: Any) -> FieldChange:
    field: Any = ScenarioContent._meta.get_field(name)
    if name == "only_when_asked":
        return FieldChange(name, field.verbose_name, _compare_switches(before or {}, after or {}), is_list=True)
    if isinstance(before, list) or isinstance(after, list):
        return FieldChange(name, field.verbose_name, _compare_items(name, before or [], after or []), is_list=True)
    old, new = ("" if value is None else str(value) for value in (before, after))
    return FieldChange(name, field.verbose_name, compare_texts(old, new))


def _compare_items(name: str, old: list[str], new: list[str]) -> list[Piece]:
    pieces = compare_items(old, new)
    return [Piece(piece.kind, tool_title(piece.text)) for piece in pieces] if name == "tools" else pieces


def _compare_switches(old: dict[str, bool], new: dict[str, bool]) -> list[Piece]:
    """As a list of the tools whose switch is on."""

    def switched_on(switches: dict[str, bool]) -> list[str]:
        return [name for name in sorted(old | new) if switches.get(name, waits_by_default(name))]

    return _compare_items("tools", switched_on(old), switched_on(new))


def snapshot(source: ScenarioContent) -> dict[str, Any]:
    columns = ("policy_id" if name == "policy" else name for name in CONTENT_FIELDS)
    return {column: getattr(source, column) for column in columns}


def record_change(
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
        return compare_scenarios(old, rebuilt(change.content)) if change.content else []

    return [(change, differences(change)) for change in changes]
