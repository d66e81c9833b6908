"""Decides what becomes of an agent's answer: sent, corrected, dropped as stale, or passed to a person."""

import uuid
from dataclasses import asdict, replace
from datetime import datetime
from enum import StrEnum

from django.core.exceptions import ObjectDoesNotExist
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations import log_events
from conversations.agents import AGENT_KINDS
from conversations.agents.base import AgentKind, Reply, ReplyType
from conversations.alarms import raise_alarm
from conversations.channels.parts import join_wording, part_to_json
from conversations.engine import outbox
from conversations.engine.approval import hold_for_staff
from conversations.engine.context import TurnContext, load_context
from conversations.engine.lock import locked, open_attempt
from conversations.engine.ownership import add_note, close_turn, escalate_turn, unbatch
from conversations.engine.reply_check import judge_reply
from conversations.engine.reply_parts import arrange_parts, read_attached_parts
from conversations.engine.timer import waiting_messages
from conversations.engine.tokens import issue_token, without_tokens
from conversations.engine.turns import queue_attempt
from conversations.labels import add_label
from conversations.models import (
    Alarm,
    Attempt,
    Conversation,
    ConversationLabel,
    Finding,
    Inbox,
    Message,
    TriageReason,
    Turn,
)
from conversations.scheduled.follow_ups import plan_follow_up
from conversations.tools.gateway import call_tool
from guardrails.correction import write_correction
from guardrails.guards import GUARDS, actions, loop, meaning
from guardrails.models import Policy
from guardrails.reasons import CRASH, explain, needs_lookup
from guardrails.rules import Mode, Rules
from guardrails.verdict import Effect, Verdict
from guardrails.verdict import Finding as GuardFinding
from plumbing.prepared import save_fields
from plumbing.text import storable
from scenarios.tools.definitions import PART_TOOLS, SAVE_DETAILS

_MOST_STATUS_LINES_KEPT = 20
_FOR_THE_CUSTOMER = (ReplyType.REPLY, ReplyType.HANDOFF)
_ATTACH_AGAIN = "The files, locations and choices of that reply were not sent either. Attach again any that should go."


class ReplyOutcome(StrEnum):
    ACCEPTED = "accepted"
    RETRY = "retry"
    ESCALATED = "escalated"
    STALE = "stale"
    DUPLICATE = "duplicate"


def submit_reply(
    attempt: Attempt,
    reply: Reply,
    *,
    now: datetime,
    lease_token: uuid.UUID | None = None,
    told: TurnContext | None = None,
) -> ReplyOutcome:
    """The first answer to an open attempt counts.

    An in-process run counts only while its lease is current, and passes what it was `told`, to spare reading it again.
    """
    try:
        refusals = _call_for_parts(attempt, reply, now, lease_token)
        context = told.with_results_at(now) if told else load_context(attempt.turn_id, now=now)
        return _submit(attempt, reply, refusals, context, now, lease_token)
    except ObjectDoesNotExist:
        if Attempt.objects.filter(pk=attempt.pk).exists():
            raise
        return ReplyOutcome.STALE  # Erased meanwhile.


def _call_for_parts(
    attempt: Attempt, reply: Reply, now: datetime, lease_token: uuid.UUID | None
) -> tuple[GuardFinding, ...]:
    """Parts that a reply names go through the gateway like any call. One that is refused holds the reply."""
    if not (attempt.is_open and reply.type in _FOR_THE_CUSTOMER):
        return ()
    for tool, arguments in reply.part_calls:
        outcome = call_tool(issue_token(attempt), tool, dict(arguments), now=now, lease_token=lease_token)
        if not outcome.ok:
            details = {"name": without_tokens(storable(arguments["name"])), "problem": outcome.error}
            return (GuardFinding(actions.NAME, "refused_part", Effect.RETRY, 0, 0, details),)
    return ()


def _submit(
    attempt: Attempt,
    reply: Reply,
    refusals: tuple[GuardFinding, ...],
    context: TurnContext,
    now: datetime,
    lease_token: uuid.UUID | None,
) -> ReplyOutcome:
    # Judged before the lock is taken, so that a long check holds nobody up.
    reply = _cleaned(attempt, reply, context)
    is_for_customer = reply.type in _FOR_THE_CUSTOMER and (reply.text or reply.parts) and not refusals
    rules = context.rules if is_for_customer else None
    verdict = judge_reply(attempt, reply.text, context, rules, reply.parts) if rules else Verdict(refusals)
    if verdict.ran_meaning_check:
        now = timezone.now()  # A model has taken its time, and staff may have changed a price meanwhile.
        if rules and not verdict.is_held and (latest := context.if_evidence_changed(now)):
            context, verdict = latest, judge_reply(attempt, reply.text, latest, rules, reply.parts)
            now = timezone.now()

    with locked(context.conversation.pk, now=now) as conversation:
        if (current := open_attempt(conversation)) is None or current != attempt:
            attempt.refresh_from_db(fields=["reply_type"])
            return ReplyOutcome.DUPLICATE if attempt.reply_type else ReplyOutcome.STALE
        attempt = current
        if lease_token and attempt.lease_token != lease_token:
            return ReplyOutcome.STALE
        if reply.type == ReplyType.PROGRESS:
            return ReplyOutcome.ACCEPTED
        if reply.type == ReplyType.REPLY and verdict.has(Effect.DROP) and _may_say_more(context):
            _record_status_line(attempt, reply.text, verdict)
            return ReplyOutcome.ACCEPTED
        _record(attempt, reply, verdict, rules, now)
        log_events.agent_answered(attempt, verdict)
        status, outcome = _decide(conversation, attempt, reply, verdict, context, now)
        if status != attempt.status:
            attempt.status = status
            save_fields(attempt, "status")
        return outcome


def _cleaned(attempt: Attempt, reply: Reply, context: TurnContext) -> Reply:
    text, reason = (without_tokens(storable(text)).strip() for text in (reply.text, reply.reason))
    reply = replace(reply, text=text, reason=reason)
    with translation.override(context.inbox.locale):
        if read_reply := _kind_of_agent(context).read_reply:
            reply = read_reply(reply)
        has_attached = any(call.is_current and call.tool in PART_TOOLS for call in context.tool_results)
        parts = [*(read_attached_parts(attempt) if has_attached else ()), *reply.parts]
        reply = replace(reply, parts=arrange_parts(reply.text, parts) if reply.type in _FOR_THE_CUSTOMER else ())
        if reply.type == ReplyType.REPLY and not (reply.text or reply.parts or reply.part_calls):
            return Reply(ReplyType.ERROR, _("The reply held nothing that could be sent."))
    return reply


def _decide(
    conversation: Conversation, attempt: Attempt, reply: Reply, verdict: Verdict, context: TurnContext, now: datetime
) -> tuple[Attempt.Status, ReplyOutcome]:
    turn = attempt.turn
    if reply.type == ReplyType.ERROR:
        escalate_turn(turn, TriageReason.AGENT_ERROR, now=now)
        return Attempt.Status.FAILED, ReplyOutcome.ESCALATED
    if reply.type == ReplyType.SILENT:
        close_turn(conversation, Turn.Status.SILENT, now=now)
        return Attempt.Status.ACCEPTED, ReplyOutcome.ACCEPTED
    if now - turn.started_at > conversation.inbox.max_age:
        escalate_turn(turn, TriageReason.TOO_OLD, now=now)
        return Attempt.Status.FAILED, ReplyOutcome.ESCALATED

    if reply.type == ReplyType.HANDOFF:
        # The agent has already asked for a person, so text that fails is not worth a correction.
        is_sent = bool(reply.text or reply.parts) and not verdict.is_held and conversation.mode == Inbox.Mode.LIVE
        if is_sent:
            outbox.queue_message(conversation, Message.Role.AGENT, reply.text, now=now, turn=turn, parts=reply.parts)
        is_announced = is_sent and bool(reply.text) and (not reply.needs_notice or verdict.has(Effect.HAND_OFF))
        escalate_turn(turn, TriageReason.AGENT_HANDOFF, now=now, detail=reply.reason, notify=not is_announced)
        return Attempt.Status.HELD if verdict.is_held else Attempt.Status.HANDED_OFF, ReplyOutcome.ESCALATED

    if _is_overtaken(conversation, turn, context.batch):
        close_turn(conversation, Turn.Status.STALE, now=now)
        unbatch(turn)
        return Attempt.Status.STALE, ReplyOutcome.STALE
    if verdict.is_held and (outcome := _hold(conversation, attempt, verdict, context, now)):
        return Attempt.Status.HELD, outcome
    if conversation.mode != Inbox.Mode.LIVE:
        hold_for_staff(conversation, now=now)
        return Attempt.Status.HELD if verdict.is_held else Attempt.Status.DRAFTED, ReplyOutcome.ESCALATED

    outbox.queue_message(conversation, Message.Role.AGENT, reply.text, now=now, turn=turn, parts=reply.parts)
    if verdict.is_held:
        _flag(conversation, turn, verdict, now)
    if calling := {finding.guard for finding in verdict.findings if finding.effect == Effect.HAND_OFF}:
        # A promise has told the customer that someone will come. A repeat has not.
        is_promise = calling != {loop.NAME}
        reason = TriageReason.PROMISED_TO_CHECK if is_promise else TriageReason.LOOP
        escalate_turn(turn, reason, now=now, notify=not is_promise)
        return Attempt.Status.FLAGGED if verdict.is_held else Attempt.Status.HANDED_OFF, ReplyOutcome.ESCALATED
    close_turn(conversation, Turn.Status.ANSWERED, now=now)
    plan_follow_up(conversation, turn, context.version, attempt.reply_text, now=now)
    return Attempt.Status.FLAGGED if verdict.is_held else Attempt.Status.ACCEPTED, ReplyOutcome.ACCEPTED


def _hold(
    conversation: Conversation, attempt: Attempt, verdict: Verdict, context: TurnContext, now: datetime
) -> ReplyOutcome | None:
    """Ask for a correction, or call a person. None if the policy says to send the reply anyway."""
    policy = context.policy
    if not verdict.has(Effect.ESCALATE):
        if attempt.number <= policy.retries:
            case = context.case(attempt.reply_text, attempt.parts)
            correction = write_correction(
                case,
                verdict,
                lookup_tools=context.lookup_tools,
                rules=context.rules,
                has_knowledge=bool(context.catalogue),
            )
            correction += f"\n{_ATTACH_AGAIN}" if attempt.parts else ""
            queue_attempt(attempt.turn, number=attempt.number + 1, now=now, correction=correction)
            return ReplyOutcome.RETRY
        # Parts leave only with a reply that passed, and without them its text may be untrue.
        has_parts = attempt.parts or any(finding.code == "refused_part" for finding in verdict.findings)
        if policy.after_last_retry == Policy.AfterLastRetry.SEND and not (verdict.has(Effect.DROP) or has_parts):
            return None
    # On drafts only, every reply waits for staff, and the customer is not told about this one either.
    notify = conversation.mode != Inbox.Mode.DRAFT_ONLY
    escalate_turn(attempt.turn, _reason_for(verdict), now=now, detail=_objections(conversation, verdict), notify=notify)
    return ReplyOutcome.ESCALATED


def _reason_for(verdict: Verdict) -> TriageReason:
    if any(finding.code == CRASH for finding in verdict.holding):
        return TriageReason.INTERNAL_ERROR
    if verdict.meaning == "failed":
        return TriageReason.CHECK_FAILED
    if any(finding.guard == loop.NAME for finding in verdict.holding):
        return TriageReason.LOOP
    lacks_a_source = any(needs_lookup(finding.code) for finding in verdict.holding)
    return TriageReason.UNGROUNDED if lacks_a_source else TriageReason.REPLY_HELD


def _flag(conversation: Conversation, turn: Turn, verdict: Verdict, now: datetime) -> None:
    add_label(conversation, conversation.inbox.review_label_name, source=ConversationLabel.Source.GUARD)
    with translation.override(conversation.inbox.locale):
        warning = _("This reply failed a check, and was sent because the policy says so.")
    add_note(conversation.pk, f"{warning}\n{_objections(conversation, verdict)}", now=now, turn=turn)


def _objections(conversation: Conversation, verdict: Verdict) -> str:
    with translation.override(conversation.inbox.locale):
        return "\n".join(dict.fromkeys(explain(finding.code, finding.details) for finding in verdict.holding))


def _is_overtaken(conversation: Conversation, turn: Turn, batch: list[Message]) -> bool:
    """Whether a newer message makes this reply stale. Never twice in a row, or a quick typist would get no answer."""
    if turn.follows_stale_turn:
        return False
    newer = waiting_messages(conversation.pk)
    if conversation.is_group:
        senders = {message.sender_id for message in batch if message.sender_id}
        newer = [message for message in newer if message.sender_id in senders]
    return bool(newer) and not turn.changes().exclude(tool=SAVE_DETAILS).exists()  # The next turn is told of those.


def _may_say_more(context: TurnContext) -> bool:
    """An agent that cannot call back has given its whole answer, so its status line is held like any bad reply."""
    kind = _kind_of_agent(context)
    return kind.calls_back and not kind.answers_once


def _kind_of_agent(context: TurnContext) -> AgentKind:
    return AGENT_KINDS[context.agent.kind]


def _record_status_line(attempt: Attempt, text: str, verdict: Verdict) -> None:
    """The attempt's text is for its answer, so this finding has no span and keeps the line itself."""
    if attempt.findings.count() < _MOST_STATUS_LINES_KEPT:
        dropped = next(finding for finding in verdict.findings if finding.effect == Effect.DROP)
        attempt.findings.create(
            **asdict(replace(dropped, start=0, end=0, details={**dropped.details, "line": text[:300]}))
        )


def _record(attempt: Attempt, reply: Reply, verdict: Verdict, rules: Rules | None, now: datetime) -> None:
    """Closes the attempt as accepted, which is the usual end."""
    attempt.status, attempt.finished_at, attempt.reply_type = Attempt.Status.ACCEPTED, now, reply.type
    if reply.type == ReplyType.ERROR:
        attempt.error = reply.text or reply.reason
    else:
        attempt.reply_text = join_wording(reply.text, reply.parts)
        attempt.part_data = [part_to_json(part) for part in reply.parts] or None
    attempt.sources = [asdict(source) for source in verdict.sources]
    attempt.guard_modes = {name: rules.mode_of(name).value for name in GUARDS} if rules else {}
    if rules and rules.mode_of(meaning.NAME) != Mode.OFF and not verdict.ran_meaning_check:
        attempt.guard_modes[meaning.NAME] = verdict.meaning or "no_model"
    save_fields(
        attempt, "status", "finished_at", "reply_type", "reply_text", "part_data", "error", "sources", "guard_modes"
    )
    if verdict.findings:
        Finding.objects.bulk_create(Finding(attempt=attempt, **asdict(finding)) for finding in verdict.findings)
    for finding in verdict.findings:
        if finding.code == CRASH:
            raise_alarm(Alarm.Kind.BUG, finding.guard, explain(finding.code, finding.details), now=now)
