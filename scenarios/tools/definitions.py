"""What a tool is, and the registry of built-in ones. It imports no model, so that the models can use it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django_stubs_ext import StrOrPromise

from guardrails.case import ToolResult
from plumbing.registry import Registry

SCHEDULE_REMINDER = "schedule_reminder"
SAVE_DETAILS = "save_contact_details"
SEND_FILE, SEND_LOCATION, OFFER_CHOICES = "send_file", "send_location", "offer_choices"
PART_TOOLS = (SEND_FILE, SEND_LOCATION, OFFER_CHOICES)  # They add a part to the reply, and do nothing else.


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
    runs_guards: bool = False  # On its own text, so it may wait for the meaning check.
    echoes_input: bool = False  # Its result repeats its arguments, so it is no evidence.
    arguments_are_evidence: bool = True  # False if they are the agent's own words, which nothing has confirmed.
    success_label: str = ""  # Put on the conversation when a call succeeds.
    comes_with: str = ""  # A scenario that has that tool has this one too, and staff do not tick it.
    comes_with_inbox: bool = False  # The inbox's settings decide whether it is offered, and staff do not tick it.
    only_when_asked: bool = False  # Unless the scenario says otherwise.
    offers_only_when_asked: bool = False  # The editor has that switch under it, as under every custom tool.
    # For a result that is not the business's word: given it, a reply and its language, what the guards may believe.
    as_evidence: Callable[[Any, str, str], Any] | None = None
    why_not_ready: Callable[[], str] | None = None  # For staff: what has yet to be set up, or "".


TOOLS = Registry[Tool]()  # Only the built-in ones. `catalogue` finds the custom ones too.


def with_companions(names: Sequence[str]) -> list[str]:
    """A scenario's tools, and those that come with them."""
    return [*names, *(tool.name for tool in TOOLS.values() if tool.comes_with and tool.comes_with in names)]


def waits_by_default(name: str) -> bool:
    """Whether the tool runs only when the customer asks, in a scenario that does not say."""
    return name in TOOLS and TOOLS[name].only_when_asked


def trim_to_evidence(call: ToolResult, reply: str, language: str) -> ToolResult:
    """The call, with its result cut to what may support this reply."""
    tool = TOOLS.get(call.tool)
    if tool and not tool.arguments_are_evidence:
        call = replace(call, arguments={})
    if tool and tool.as_evidence and call.result:
        return replace(call, result=tool.as_evidence(call.result, reply, language))
    return call
