"""Compares the tools that a server offers with those imported from it, and imports those that are picked."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from plumbing.text import WIRE_NAME_LENGTH, wire_name
from scenarios.models import CustomTool, McpServer
from scenarios.tools.catalogue import find_tool
from scenarios.tools.mcp.schemas import sanitize_schema

_LONGEST_NAME = 200
_LONGEST_DESCRIPTION = 4000


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    description: str
    schema: dict[str, Any]
    is_read_only: bool
    tool: CustomTool | None  # As it was imported.
    imported_as: dict[str, Any]  # What the server said then. Empty for a tool from a configuration file.

    @property
    def digest(self) -> str:
        """Stands for it in a form, so that what is imported is what was read on the page."""
        content = [self.name, self.description, self.schema, self.is_read_only]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]

    @property
    def parameters(self) -> list[tuple[str, dict[str, Any]]]:
        return list(self.schema["properties"].items())

    @property
    def has_new_description(self) -> bool:
        return self.imported_as.get("description", self.description) != self.description

    @property
    def is_no_longer_read_only(self) -> bool:
        return self.imported_as.get("is_read_only", False) and not self.is_read_only

    def changes(self) -> list[str]:
        """What the server has changed since the import."""
        if self.tool is None:
            return []
        changes = _changes_of_parameters(sanitize_schema(self.tool.input_schema), self.schema)
        if self.has_new_description:
            changes.append(_("The description changed."))
        if self.is_no_longer_read_only:
            changes.append(_("The server no longer says that it only reads."))
        return changes


def fetch_offers(server: McpServer) -> list[Offer]:
    """Raises `OutboundError`."""
    from scenarios.tools.mcp.client import list_tools  # The SDK is slow to import.

    listed = {entry["name"]: entry for entry in list_tools(server) if 0 < len(entry["name"]) <= _LONGEST_NAME}
    tools = {tool.remote_name: tool for tool in server.tools.all()}
    return [_offer(entry, tools.get(name), server) for name, entry in listed.items()]


def vanished_tools(server: McpServer, offers: Iterable[Offer]) -> list[CustomTool]:
    return list(server.tools.exclude(remote_name__in=[offer.name for offer in offers]))


def import_offer(server: McpServer, offer: Offer, *, changes_something: bool) -> CustomTool:
    """Adds the tool or brings it up to date. `changes_something` is for a new one; staff's edits to an old one stay."""
    with write_transaction():
        stored = McpServer.objects.select_for_update().get(pk=server.pk)
        tool = stored.tools.filter(remote_name=offer.name).first() or CustomTool(
            kind=CustomTool.Kind.MCP,
            server=stored,
            remote_name=offer.name,
            slug=_free_slug(server, offer.name),
            name=offer.title,
            description=offer.description,
            changes_something=changes_something,
        )
        if tool.description == offer.imported_as.get("description"):
            tool.description = offer.description
        if offer.is_no_longer_read_only:
            tool.changes_something = True
        tool.input_schema = offer.schema
        tool.save()
        stored.imported_as[offer.name] = {"description": offer.description, "is_read_only": offer.is_read_only}
        stored.save(update_fields=["imported_as"])
    return tool


def _offer(entry: dict[str, Any], tool: CustomTool | None, server: McpServer) -> Offer:
    name, annotations = entry["name"], entry.get("annotations") or {}
    title = " ".join((entry.get("title") or annotations.get("title") or "").split()) or name
    description = "\n".join((entry.get("description") or "").splitlines()).strip() or title
    return Offer(
        name=name,
        title=title[:_LONGEST_NAME],
        description=description[:_LONGEST_DESCRIPTION],
        schema=sanitize_schema(entry["inputSchema"]),
        is_read_only=annotations.get("readOnlyHint") is True,
        tool=tool,
        imported_as=server.imported_as.get(name, {}) if tool else {},
    )


def _free_slug(server: McpServer, name: str) -> str:
    plain = wire_name(name.replace(".", "_"))
    prefixed = f"{server.slug}_{plain}"[: WIRE_NAME_LENGTH - 4]
    wanted = chain([plain, prefixed], (f"{prefixed}_{number}" for number in count(2)))
    return next(slug for slug in wanted if not (find_tool(slug) or find_tool(slug.lower())))


def _changes_of_parameters(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    def each(schema: dict[str, Any]) -> dict[str, Any]:
        return {name: (part, name in schema.get("required", [])) for name, part in schema["properties"].items()}

    before, after = each(old), each(new)
    groups = [
        (_("New parameters: %(names)s."), [name for name in after if name not in before]),
        (_("Removed parameters: %(names)s."), [name for name in before if name not in after]),
        (_("Changed parameters: %(names)s."), [name for name in after if before.get(name, after[name]) != after[name]]),
    ]
    changes = [text % {"names": ", ".join(names)} for text, names in groups if names]
    return changes or ([_("The rules for its parameters changed.")] if old != new else [])
