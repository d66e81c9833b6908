"""The tools that a scenario can enable. Built-in ones are registered here; an administrator's are rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from asgiref.local import Local
from django.apps import apps
from django.core.signals import request_finished, request_started
from django.db.models import Q
from django.dispatch import receiver
from django.utils.translation import gettext
from django_stubs_ext import StrOrPromise

from guardrails.case import ToolResult


class ToolError(Exception):
    """A tool could not do its job. The message goes to the agent."""

    def __init__(
        self, message: str, *, may_have_happened: bool = False, is_down: bool = False, advice: StrOrPromise = ""
    ) -> None:
        super().__init__(message)
        self.is_down = is_down  # Any other arguments would have failed too.
        self.may_have_happened = may_have_happened  # If the tool changes something, staff are then asked to check.
        self.advice = advice  # What to change, for the administrator who is testing the tool.


@dataclass(frozen=True)
class Caller:
    """On whose behalf a custom tool is called. It comes from the token, never from an argument."""

    idempotency_key: str
    inbox: str = ""  # Its slug.
    conversation_id: str = ""
    customer_id: str = ""  # As the channel knows them.
    is_trial: bool = False


@dataclass(frozen=True)
class ToolOutput:
    result: Any
    # The knowledge that it quotes. The result is stale once any of that is edited, or its last day has passed.
    article_ids: tuple[int, ...] = ()
    table_ids: tuple[int, ...] = ()
    holds_until: date | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    title: StrOrPromise  # For staff.
    summary: StrOrPromise  # For staff.
    description: str  # For the agent.
    parameters: Mapping[str, Any]  # A JSON Schema.
    run: Callable[..., ToolOutput]
    changes_something: bool
    calls_out: bool = False  # It waits for another system, which may hang or be down.
    echoes_input: bool = False  # Its result repeats its arguments, so it is no evidence.
    success_label: str = ""  # Put on the conversation when a call succeeds.
    only_when_asked: bool = False  # Unless the scenario says otherwise.
    # For a result that is not the business's word: given it, a reply and its language, what the guards may believe.
    as_evidence: Callable[[Any, str, str], Any] | None = None
    why_not_ready: Callable[[], str] | None = None  # For staff: what has yet to be set up, or "".


TOOLS: dict[str, Tool] = {}  # Only the built-in ones.
_request = Local()


def register_tool(tool: Tool) -> None:
    TOOLS[tool.name] = tool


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


def missing_tools_warning(inbox: Any, names: Collection[str]) -> str:
    if not (missing := tools_not_given(names, [inbox.pk])):
        return ""
    text = gettext("The bot cannot use these tools in “%(inbox)s” until an administrator gives them to it: %(tools)s.")
    return text % {"inbox": inbox, "tools": ", ".join(map(tool_title, missing))}


def tools_on_offer(inbox_ids: Collection[int] | None, chosen: Iterable[str]) -> list[Tool]:
    """For a form: those of the person's inboxes, and those that the row has already, or saving would drop them."""
    offered = all_tools(inbox_ids)
    others = find_tools(set(chosen) - {tool.name for tool in offered})
    return [*offered, *(replace(tool, summary="") for tool in sorted(others, key=lambda tool: tool.name))]


def tool_title(name: str) -> str:
    """A record may name a tool that no longer exists, or that an agent made up."""
    return str(TOOLS[name].title) if name in TOOLS else _custom_titles().get(name, name)


def waits_by_default(name: str) -> bool:
    """Whether the tool runs only when the customer asks, in a scenario that does not say."""
    return name in TOOLS and TOOLS[name].only_when_asked


def believed(call: ToolResult, reply: str, language: str) -> ToolResult:
    """As much of the call as may support this reply."""
    tool = TOOLS.get(call.tool)
    if tool and tool.as_evidence and call.result:
        return replace(call, result=tool.as_evidence(call.result, reply, language))
    return call


def _custom_tools(inbox_ids: Collection[int] | None, **filters: Any) -> dict[str, Tool]:
    from scenarios.custom_tools import as_tool  # It needs the models, which need this module.

    rows = apps.get_model("scenarios.CustomTool").objects.filter(**filters)
    if inbox_ids is not None:
        rows = rows.filter(Q(kind="http", inboxes__in=inbox_ids) | Q(kind="mcp", server__inboxes__in=inbox_ids))
    return {row.slug: as_tool(row) for row in rows}


def _custom_titles() -> dict[str, str]:
    """Read once for a page, however many rows it lists."""
    kept = getattr(_request, "kept", {})
    if "titles" not in kept:
        kept["titles"] = dict(apps.get_model("scenarios.CustomTool").objects.values_list("slug", "name"))
    return kept["titles"]


@receiver(request_started)
def _start_keeping_titles(**_: Any) -> None:
    _request.kept = {}


@receiver(request_finished)
def _forget_titles(**_: Any) -> None:
    with suppress(AttributeError):
        del _request.kept
