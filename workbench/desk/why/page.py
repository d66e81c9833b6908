"""Gathers everything that "Why?" shows, in a fixed number of queries."""

from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.utils.formats import number_format
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.engine.approval import is_unedited
from conversations.groups.memory_format import find_stored_memories
from conversations.models import Attempt, Conversation, Finding, Message, ToolCall, Turn
from guardrails.guards import GUARDS
from guardrails.guards.meaning import UNCHECKED
from guardrails.reasons import guard_title
from guardrails.rules import Mode
from guardrails.verdict import Effect
from guardrails.verdict_html import fault_marks, marked
from plumbing.access import is_administrator
from plumbing.admin.display import Tone
from workbench.desk.speakers import SpeakerProfile, profile_from_prompt
from workbench.desk.transcript import (
    Attachment,
    attachments_of,
    author_of,
    displayed_text,
    is_handoff_note,
    quoted_author_of,
    with_authors,
)
from workbench.desk.why import sources, summary
from workbench.desk.why.calls import CitedKnowledge, ShownCall, cited_knowledge, describe_calls
from workbench.desk.why.plain_text import to_plain_text
from workbench.desk.why.prompts import PromptPart, prompt_parts
from workbench.desk.why.sources import SourcedValue

_NOT_RUN = {
    "no_model": gettext_lazy("Not run: no approved model"),
    "not_needed": gettext_lazy("Not needed: only courtesies or whole articles"),
    "already_held": gettext_lazy("Not needed: the reply was already held"),
}


@dataclass(frozen=True)
class GuardResult:
    title: str
    verdict: str
    tone: Tone
    findings: list[Finding]


def guard_results(attempt: Attempt) -> list[GuardResult]:
    """A result for each guard that ran, those with findings first."""
    findings = [finding for finding in attempt.findings.all() if not finding.is_about_a_status_line]
    ran = {*attempt.guard_modes, *(finding.guard for finding in findings)}
    checks = []
    for name in [*(name for name in GUARDS if name in ran), *sorted(ran - GUARDS.keys())]:
        own = [finding for finding in findings if finding.guard == name]
        checks.append(GuardResult(guard_title(name), *_verdict(attempt, attempt.guard_modes.get(name), own), own))
    return sorted(checks, key=lambda check: not check.findings)


def _verdict(attempt: Attempt, mode: str | None, findings: list[Finding]) -> tuple[str, Tone]:
    if any(finding.code == UNCHECKED for finding in findings):
        return _("Could not be run"), "bad"
    if any(finding.is_objection for finding in findings):
        if attempt.status == Attempt.Status.HELD:
            return _("Held the reply"), "bad"
        return _("Objected, but it was sent") if attempt.status == Attempt.Status.FLAGGED else _("Objected"), "warning"
    if any(finding.effect == Effect.HAND_OFF for finding in findings):
        return _("Asked for a person"), "warning"
    if findings:
        return _("Only watching: not held") if mode == Mode.WATCH else _("Only recorded"), "warning"
    if mode in _NOT_RUN:
        return str(_NOT_RUN[mode]), "warning" if mode == "no_model" else "plain"
    if mode == Mode.OFF:
        return _("Was switched off"), "plain"
    return _("Passed (only watching)") if mode == Mode.WATCH else _("Passed this check"), "good"


@dataclass(frozen=True)
class ShownMessage:
    message: Message
    author: str
    quoted_author: str
    attachments: list[Attachment]

    @property
    def text(self) -> str:
        return displayed_text(self.message)


@dataclass(frozen=True)
class ShownAttempt:
    attempt: Attempt
    reply: str  # As HTML, with its faults and values marked.
    facts: list[SourcedValue]
    calls: list[ShownCall]
    checks: list[GuardResult]
    status_lines: list[Finding]
    prompt: list[PromptPart]
    took: str


@dataclass(frozen=True)
class Explanation:
    outcome: str
    steps: list[str]
    batch: list[ShownMessage]
    memory: (
        list[SpeakerProfile] | None
    )  # As the agent was last given it. None outside a group, or if no prompt is kept.
    tries: list[ShownAttempt]
    sent: list[ShownMessage]  # What the customer was sent: a reply, a notice, or staff's version of a draft.
    sent_instead: ShownMessage | None  # The reply that the customer was sent, if it is not the bot's last as it stands.
    notes: list[Message]
    earlier_calls: list[ShownCall]
    earlier_messages: list[ShownMessage]
    from_instructions: list[str]
    from_knowledge: list[CitedKnowledge]
    waited: str  # For the customer to finish typing.
    took: str

    @property
    def last_reply(self) -> ShownAttempt | None:
        return next((one for one in reversed(self.tries) if one.reply or one.attempt.parts), None)

    @property
    def cited_calls(self) -> set[int]:
        return sources.cited_calls(one.attempt for one in self.tries)

    @property
    def input_tokens(self) -> int:
        return sum(one.attempt.input_tokens for one in self.tries)

    @property
    def output_tokens(self) -> int:
        return sum(one.attempt.output_tokens for one in self.tries)


def explain_turn(turn: Turn, request: HttpRequest) -> Explanation:
    findings = Prefetch("findings", Finding.objects.select_related("marked_wrong_by"))
    attempts = list(turn.attempts.select_related("provider").prefetch_related(findings))
    attempt_ids = [attempt.pk for attempt in attempts]
    call_rows = _of_same_conversation(
        turn, ToolCall.objects.filter(Q(attempt__in=attempt_ids) | Q(pk__in=sources.cited_calls(attempts)))
    )
    related = with_authors(Message.objects.all(), turn.conversation)
    messages = _of_same_conversation(turn, related.filter(Q(turn=turn) | Q(pk__in=sources.cited_messages(attempts))))

    calls = describe_calls(call_rows, request)
    knowledge = cited_knowledge(attempts, request)
    anchors = {
        *(cited.anchor for cited in knowledge),
        sources.INSTRUCTIONS,
        *(f"call-{call.pk}" for call in call_rows),
        *(f"message-{message.pk}" for message in messages),
    }
    members = None
    if turn.conversation.is_group:
        members = {str(message.pk): author_of(message, turn.conversation) for message in messages}
    tries = [
        _show_attempt(attempt, calls, sources.sourced_values(attempt, anchors, members), request)
        for attempt in attempts
    ]
    own = [message for message in messages if message.turn_id == turn.pk]
    batch = [message for message in own if message.role in Message.BATCHED]
    sent = [message for message in own if message.role not in (*Message.BATCHED, Message.Role.NOTE)]
    answer = next((message for message in reversed(sent) if message.role != Message.Role.SYSTEM), None)
    instructed = (fact for one in tries for fact in one.facts if fact.source == sources.INSTRUCTIONS)
    return Explanation(
        outcome=summary.outcome_of(turn, attempts, answer),
        steps=summary.steps_of(turn, attempts, [call for call in call_rows if call.attempt_id in attempt_ids]),
        batch=[_show_message(message, turn.conversation) for message in batch],
        memory=_memory(attempts) if turn.conversation.is_group else None,
        tries=tries,
        sent=[_show_message(message, turn.conversation) for message in sent],
        sent_instead=_show_message(answer, turn.conversation) if answer and _differs(answer, attempts) else None,
        notes=list(filter(is_handoff_note, own)),
        earlier_calls=[call for call in calls if call.row.attempt_id not in attempt_ids],
        earlier_messages=[
            _show_message(message, turn.conversation) for message in messages if message.turn_id != turn.pk
        ],
        from_instructions=list(dict.fromkeys(fact.excerpt for fact in instructed)),
        from_knowledge=knowledge,
        waited=_duration(batch[0].created_at if batch else None, turn.started_at),
        took=_duration(turn.started_at, turn.finished_at),
    )


def _differs(answer: Message, attempts: list[Attempt]) -> bool:
    last = next((attempt for attempt in reversed(attempts) if attempt.reply_text or attempt.parts), None)
    return last is not None and not is_unedited(last, answer.text)


def _of_same_conversation(turn: Turn, rows: QuerySet[Any]) -> list[Any]:
    """The rows of the turn's conversation. Filtered here, or the database might read through a long one."""
    return sorted((row for row in rows.order_by() if row.conversation_id == turn.conversation_id), key=attrgetter("pk"))


def _show_attempt(
    attempt: Attempt, calls: list[ShownCall], facts: list[SourcedValue], request: HttpRequest
) -> ShownAttempt:
    faults = fault_marks([*attempt.objections, *attempt.remarks])
    text, marks = to_plain_text(attempt.reply_text, [*faults, *(fact.mark for fact in facts)])
    moved = zip(facts, marks[len(faults) :], strict=True)
    return ShownAttempt(
        attempt=attempt,
        reply=marked(text, marks),
        facts=[replace(fact, value=text[mark.start : mark.end]) for fact, mark in moved],
        calls=[call for call in calls if call.row.attempt_id == attempt.pk],
        checks=guard_results(attempt),
        status_lines=[finding for finding in attempt.findings.all() if finding.is_about_a_status_line],
        prompt=prompt_parts(attempt, is_for_administrator=is_administrator(request.user)),
        took=_duration(attempt.started_at, attempt.finished_at),
    )


def _show_message(message: Message, conversation: Conversation) -> ShownMessage:
    authors = author_of(message, conversation), quoted_author_of(message, conversation)
    return ShownMessage(message, *authors, attachments_of(message))


def _memory(attempts: list[Attempt]) -> list[SpeakerProfile] | None:
    prompt = next((attempt.prompt for attempt in reversed(attempts) if attempt.prompt), None)
    return list(map(profile_from_prompt, find_stored_memories(prompt))) if prompt else None


def _duration(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return ""
    seconds = max((end - start).total_seconds(), 0)
    if seconds >= 120:
        return timesince(start, end)
    return _("%(seconds)s s") % {"seconds": number_format(round(seconds, 1), decimal_pos=1)}
