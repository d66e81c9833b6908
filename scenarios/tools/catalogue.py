"""Finds tools by name and by inbox, among the built-in ones and the rows that an administrator added."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from asgiref.local import Local
from django.core.exceptions import ValidationError
from django.core.signals import request_finished, request_started
from django.db.models import Q
from django.dispatch import receiver
from django.utils.translation import gettext

from plumbing.registry import Registry
from scenarios.models import CustomTool, Scenario
from scenarios.tools.custom import as_tool
from scenarios.tools.definitions import TOOLS, Tool

# Each takes a tool's slug, and gives the ids of scenarios that run it in a version that is neither draft nor live.
TOOL_USE_FINDERS: Registry[Callable[[str], set[int]]] = Registry()
_request = Local()


def find_tools(names: Iterable[str], inbox_ids: Collection[int] | None = None) -> list[Tool]:
    """Those that exist and, with `inbox_ids`, that one of those inboxes has been given. Built-in ones cost no query."""
    names = list(dict.fromkeys(names))
    others = [name for name in names if name not in TOOLS]
    known = TOOLS | _custom_tools(inbox_ids, slug__in=others) if others else TOOLS
    return [known[name] for name in names if name in known]


def find_tool(name: str, inbox_ids: Collection[int] | None = None) -> Tool | None:
    return next(iter(find_tools([name], inbox_ids)), None)


def all_tools(inbox_ids: Collection[int] | None = None) -> list[Tool]:
    return list((TOOLS | _custom_tools(inbox_ids)).values())


def tools_not_given(names: Collection[str], inbox_ids: Collection[int]) -> list[str]:
    """The names that none of these inboxes may call."""
    given = {tool.name for tool in find_tools(names, inbox_ids)}
    return [name for name in names if name not in given]


def check_new_tools(tools: Collection[str], *, earlier: Collection[str], inboxes: Collection[Any]) -> None:
    """Refuses a tool that none of a scenario's inboxes may call. Branches that share one may each lack some."""
    added = [name for name in tools if name not in earlier]
    if inboxes and (useless := tools_not_given(added, [inbox.pk for inbox in inboxes])):
        message = gettext(
            "No inbox of this scenario has been given these tools: %(tools)s. An administrator can tick the inbox "
            "under “Used in”, on the page of the tool or of its MCP server."
        )
        raise ValidationError({"tools": message % {"tools": ", ".join(map(tool_title, useless))}})


def missing_tools_warning(inbox: Any, names: Collection[str]) -> str:
    if not (missing := tools_not_given(names, [inbox.pk])):
        return ""
    text = gettext("The bot cannot use these tools in “%(inbox)s” until an administrator gives them to it: %(tools)s.")
    return text % {"inbox": inbox, "tools": ", ".join(map(tool_title, missing))}


def tools_on_offer(inbox_ids: Collection[int] | None, chosen: Iterable[str]) -> list[Tool]:
    """For a form: those of the person's inboxes, and those that the row has already, or saving would drop them."""
    offered = [tool for tool in all_tools(inbox_ids) if not (tool.comes_with or tool.comes_with_inbox)]
    others = find_tools(set(chosen) - {tool.name for tool in offered})
    return [*offered, *(replace(tool, summary="") for tool in sorted(others, key=lambda tool: tool.name))]


def tool_title(name: str) -> str:
    """A record may name a tool that no longer exists, or that an agent made up."""
    return str(TOOLS[name].title) if name in TOOLS else _custom_titles().get(name, name)


def find_scenarios_using_tool(slug: str) -> list[Scenario]:
    """In the draft, in the live version, or in a version that an open experiment is trying."""
    rows = Scenario.objects.values_list("pk", "tools", "live_version__tools")
    holding = {pk for pk, drafted, live in rows if slug in (*drafted, *(live or ()))}
    return list(Scenario.objects.filter(pk__in=holding.union(*(find(slug) for find in TOOL_USE_FINDERS.values()))))


def why_scenarios_need_tool(slug: str) -> str:
    names = ", ".join(map(str, find_scenarios_using_tool(slug)))
    message = gettext("These scenarios use the tool: %(names)s. Take it out of them and publish them first.")
    return names and message % {"names": names}


def _custom_tools(inbox_ids: Collection[int] | None, **filters: Any) -> dict[str, Tool]:
    rows = CustomTool.objects.filter(**filters)
    if inbox_ids is not None:
        rows = rows.filter(Q(kind="http", inboxes__in=inbox_ids) | Q(kind="mcp", server__inboxes__in=inbox_ids))
    return {row.slug: as_tool(row) for row in rows}


def _custom_titles() -> dict[str, str]:
    """Read once for a page, however many rows it lists."""
    kept = getattr(_request, "kept", {})
    if "titles" not in kept:
        kept["titles"] = dict(CustomTool.objects.values_list("slug", "name"))
    return kept["titles"]


@receiver(request_started)
def _start_keeping_titles(**_: Any) -> None:
    _request.kept = {}


@receiver(request_finished)
def _forget_titles(**_: Any) -> None:
    with suppress(AttributeError):
        del _request.kept
