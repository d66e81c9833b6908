"""Reads the turns of an inbox that went wrong, with what staff did next. The cost is bounded, whatever the traffic."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, Min, OuterRef, Q, QuerySet, Subquery

from conversations.models import Attempt, Conversation, Finding, Message, StateChange, ToolCall, TriageReason, Turn
from guardrails.verdict import Effect
from workbench.dashboard.query_plans import as_subquery, force_index_scans
from workbench.teaching.lookups import FOUND_NOTHING

MOST_TURNS_READ = 20_000  # Of every inbox.
MOST_INCIDENTS = 400

FAILURES = (
    TriageReason.TIMEOUT,
    TriageReason.AGENT_ERROR,
    TriageReason.CHECK_FAILED,
    TriageReason.TOOL_LIMIT,
    TriageReason.TOOL_INTERRUPTED,
    TriageReason.OVER_BUDGET,
    TriageReason.NO_SCENARIO,
    TriageReason.INTERNAL_ERROR,
)
HANDOFFS = (
    TriageReason.AGENT_HANDOFF,
    TriageReason.PROMISED_TO_CHECK,
    TriageReason.UNGROUNDED,
    TriageReason.REPLY_HELD,
    TriageReason.LOOP,
)

_STEPS_IN_WITHIN = timedelta(hours=1)  # Later than that, staff are writing about something else.
_ANSWERS_WITHIN = timedelta(days=4)  # Outlasts a long weekend.
_SAME_ANSWER = timedelta(minutes=2)
_SHORTEST_ANSWER = 60  # In characters. Less may be only a greeting.
_MOST_ANSWER_MESSAGES = 4


class Objection(NamedTuple):
    guard: str
    code: str
    claim: str  # The words of the reply that it is about.
    reply: str


@dataclass
class Incident:
    turn_id: int
    conversation_id: int
    at: datetime
    asked: str
    reason: str  # A `TriageReason`, if it went to a person.
    scenario_id: int | None
    route_reason: str
    was_interrupted: bool = False  # Staff took the conversation from the bot after this turn.
    bot_said: str = ""
    staff_said: str = ""
    staff_message_id: int | None = None
    objections: list[Objection] = field(default_factory=list)
    failed_tools: list[str] = field(default_factory=list)

    @property
    def was_corrected(self) -> bool:
        """Whether staff stepped in on the bot's reply, or sent something other than its draft."""
        is_changed = bool(self.bot_said and self.staff_said) and self.bot_said.split() != self.staff_said.split()
        return is_changed and (self.was_interrupted or self.reason == TriageReason.NEEDS_APPROVAL)


def read_incidents(inbox_id: int, *, since: datetime) -> tuple[list[Incident], datetime]:
    """The incidents, oldest first, and how far back they go: to `since`, unless there is too much to read."""
    with force_index_scans():
        start = _readable_since(since)
        interrupted = _interrupted_turns(inbox_id, start)
        times = _troubled_turns(inbox_id, start) | _turns_with_fruitless_calls(inbox_id, start) | interrupted
        latest = sorted(times, reverse=True)[:MOST_INCIDENTS]
        if len(latest) == MOST_INCIDENTS:
            start = times[latest[-1]]
        incidents, ends = _read_turns(latest)
        for pk in interrupted.keys() & incidents.keys():
            incidents[pk].was_interrupted = not incidents[pk].reason
        _add_attempts(incidents)
        _add_staff_answers(incidents.values(), ends)
    return list(incidents.values()), start


def inbox_of_latest_handoff(inbox_ids: Collection[int], *, since: datetime) -> int | None:
    with force_index_scans():
        changes = StateChange.objects.filter(state=Conversation.State.TRIAGE, at__gte=_readable_since(since))
        return _in_inboxes(changes, inbox_ids).order_by("-at").values_list("real_inbox", flat=True).first()


def _readable_since(since: datetime) -> datetime:
    times = Turn.objects.filter(started_at__gte=since).order_by("-started_at").values_list("started_at", flat=True)
    return next(iter(times[MOST_TURNS_READ : MOST_TURNS_READ + 1]), since)


def _in_inboxes(rows: QuerySet[Any], inbox_ids: Collection[int]) -> QuerySet[Any]:
    """Leaves out trials. It is a subquery, since with a join the database may start from the inbox's whole history."""
    real_inbox = Subquery(Conversation.objects.filter(pk=OuterRef("conversation")).values("inbox"))
    return rows.annotate(real_inbox=real_inbox).filter(real_inbox__in=inbox_ids)


def _troubled_turns(inbox_id: int, start: datetime) -> dict[int, datetime]:
    """Those that were handed off, had a reply held, or had a draft that was not approved as it stood."""
    held = Attempt.objects.filter(turn=OuterRef("pk"), status=Attempt.Status.HELD)
    approved = Message.objects.filter(turn=OuterRef("pk"), role=Message.Role.AGENT)
    turns = Turn.objects.filter(
        Q(triage_reason__in=[*FAILURES, *HANDOFFS, TriageReason.CUSTOMER_ASKED])
        | Q(~Exists(approved), triage_reason=TriageReason.NEEDS_APPROVAL)
        | Q(Exists(held)),
        started_at__gte=start,
    )
    return dict(_in_inboxes(turns, [inbox_id]).order_by("-started_at").values_list("pk", "started_at")[:MOST_INCIDENTS])


def _turns_with_fruitless_calls(inbox_id: int, start: datetime) -> dict[int, datetime]:
    turn = Subquery(Attempt.objects.filter(pk=OuterRef("attempt")).order_by().values("turn"))
    calls = ToolCall.objects.filter(FOUND_NOTHING | Q(status=ToolCall.Status.FAILED), started_at__gte=start)
    return dict(_in_inboxes(calls, [inbox_id]).order_by("-started_at").values_list(turn, "started_at")[:MOST_INCIDENTS])


def _interrupted_turns(inbox_id: int, start: datetime) -> dict[int, datetime]:
    """The last turn before each time that staff took a conversation."""
    earlier = Turn.objects.filter(conversation=OuterRef("conversation"), started_at__lte=OuterRef("at"))
    last = earlier.exclude(status=Turn.Status.CANCELLED).order_by("-started_at")
    taken = _in_inboxes(StateChange.objects.filter(state=Conversation.State.HUMAN, at__gte=start), [inbox_id])
    rows = taken.order_by("-at").values_list(Subquery(last.values("pk")[:1]), "at")
    taken_at = {pk: at for pk, at in rows[:MOST_INCIDENTS] if pk}
    turns = Turn.objects.filter(pk__in=as_subquery(taken_at), status=Turn.Status.ANSWERED)
    return {pk: at for pk, at in turns.values_list("pk", "started_at") if taken_at[pk] - at < _STEPS_IN_WITHIN}


def _read_turns(ids: Collection[int]) -> tuple[dict[int, Incident], dict[int, datetime]]:
    """By id: each incident, and the time after which staff's messages are no longer about it."""
    later = Turn.objects.filter(conversation=OuterRef("conversation"), started_at__gt=OuterRef("started_at"))
    next_at = later.exclude(status=Turn.Status.CANCELLED).order_by("started_at").values("started_at")[:1]
    rows = Turn.objects.filter(pk__in=as_subquery(ids)).values_list(
        *("pk", "conversation", "started_at", "text", "triage_reason", "version__scenario", "route_reason"),
        Subquery(next_at),
    )
    ends = {row[0]: min(filter(None, [row[-1], row[2] + _ANSWERS_WITHIN])) for row in rows}
    return {row[0]: Incident(*row[:-1]) for row in rows}, ends


def _add_attempts(incidents: dict[int, Incident]) -> None:
    attempts = Attempt.objects.filter(turn__in=as_subquery(incidents))
    of_attempt, held = {}, {}
    for pk, turn_id, status, reply in attempts.values_list("pk", "turn", "status", "reply_text"):
        incident = of_attempt[pk] = incidents[turn_id]
        incident.bot_said = reply or incident.bot_said
        if status == Attempt.Status.HELD:
            held[pk] = reply
    findings = Finding.objects.filter(attempt__in=as_subquery(held), effect__in=[Effect.RETRY, Effect.ESCALATE])
    for pk, guard, code, start, end in findings.values_list("attempt", "guard", "code", "start", "end"):
        of_attempt[pk].objections.append(Objection(guard, code, held[pk][start:end], held[pk]))
    failed = ToolCall.objects.filter(attempt__in=as_subquery(of_attempt), status=ToolCall.Status.FAILED)
    for pk, tool in failed.values_list("attempt", "tool"):
        of_attempt[pk].failed_tools.append(tool)


def _add_staff_answers(incidents: Collection[Incident], ends: dict[int, datetime]) -> None:
    # Messages have no index by time, so an id keeps a long conversation from being read whole.
    in_turns = Message.objects.filter(turn__in=as_subquery([one.turn_id for one in incidents])).order_by()
    first_id = min((pk for _turn, pk in in_turns.values_list("turn").annotate(Min("pk"))), default=None)
    if first_id is None:
        return
    conversations = as_subquery({one.conversation_id for one in incidents})
    written = Message.objects.filter(conversation__in=conversations, pk__gt=first_id, role=Message.Role.STAFF)
    said = written.exclude(status__in=Message.WITHDRAWN).exclude(text="").order_by("conversation", "pk")
    by_conversation: dict[int, list[tuple[int, datetime, str]]] = defaultdict(list)
    for conversation_id, pk, at, text in said.values_list("conversation", "pk", "created_at", "text"):
        by_conversation[conversation_id].append((pk, at, text))
    for incident in incidents:
        following = [
            one for one in by_conversation[incident.conversation_id] if incident.at <= one[1] < ends[incident.turn_id]
        ]
        for pk, at, text in following[:_MOST_ANSWER_MESSAGES]:
            if len(incident.staff_said) >= _SHORTEST_ANSWER and at - following[0][1] > _SAME_ANSWER:
                break
            incident.staff_said = f"{incident.staff_said}\n{text}".strip()
            incident.staff_message_id = incident.staff_message_id or pk
