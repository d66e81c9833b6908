from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from conversations.channels import CHANNELS
from conversations.contact_details.kinds import KINDS
from conversations.models import Inbox
from scenarios.models import CustomTool, Scenario
from workbench.configuration.keys import Key, Values, choice_parser, field_key, parse_list, parse_mapping, parse_text
from workbench.configuration.parser import is_null
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section

_LOAD = "roteiro load"
_TOOL_KEYS = ("tools", "mcp_servers")
_CONTACT_FIELD_KEYS = {
    "key": Key(parse_text, is_required=True),  # Made from the title, it would change when that is reworded.
    "title": Key(parse_text, is_required=True),
    "kind": Key(choice_parser(list(KINDS)), is_required=True),
}


def _parse_contact_fields(raw: Any, place: Place) -> list[Values]:
    items = enumerate(parse_list(raw, place))
    fields = [parse_mapping(item, _CONTACT_FIELD_KEYS, place.item(index)) for index, item in items]
    return [field for field in fields if field.keys() == _CONTACT_FIELD_KEYS.keys()]  # The rest have been reported.


class Inboxes(Section[Inbox]):
    name = "inboxes"
    model = Inbox
    own_field_keys = {"contact_fields": Key(_parse_contact_fields, [], item_keys=_CONTACT_FIELD_KEYS)}

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(
            name
            for name, channel in CHANNELS.items()
            if any(one.name.startswith(f"{name}_") for one in channel.settings)
        )

    @cached_property
    def keys(self) -> dict[str, Key]:
        return super().keys | {
            one.name: field_key(one.field) for one in CHANNELS.settings_without_column() if one.field
        }

    @cached_property
    def field_keys(self) -> dict[str, Key]:
        keys = super().field_keys
        kept = ("mode", *_TOOL_KEYS)  # A deployment must not undo a pause.
        return keys | {name: replace(keys[name], is_kept=True) for name in kept}

    def read(self, row: Inbox) -> Values:
        return super().read(row) | {setting.name: setting.read(row) for setting in CHANNELS.settings_without_column()}

    def keys_to_state(self, row: Inbox) -> Collection[str]:
        """Left out, they would give the inbox the tools that it has been denied."""
        return {key for key, owner in _owners_needed(row) if not getattr(row, key).contains(owner)}

    def work_at_risk(self, stored: Inbox, values: Values, changed: Collection[str]) -> str:
        """Even if the last load left it paused too: staff may have lifted that pause and made another."""
        if "mode" in changed and stored.mode != Inbox.Mode.LIVE and stored.mode_changed_by not in ("", _LOAD):
            return f"{stored.mode_changed_by} switched it to {stored.mode}. Leave mode out of the file to keep that."
        return ""

    def save(self, row: Inbox, values: Values, changed: Collection[str], *, now: datetime) -> None:
        if row.pk and "mode" in changed:
            row.mode_changed_at, row.mode_changed_by = now, _LOAD
        super().save(row, values, changed, now=now)

    def validate(self, row: Inbox, values: Values, place: Place) -> Values:
        row.chosen_scenarios = Scenario.objects.filter(slug__in=values.get("scenarios", []))
        for tool in CustomTool.objects.filter(slug__in=values.get("tools", []), kind=CustomTool.Kind.MCP):
            place.at("tools").report(f'"{tool.slug}" is imported. List "{tool.owner.slug}" under mcp_servers instead.')
        settings = [setting for setting in CHANNELS.settings_without_column() if setting.name in values]
        for setting in settings:
            setting.write(row, values[setting.name])
        return super().validate(row, values, place) | {setting.name: setting.read(row) for setting in settings}

    def needed_fields(self, values: Values) -> Iterable[str]:
        settings = CHANNELS[values["channel"]].settings if "channel" in values else ()
        return [setting.name for setting in settings if setting.is_required]


def tool_needs() -> set[tuple[Inbox, str, Any]]:
    """Each inbox with each tool or MCP server that its scenarios name, and the key that would give it that."""
    return {(inbox, key, owner) for inbox in Inbox.objects.all() for key, owner in _owners_needed(inbox)}


def give_needed_tools(needs_before: set[tuple[Inbox, str, Any]], entries: Iterable[Any]) -> None:
    """A file that brings a tool and an inbox together has chosen that, unless the inbox's entry lists its own."""
    stated = {(raw["slug"], key) for raw in entries for key in _TOOL_KEYS if not is_null(raw.get(key))}
    for inbox, key, owner in tool_needs() - needs_before:
        if (inbox.slug, key) not in stated:
            getattr(inbox, key).add(owner)


def _owners_needed(inbox: Inbox) -> set[tuple[str, Any]]:
    tools = CustomTool.objects.filter(slug__in=inbox.tools_in_scenarios()).select_related("server")
    return {("tools" if tool.owner is tool else "mcp_servers", tool.owner) for tool in tools}
