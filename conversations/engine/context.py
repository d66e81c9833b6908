"""A turn's context, read from the database. The agent's briefing and the guards' evidence are both built from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any, cast

from django.db.models import Q, QuerySet

from conversations import log_events
from conversations.agents import AGENT_KINDS
from conversations.channels.parts import FilePart, LocationPart, Part, join_wording
from conversations.contact_details.for_agents import (
    find_customer,
    list_withheld_numbers,
    read_known_details,
    with_details_tool,
)
from conversations.contact_details.kinds import NAME, Written
from conversations.engine.instructions import Instructions, render_instructions
from conversations.engine.knowledge import ShownKnowledge, catalogue_for, shown_knowledge
from conversations.engine.reply_parts import attachment_kinds, list_sendables, sendables_as_evidence
from conversations.groups.memory_search import Memory, find_relevant_memories, find_statements_for_reply
from conversations.models import Agent, ContactDetail, Conversation, Inbox, Message, Statement, ToolCall, Turn
from conversations.models.message import in_written_order
from guardrails.case import Case, HistoryMessage, Role, Sender, ToolResult
from guardrails.models import Policy
from guardrails.rules import Rules
from plumbing.prepared import first, prepared
from scenarios.knowledge.freshness import fresh_calls
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS
from scenarios.knowledge.selection import Catalogue
from scenarios.knowledge.sendables import Listing
from scenarios.models import ScenarioVersion
from scenarios.tools.catalogue import find_tools
from scenarios.tools.definitions import PART_TOOLS, SCHEDULE_REMINDER, Tool, trim_to_evidence, with_companions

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
    now: datetime  # In the inbox's zone.
    failed_calls: Sequence[ToolResult] = ()  # This turn's, for the guards only.

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def agent(self) -> Agent:
        return self.turn.agent or self.inbox.agent

    @property
    def is_shown_knowledge(self) -> bool:
        return AGENT_KINDS[self.agent.kind].is_shown_knowledge

    @property
    def policy(self) -> Policy:
        return self.inbox.policy_for(self.version)

    @property
    def rules(self) -> Rules:
        rules = self.inbox.rules_for(self.version)
        if not self.details:
            return rules
        theirs = (message for message in [*self.history, *self.batch] if message.role == Message.Role.CUSTOMER)
        withheld = list_withheld_numbers(self.details, [Written(one.text, self.today, self.inbox) for one in theirs])
        return replace(rules, forbidden_phrases=(*rules.forbidden_phrases, *withheld))

    @property
    def tools(self) -> list[Tool]:
        """Less those that have nothing to send."""
        idle = [name for name, listing in self.sendables.items() if not listing.entries]
        tools = find_tools([name for name in with_companions(self.version.tools) if name not in idle], [self.inbox.pk])
        return with_details_tool(tools, self.inbox.contact_fields)

    @cached_property
    def details(self) -> list[ContactDetail]:
        """Those that are known of the customer whom the turn answers."""
        fields = self.inbox.contact_fields
        contact = find_customer(self.turn, self.conversation, self.batch) if fields else None
        return read_known_details(contact, fields) if contact else []

    @cached_property
    def sendables(self) -> dict[str, Listing]:
        return list_sendables(self.version.tools, self.inbox.pk)

    @property
    def lookup_tools(self) -> list[str]:
        own = [tool for tool in self.tools if not tool.as_evidence]  # A held price is not to be sought on the web.
        names = [tool.name for tool in own if not tool.changes_something and not tool.echoes_input]
        overview = self.catalogue.overview(self.agent.knowledge_size) if self.catalogue else None
        has_seen_all = overview and overview.is_everything and not overview.changing
        return [name for name in names if not (has_seen_all and name in KNOWLEDGE_TOOLS)]

    @cached_property
    def catalogue(self) -> Catalogue | None:
        """What the model may be shown, if anything."""
        if not (self.is_shown_knowledge and self.agent.knowledge_tokens):
            return None
        return catalogue_for(self.turn, self.version, now=self.now) or None

    @cached_property
    def shown(self) -> ShownKnowledge:
        """Read it only once the agent has answered."""
        return shown_knowledge(self.turn, now=self.now) if self.is_shown_knowledge else ShownKnowledge()

    @property
    def clock(self) -> list[str]:
        """The time and the opening hours, for our own model. A reply may repeat them."""
        lines, hours = [f"It is now {self.now:%H:%M}, local time."], self.inbox.hours
        if hours.is_always_open:  # Which says only that no hours were filled in.
            return lines
        if hours.is_open(self.now):
            return [*lines, "This is within business hours."]
        back = hours.next_open(self.now)
        when = f" Staff are back on {back.astimezone(self.inbox.zone):%A, %Y-%m-%d, at %H:%M}." if back else ""
        return [*lines, f"This is outside business hours.{when}"]

    @property
    def reminder_rules(self) -> list[str]:
        """For any agent that can schedule one, so that it offers no time that would be refused and can say why."""
        if SCHEDULE_REMINDER not in self.version.tools:
            return []
        if self.conversation.is_group:
            return ["Reminders cannot be scheduled in a group, only in a direct chat."]
        return [f"Reminders can be scheduled for any day, but only within these hours: {self.inbox.sending_hours}."]

    @cached_property
    def instructions(self) -> Instructions:
        is_group = self.conversation.is_group
        customer = self.turn.speaker if is_group else find_customer(self.turn, self.conversation, self.batch)
        name = customer.name if customer else ""
        return render_instructions(self.inbox, self.version, today=self.today, customer_name=name)

    @cached_property
    def memories(self) -> list[Memory]:
        if not self.conversation.is_group:
            return []
        return find_relevant_memories(self.conversation, list(filter(None, map(self.statement_of, self.batch))))

    def with_results_at(self, now: datetime) -> "TurnContext":
        """What the agent was told, and what it has looked up since."""
        results, failed = _fresh_tool_results(self.turn, now, self.today)
        is_unchanged = (results, failed) == (self.tool_results, self.failed_calls)
        return self if is_unchanged else replace(self, tool_results=results, failed_calls=failed)

    def if_evidence_changed(self, now: datetime) -> "TurnContext | None":
        """The context as it is now, if knowledge that was evidence has since been edited or deleted."""
        latest = replace(self.with_results_at(now))  # A copy, so that `shown` is read again.
        return latest if (latest.tool_results, latest.shown) != (self.tool_results, self.shown) else None

    def statement_of(self, message: Message) -> Statement | None:
        return getattr(message, "statement", None) if self.conversation.is_group else None

    def case(self, reply: str, parts: Sequence[Part] = ()) -> Case:
        """`reply` holds the words of its `parts` too."""
        recalled = self._recalled_for(reply)
        calls = [call for call in self.tool_results if call.tool not in PART_TOOLS]
        is_of_this_episode = [bool(m.turn and m.turn.episode == self.turn.episode) for m in self.history]
        details = self.details
        return Case(
            language=self.inbox.language,
            reply=reply,
            instructions=self.instructions.as_evidence,
            clock="\n".join([*(self.clock if self.is_shown_knowledge else ()), *self.reminder_rules]),
            history=[self._said(message) for message in [*recalled, *self.history, *self.batch]],
            tool_results=[
                *self.shown.as_tool_results(),
                *sendables_as_evidence(self.sendables, self.tool_results, parts),
                *(trim_to_evidence(call, reply, self.inbox.language) for call in calls),
                *(call for call in self.failed_calls if call.tool not in PART_TOOLS),
            ],
            names=[self.instructions.customer_name, self.inbox.name, *(d.value for d in details if d.kind == NAME)],
            # Not what staff entered, which whoever holds the customer's phone has no right to hear.
            details=[HistoryMessage("customer", d.value, str(d.message_id)) for d in details if d.is_from_customer],
            today=self.today,
            loops_from=len(recalled) + [*is_of_this_episode, True].index(True),
            attached=attachment_kinds(parts),
            has_new_attachment=bool(parts) and self._has_new_attachment(parts),
        )

    def _has_new_attachment(self, parts: Sequence[Part]) -> bool:
        earlier = [part for message in self.history for part in message.parts]
        sent, new = ({one.url for one in some if isinstance(one, FilePart | LocationPart)} for some in (earlier, parts))
        return bool(new - sent)

    def _recalled_for(self, reply: str) -> list[Message]:
        """What a group said outside the history, if the agent was told it or the reply may be crediting it."""
        if not self.conversation.is_group:
            return []
        told = [statement for memory in self.memories for statement in memory.statements]
        behind = find_statements_for_reply(self.conversation, reply, asker=self.turn.speaker)
        messages = {one.pk: one.message for one in [*told, *behind]}
        shown = {message.pk for message in [*self.history, *self.batch]}
        return [messages[pk] for pk in sorted(messages.keys() - shown)]

    def _said(self, message: Message) -> HistoryMessage:
        parts = message.parts
        text, attached = join_wording(message.meant_text, parts), attachment_kinds(parts)
        said = HistoryMessage(cast(Role, message.role), text, id=str(message.pk), data=message.data, attached=attached)
        if not self.conversation.is_group:
            return said
        if (statement := self.statement_of(message)) is None:
            return replace(said, reply_to=str(message.reply_to_id or ""))
        speaker = statement.speaker
        sender = Sender(str(speaker.pk), speaker.label, tuple(speaker.former_labels))
        reply_to = str(message.reply_to_id or statement.answers_id or "")
        return replace(said, sender=sender, reply_to=reply_to, stance=statement.stance)


def load_context(turn_id: int, *, now: datetime) -> TurnContext:
    if (turn := first(_turns(turn_id))) is None:
        raise Turn.DoesNotExist
    log_events.add_turn_to_logs(turn)
    assert turn.version is not None, "A turn with an attempt was routed"
    conversation, inbox = turn.conversation, turn.conversation.inbox
    remembered = max(turn.agent.history_messages if turn.agent else 0, _FEWEST_MESSAGES_JUDGED)
    batch, history = _readers(is_group=conversation.is_group, remembered=remembered)
    now = now.astimezone(inbox.zone)
    results, failed = _fresh_tool_results(turn, now, now.date())
    return TurnContext(
        turn=turn,
        conversation=conversation,
        inbox=inbox,
        version=turn.version,
        batch=in_written_order(batch(turn.pk)),
        history=in_written_order(history(conversation.pk, turn.pk)[::-1]),
        tool_results=results,
        now=now,
        failed_calls=failed,
    )


def _fresh_tool_results(turn: Turn, now: datetime, today: date) -> tuple[list[ToolResult], list[ToolResult]]:
    """The results that still hold, and this turn's failures as results with an `error`."""
    since = now - timedelta(minutes=turn.conversation.inbox.evidence_minutes)
    if not (calls := _finished_calls(turn.conversation_id, turn.pk, since)):
        return [], []

    def as_result(call: ToolCall, result: Any) -> ToolResult:
        return ToolResult(
            call.tool,
            call.arguments,
            result,
            is_current=call.attempt.turn_id == turn.pk,
            changes_something=call.changes_something,
            echoes_input=call.echoes_input,
            id=str(call.pk),
        )

    holding = fresh_calls((call for call in calls if call.status == ToolCall.Status.OK), today=today)
    failed = [call for call in calls if call.status == ToolCall.Status.FAILED]
    return (
        [as_result(call, call.result) for call in reversed(holding)],
        [as_result(call, {"error": call.error or call.error_code}) for call in reversed(failed)],
    )


@prepared
def _turns(turn_id: int) -> QuerySet[Turn]:
    related = ["conversation__inbox__policy", "version__scenario", "version__policy", "agent", "speaker"]
    related += ["agent__provider", "agent__checker", "agent__fallback_provider"]
    return Turn.objects.select_related(*related).filter(pk=turn_id)


@lru_cache(maxsize=32)
def _readers(
    *, is_group: bool, remembered: int
) -> tuple[Callable[[int], list[Message]], Callable[[int, int], list[Message]]]:
    """For a turn's batch, and for what was said outside it, the latest first."""
    spoken = Message.objects.select_related("sender", "reply_to", "turn").exclude(role=Message.Role.NOTE)
    if is_group:
        spoken = spoken.select_related("statement__speaker", "statement__answers__speaker")

    def batch(turn_id: int) -> QuerySet[Message]:
        return spoken.filter(turn=turn_id, status=Message.Status.RECEIVED)

    def history(conversation_id: int, turn_id: int) -> QuerySet[Message]:
        # A reply that is still queued counts as said: the outbox sends it before anything from this turn.
        really_said = [Message.Status.RECEIVED, Message.Status.QUEUED, Message.Status.SENT]
        said = spoken.filter(~Q(turn=turn_id), conversation=conversation_id, status__in=really_said)
        return said.order_by("-pk")[:remembered]

    return prepared(batch), prepared(history)


@prepared
def _finished_calls(conversation_id: int, turn_id: int, since: datetime) -> QuerySet[ToolCall]:
    return (
        ToolCall.objects.filter(conversation=conversation_id, repeat_of=None)
        .filter(Q(status=ToolCall.Status.OK) | Q(status=ToolCall.Status.FAILED, attempt__turn=turn_id))
        .filter(Q(started_at__gte=since) | Q(attempt__turn=turn_id))
        .select_related("attempt")
        .defer("attempt__prompt")
        .order_by("-pk")[:_MOST_TOOL_RESULTS]
    )
