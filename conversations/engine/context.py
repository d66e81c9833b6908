"""What a turn knows. The agent's briefing and the guards' evidence are both built from this."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import cast

from django.db.models import Q

from conversations.engine.instructions import Instructions, render_instructions
from conversations.models import Conversation, Inbox, Message, ToolCall, Turn
from guardrails.case import Case, Role, Said, ToolResult
from guardrails.models import Policy
from guardrails.rules import Rules
from scenarios.knowledge import still_holding
from scenarios.models import ScenarioVersion
from scenarios.tools import Tool, find_tools

_FEWEST_MESSAGES_JUDGED = 40
_MOST_TOOL_RESULTS = 50


@dataclass(frozen=True)
class TurnContext:
    turn: Turn
    conversation: Conversation
    inbox: Inbox
    version: ScenarioVersion
    batch: list[Message]
    history: list[Message]
    tool_results: list[ToolResult]
    today: date

    @property
    def policy(self) -> Policy:
        return self.inbox.policy_for(self.version)

    @property
    def rules(self) -> Rules:
        return self.inbox.rules_for(self.version)

    @property
    def tools(self) -> list[Tool]:
        return find_tools(self.version.tools)

    @property
    def lookup_tools(self) -> list[str]:
        return [tool.name for tool in self.tools if not tool.changes_something]

    @cached_property
    def instructions(self) -> Instructions:
        """In a group, the customer is whoever spoke last."""
        speakers = [message.sender for message in self.batch if message.role == Message.Role.CUSTOMER]
        customer = speakers[-1] if speakers else self.conversation.contact
        name = customer.name if customer else ""
        return render_instructions(self.inbox, self.version, today=self.today, customer_name=name)

    def case(self, reply: str) -> Case:
        is_of_this_episode = [bool(m.turn and m.turn.episode == self.turn.episode) for m in self.history]
        return Case(
            language=self.inbox.language,
            reply=reply,
            instructions=self.instructions.as_evidence,
            history=[_said(message) for message in [*self.history, *self.batch]],
            tool_results=self.tool_results,
            today=self.today,
            loops_from=[*is_of_this_episode, True].index(True),
        )


def load_context(turn_id: int, *, now: datetime) -> TurnContext:
    turn = Turn.objects.select_related(
        "conversation__inbox__policy", "version__scenario", "version__policy", "agent"
    ).get(pk=turn_id)
    assert turn.version is not None, "A turn with an attempt was routed"
    conversation, inbox = turn.conversation, turn.conversation.inbox
    spoken = conversation.messages.select_related("sender", "reply_to", "turn").exclude(role=Message.Role.NOTE)
    # A reply that is still queued counts as said: the outbox sends it before anything from this turn.
    really_said = [Message.Status.RECEIVED, Message.Status.QUEUED, Message.Status.SENT]
    history = spoken.filter(~Q(turn=turn), status__in=really_said).order_by("-pk")
    remembered = max(turn.agent.history_messages if turn.agent else 0, _FEWEST_MESSAGES_JUDGED)
    today = now.astimezone(inbox.zone).date()
    return TurnContext(
        turn=turn,
        conversation=conversation,
        inbox=inbox,
        version=turn.version,
        batch=list(spoken.filter(turn=turn, status=Message.Status.RECEIVED)),
        history=list(history[:remembered])[::-1],
        tool_results=_fresh_tool_results(turn, now - timedelta(minutes=inbox.evidence_minutes), today),
        today=today,
    )


def _said(message: Message) -> Said:
    return Said(cast(Role, message.role), message.text, id=str(message.pk), data=message.data)


def _fresh_tool_results(turn: Turn, since: datetime, today: date) -> list[ToolResult]:
    calls = (
        ToolCall.objects.filter(conversation_id=turn.conversation_id, status=ToolCall.Status.OK, repeat_of=None)
        .filter(Q(started_at__gte=since) | Q(attempt__turn=turn))
        .select_related("attempt")
        .defer("attempt__prompt")
        .order_by("-pk")[:_MOST_TOOL_RESULTS]
    )
    return [
        ToolResult(
            call.tool,
            call.arguments,
            call.result,
            is_current=call.attempt.turn_id == turn.pk,
            changes_something=call.changes_something,
            echoes_input=call.echoes_input,
            id=str(call.pk),
        )
        for call in reversed(still_holding(calls, today=today))
    ]
