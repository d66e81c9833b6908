"""The contract between the engine and every kind of agent. It imports no model of this app, since `Agent` uses it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Protocol

from django_stubs_ext import StrOrPromise

from conversations.channels.parts import Part
from guardrails.case import ToolResult
from plumbing import signatures
from plumbing.diagnostics.checks import Check
from scenarios.knowledge.selection import Catalogue
from scenarios.llm.completion import Usage
from scenarios.models import Provider
from scenarios.tools.definitions import Tool

CHECK_FIELDS = ("checker", "fallback_provider")
MEMORY_FIELDS = ("history_messages", "history_characters")


@dataclass(frozen=True, kw_only=True)
class BriefingMessage:
    """One message, as an agent sees it."""

    id: str
    role: str
    text: str
    sent_at: datetime  # In the inbox's zone.
    sender_id: str = ""
    sender_name: str = ""
    attachments: Sequence[Mapping[str, Any]] = ()
    parts: Sequence[Part] = ()  # What the business sent after the text.
    chosen_option: str = ""  # The choice whose number the customer's text is.
    quoted_id: str = ""
    quoted_text: str = ""
    data: Any = None
    is_edit: bool = False
    answers: str = ""  # In a group, the name of the member whom it answers.


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """Everything that an agent is told for one attempt."""

    id: str
    turn_id: str
    attempt: int
    token: str
    reply_url: str
    tools_url: str
    inbox: str
    language: str
    conversation_id: str
    conversation_kind: str
    is_trial: bool
    scenario: str
    version: int
    experiment: str  # Its slug. This and the arm are empty outside one.
    arm: str
    now: datetime  # In the inbox's zone.
    instructions: str  # Everything, for an outside agent. Ours takes it in two parts, so that one can be cached.
    standing_instructions: str  # The same in every turn of the scenario.
    instruction_parts: Sequence[str]  # What staff wrote in both, between the customer's name and the date.
    situation: Sequence[str]  # What holds only for this turn, a line each.
    knowledge: Catalogue | None  # For a kind of agent that is shown it.
    text: str
    messages: Sequence[BriefingMessage]
    events: Sequence[BriefingMessage]
    history: Sequence[BriefingMessage]
    speakers: Sequence[Mapping[str, Any]]  # In a group, what is remembered of those who matter to this turn.
    contact_details: Sequence[Mapping[str, Any]] = ()  # The inbox's fields, with what is known of this customer.
    tools: Sequence[Tool]
    tool_results: Sequence[ToolResult]
    correction: str
    needs_lookup: bool  # The held reply stated something with no source, and a tool could supply it.


class ReplyType(StrEnum):
    REPLY = "reply"
    HANDOFF = "handoff"
    SILENT = "silent"
    PROGRESS = "progress"
    ERROR = "error"


@dataclass(frozen=True)
class Reply:
    type: ReplyType
    text: str = ""
    reason: str = ""
    needs_notice: bool = False  # The text of this hand-off is an answer, and does not say that a person will come.
    parts: tuple[Part, ...] = ()  # The engine adds those that the attempt's tool calls attached.
    part_calls: tuple[tuple[str, Mapping[str, str]], ...] = ()  # Parts by name: each is a tool and its arguments.


def join_answer(pieces: Iterable[str]) -> str:
    """One reply of what a model wrote in several goes. A piece that a later one repeats is left out."""
    written = [piece.strip() for piece in pieces if piece.strip()]
    return "\n\n".join(one for at, one in enumerate(written, 1) if not any(one in later for later in written[at:]))


@dataclass(frozen=True)
class ToolOutcome:
    result: Any = None
    error_code: str = ""
    error: str = ""

    @property
    def ok(self) -> bool:
        return not self.error_code

    def as_json(self) -> dict[str, Any]:
        if self.ok:
            return {"ok": True, "result": self.result}
        return {"ok": False, "error": {"code": self.error_code, "message": self.error}}


class AgentRuntime(Protocol):
    """What a kind's `run` may ask of the engine during one attempt."""

    def seconds_left(self) -> float: ...

    def is_open(self) -> bool:
        """Whether this run's reply would still count."""

    def is_over(self) -> bool:
        """Whether the attempt has closed, and not merely passed to another worker."""

    def run_id(self) -> str:
        """The agent's own name for its work on this attempt, which a resumed attempt follows."""

    def record_run_id(self, run_id: str) -> None: ...

    def call_tool(self, name: str, arguments: Any, *, answer: str = "") -> ToolOutcome:
        """`answer` is what has been written for the customer so far, which a tool that ends the turn sends."""

    def record_prompt(self, prompt: Mapping[str, Any], *, shared: Iterable[Any]) -> None:
        """Store the prompt for staff to read, less any attempt's token.

        `shared` are texts and list items in it that the business wrote. They are stored once for all conversations
        and outlast an erasure, so none may hold anything of a customer's.
        """

    def record_knowledge(self, record: Mapping[str, Any]) -> None:
        """Store the knowledge that the model has been shown, which makes it evidence."""

    def record_usage(self, provider: Provider | None, usage: Usage) -> None: ...

    def report_provider(self, provider: Provider, error: str) -> None:
        """Say that a provider failed, or with an empty `error` that it works."""

    def report_truncation(self, provider: Provider, warning: str) -> None:
        """Say that it read only a part of a long prompt, or with an empty `warning` that it read all."""


@dataclass(frozen=True, kw_only=True)
class AgentKind:
    """What a kind of agent declares about itself. The first argument of `run` and `check` is the `Agent` row."""

    title: StrOrPromise
    position: int = 50  # In the form's list of kinds. Equals stay in the order of registration.
    is_for_specialists: bool = True  # The form keeps it folded away.
    # Returns None when the reply will come by callback or is no longer wanted.
    # Raises `OutboundError`; one that is not permanent has the attempt run again.
    run: Callable[[Any, Briefing, AgentRuntime], Reply | None]
    required_fields: tuple[str, ...] = ()  # The form makes a secret among them that is left empty.
    optional_fields: tuple[str, ...] = ()  # The form shows these too.
    help_texts: Mapping[str, StrOrPromise] = field(default_factory=dict)  # What a field means for this kind.
    validate_secret: Callable[[str], None] = signatures.validate_secret  # For `secret` and `callback_secret`.
    new_secret: Callable[[], str] = signatures.new_secret
    uses_a_model: bool = True  # So its turns count against the inbox's budget.
    is_shown_knowledge: bool = False  # Before it is asked, so that it seldom needs a lookup.
    checks_with_own_provider: bool = False  # Unless a checker is chosen. It sends conversations nowhere new.
    backs_off: bool = False  # It says in `retry_after` when to run it again, within the one deadline.
    calls_back: bool = False  # Whether more may come after `run` has returned.
    answers_once: bool = False  # Its first reply is its last, so a status line is held and nothing more is awaited.
    # Whether a turn should wait for this attachment to be kept. Voice notes are awaited for their transcripts anyway.
    needs_file: Callable[[Any, Mapping[str, Any]], bool] = lambda agent, attachment: False
    read_reply: Callable[[Reply], Reply] | None = None  # Takes the agent's own markers out, before the guards judge.
    check: Callable[[Any], list[Check]] | None = None  # What "Test connection" can tell before it plays a turn.

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.required_fields, *self.optional_fields)
