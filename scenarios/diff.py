"""What differs between two states of a scenario, word by word."""

from typing import Any

from plumbing.diff import FieldChange, Piece, compare_items, compare_texts
from scenarios.models.scenario import CONTENT_FIELDS, ScenarioContent
from scenarios.tools.catalogue import tool_title
from scenarios.tools.definitions import waits_by_default


def compare(old: ScenarioContent | None, new: ScenarioContent) -> list[FieldChange]:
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
