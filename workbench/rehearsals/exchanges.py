"""Reads a conversation's turns as plain data: messages, replies, scenario, tools and hand-off."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Prefetch, QuerySet

from conversations.channels.parts import FilePart
from conversations.models import Attempt, Conversation, Message, ToolCall, TriageReason, Turn
from conversations.tools.gateway import NOT_IN_A_TRIAL

# These say nothing of how the bot would have answered.
TECHNICAL_FAILURES = frozenset(
    {
        TriageReason.AGENT_ERROR,
        TriageReason.INTERNAL_ERROR,
        TriageReason.TIMEOUT,
        TriageReason.TOOL_INTERRUPTED,
        TriageReason.TOO_OLD,
    }
)


@dataclass(frozen=True)
class Exchange:
    """What the customer wrote, and what came of it."""

    customer: str
    replies: list[str]  # Only what the customer would read, so never a held reply.
    scenario_id: int | None
    scenario: str
    tools: list[str]
    handoff: str  # A `TriageReason`, if the bot called a person.


def answered_turns(conversation: Conversation) -> QuerySet[Turn]:
    return (
        conversation.turns.exclude(status=Turn.Status.STALE)
        .select_related("version")
        .prefetch_related("messages", Prefetch("attempts", Attempt.objects.defer("prompt")), "attempts__tool_calls")
    )


def read_exchanges(turns: Iterable[Turn]) -> list[Exchange]:
    return [
        Exchange(
            customer=turn.text,
            replies=[_as_text(m) for m in turn.messages.all() if m.role in (Message.Role.AGENT, Message.Role.SYSTEM)],
            scenario_id=turn.version.scenario_id if turn.version else None,
            scenario=turn.version.name if turn.version else "",
            tools=_tools_used(turn),
            handoff=turn.triage_reason,
        )
        for turn in turns
    ]


def last_routed(exchanges: list[Exchange]) -> Exchange | None:
    """The last exchange that reached a scenario. A request for a person reaches none."""
    return next((exchange for exchange in reversed(exchanges) if exchange.scenario_id), None)


def _as_text(message: Message) -> str:
    """A file is shown by its name, which says more to staff than its link."""
    parts = (
        f"📎 {part.name}\n{part.caption}".strip() if isinstance(part, FilePart) else part.plain_text
        for part in message.parts
    )
    return "\n\n".join(filter(None, [message.text, *parts]))


def _tools_used(turn: Turn) -> list[str]:
    calls = [call for attempt in turn.attempts.all() for call in attempt.tool_calls.all()]
    # A call that only the trial stopped would have run for a customer.
    used = [call for call in calls if call.status != ToolCall.Status.REFUSED or call.error_code == NOT_IN_A_TRIAL]
    # Knowledge that was in view stands for the lookup that it spared.
    parts = {"faq_lookup": "articles", "table_lookup": "rows"}
    spared = [tool for tool, part in parts.items() if any(one.knowledge.get(part) for one in turn.attempts.all())]
    return list(dict.fromkeys([*(call.tool for call in used), *spared]))
