"""Fields that share a prefix stand together in the file: `group_key` is written `group: {key: …}`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from workbench.configuration.keys import Key, Values, parse_mapping
from workbench.configuration.parser import ParsedMapping, is_null
from workbench.configuration.problems import Place


@dataclass(frozen=True)
class _EntryPlace(Place):
    """Names a field as the file spells it."""

    groups: tuple[str, ...] = ()

    def at(self, step: str) -> Place:
        group, inner = _split(step, self.groups)
        return super().at(group).at(inner) if group else super().at(step)


def ungroup(raw: Any, groups: tuple[str, ...], names: Collection[str], place: Place) -> tuple[Any, Place]:
    """The entry with a key for each field, and its place."""
    if not groups or not isinstance(raw, ParsedMapping):
        return raw, place
    flat = ParsedMapping([])
    flat.repeated_keys = raw.repeated_keys
    for name, value in raw.items():
        group, inner = _split(name, groups)
        if group and name in names:
            place.at(name).report(f"Write it as `{group}: {{{inner}: …}}`.")
        elif name not in groups:
            flat[name] = value
        elif not is_null(value):
            members = {_split(field, (name,))[1]: field for field in names if field.startswith(f"{name}_")}
            given = parse_mapping(value, dict.fromkeys(members, Key(lambda unread, _place: unread)), place.at(name))
            flat.update({members[key]: unread for key, unread in given.items()})
    return flat, _EntryPlace(place.path, place.problems, groups)


def regroup(entry: Values, groups: tuple[str, ...]) -> Values:
    nested: Values = {}
    for name, value in entry.items():
        group, inner = _split(name, groups)
        (nested.setdefault(group, {}) if group else nested)[inner] = value
    return nested


def _split(name: str, groups: tuple[str, ...]) -> tuple[str, str]:
    group = max((group for group in groups if name.startswith(f"{group}_")), key=len, default="")
    return group, name.removeprefix(f"{group}_") if group else name
