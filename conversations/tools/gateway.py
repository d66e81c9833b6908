"""Every tool call, from any agent by any transport: checked, audited, run, and finished once."""

import json
import logging
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from conversations import log_events
from conversations.agents.base import ToolOutcome
from conversations.alarms import alarms_muted, report_bug
from conversations.checking.checkers import chosen_checkers
from conversations.checking.client import seconds_for_a_check
from conversations.contact_details.for_agents import with_details_tool
from conversations.engine.lock import locked
from conversations.engine.ownership import escalate_turn, note_reason
from conversations.engine.tokens import find_attempt
from conversations.labels import add_label
from conversations.models import Attempt, Conversation, ConversationLabel, Inbox, ToolCall, TriageReason
from conversations.tools.health import limit_concurrent_calls, record_tool_failure, record_tool_success
from conversations.tools.requests import customer_asked
from plumbing.database import is_outage, write_transaction
from plumbing.jobs.queue import Lease, schedule
from plumbing.text import storable, storable_json
from scenarios.tools.arguments import argument_problem, coerce_arguments
from scenarios.tools.catalogue import find_tool
from scenarios.tools.definitions import SAVE_DETAILS, Caller, Tool, ToolError, with_companions

logger = logging.getLogger(__name__)

WATCH_JOB = "watch_tool_call"

BAD_TOKEN = "bad_token"
NOT_ALLOWED = "tool_not_allowed"
NOT_ASKED = "not_asked"
NOT_IN_A_TRIAL = "not_in_a_trial"
OVER_LIMIT = "too_many_calls"

_NO_ATTEMPT = ToolOutcome(error_code=BAD_TOKEN, error="This token belongs to no attempt.")
_CLOSED = ("attempt_closed", "This attempt is over. Make no more calls and send no reply.")
_NOT_ASKED = (
    NOT_ASKED,
    "This tool runs only when the customer asks, and they have made no request. Do not call it again in this turn. "
    "Answer without it. If it would help, offer to use it: their yes will allow it.",
)
_MOST_IDENTICAL_IN_A_ROW = 3
_OUTCOME_FIELDS = ("status", "result", "article_ids", "table_ids", "holds_until", "error_code", "error")
_PRESUMED_DEAD_AFTER = timedelta(seconds=60)


@dataclass(frozen=True)
class ToolContext:
    """What a tool acts on. It comes from the token, never from an argument."""

    attempt: Attempt
    conversation: Conversation
    now: datetime
    answer: str = ""  # What our own model has written for the customer so far, beside its calls.

    def caller(self, tool: str, arguments: dict[str, Any]) -> Caller:
        turn, conversation = self.attempt.turn, self.conversation
        return Caller(
            idempotency_key=str(uuid.uuid5(turn.uid, json.dumps([tool, arguments], sort_keys=True))),
            inbox=conversation.inbox.slug,
            conversation_id=conversation.external_id,
            customer_id=self._customer_id(),
            is_trial=conversation.is_trial,
        )

    def _customer_id(self) -> str:
        """In a group, whoever the turn answers."""
        speaker = self.attempt.turn.speaker
        contact = (speaker and speaker.contact) if self.conversation.is_group else self.conversation.contact
        return contact.external_id if contact else ""


def call_tool(
    token: str, name: str, arguments: Any, *, now: datetime, lease_token: uuid.UUID | None = None, answer: str = ""
) -> ToolOutcome:
    """An in-process run passes its lease too, since a run that has been replaced holds the same token."""
    attempt = find_attempt(token)
    if attempt is None:
        return _NO_ATTEMPT
    log_events.add_turn_to_logs(attempt.turn)
    try:
        with locked(attempt.turn.conversation_id, now=now) as conversation:
            attempt = Attempt.objects.select_related("turn__version", "turn__agent").defer("prompt").get(pk=attempt.pk)
            call = ToolCall(
                attempt=attempt,
                conversation=conversation,
                tool=storable(name)[:200],
                arguments=storable_json(arguments),
                started_at=now,
            )
            tool = _enabled_tool(call)
            _admit(call, tool, is_current=attempt.is_open and lease_token in (None, attempt.lease_token), now=now)
    except (Conversation.DoesNotExist, Attempt.DoesNotExist):  # Erased a moment ago.
        return _NO_ATTEMPT
    if tool and call.status == ToolCall.Status.STARTED:
        _run(call, tool, ToolContext(attempt, conversation, now, answer), is_in_a_job=lease_token is not None)
    return ToolOutcome(call.result, call.error_code, call.error)


def abandon_call(call: ToolCall, *, now: datetime) -> None:
    """Close a call that a crash left `started`. If it may have changed something, only a person can find out."""
    with suppress(Conversation.DoesNotExist), locked(call.conversation_id, now=now):
        was_unfinished = ToolCall.objects.filter(pk=call.pk, status=ToolCall.Status.STARTED).update(
            status=ToolCall.Status.FAILED, error_code="interrupted", error="The call was interrupted."
        )
        if was_unfinished and call.changes_something:
            _ask_staff_to_check(call, now)


def watch_call(lease: Lease) -> None:
    if call := ToolCall.objects.filter(pk=lease.subject_id, status=ToolCall.Status.STARTED).first():
        abandon_call(call, now=timezone.now())


def _ask_staff_to_check(call: ToolCall, now: datetime) -> None:
    with locked(call.conversation_id, now=now) as conversation:
        reason = TriageReason.TOOL_INTERRUPTED
        if not escalate_turn(call.attempt.turn, reason, now=now, detail=call.tool):
            # Whatever brought it to triage, this matters more.
            conversation.triage_reason = reason
            note_reason(conversation, reason, call.tool, now=now)


def _enabled_tool(call: ToolCall) -> Tool | None:
    version = call.attempt.turn.version
    assert version is not None
    if call.tool == SAVE_DETAILS:
        return next(iter(with_details_tool([], call.conversation.inbox.contact_fields)), None)
    is_enabled = call.tool in with_companions(version.tools)
    return find_tool(call.tool, [call.conversation.inbox_id]) if is_enabled else None


def _admit(call: ToolCall, tool: Tool | None, *, is_current: bool, now: datetime) -> None:
    """Write the audit row: refused, answered from an earlier call, or `started` and free to run."""
    turn = call.attempt.turn
    earlier = list(ToolCall.objects.filter(attempt__turn=turn)) if is_current else []
    if tool:
        call.changes_something, call.echoes_input = tool.changes_something, tool.echoes_input
        call.arguments = coerce_arguments(call.arguments, tool.parameters)

    if refusal := _refusal(call, tool, earlier) if is_current else _CLOSED:
        call.status, (call.error_code, call.error) = ToolCall.Status.REFUSED, refusal
    elif call.changes_something and (done := _twin(call, earlier, ToolCall.Status.OK, ToolCall.Status.FAILED)):
        # A failed call may have done its work before it failed, so it is not run again either.
        call.status, call.result, call.repeat_of = done.status, done.result, done
        call.error_code, call.error = done.error_code, done.error
    call.save()

    if tool and call.status == ToolCall.Status.STARTED and call.changes_something:
        checkers = chosen_checkers(turn.agent or call.conversation.inbox.agent) if tool.runs_guards else []
        schedule(WATCH_JOB, call.pk, at=now + _PRESUMED_DEAD_AFTER + timedelta(seconds=seconds_for_a_check(checkers)))
    # The first call over a limit is a warning, which leaves the agent free to answer.
    if call.error_code == OVER_LIMIT and any(other.error_code == OVER_LIMIT for other in earlier):
        escalate_turn(call.attempt.turn, TriageReason.TOOL_LIMIT, now=now, detail=call.tool)


def _refusal(call: ToolCall, tool: Tool | None, earlier: list[ToolCall]) -> tuple[str, str] | None:
    limit = (call.attempt.turn.agent or call.conversation.inbox.agent).max_tool_calls
    if len(earlier) >= limit:
        return OVER_LIMIT, f"The limit of {limit} tool calls in one turn is reached. Answer with what you have."
    latest = earlier[-_MOST_IDENTICAL_IN_A_ROW:]
    if len(latest) == _MOST_IDENTICAL_IN_A_ROW and all(_is_same(call, other) for other in latest):
        return OVER_LIMIT, "You keep making the same call. Answer with what you have."
    if tool is None:
        return NOT_ALLOWED, f"This scenario has no tool called {json.dumps(call.tool)}."
    turn = call.attempt.turn
    if turn.version and turn.version.waits_to_be_asked(tool.name) and not customer_asked(turn):
        return _NOT_ASKED
    if not isinstance(call.arguments, dict):
        return "bad_arguments", "The arguments must be a JSON object."
    if problem := argument_problem(tool.parameters, call.arguments):
        return "bad_arguments", problem
    if tool.changes_something and not tool.echoes_input and (refusal := _why_not_act(call.conversation)):
        return refusal
    if call.changes_something and _twin(call, earlier, ToolCall.Status.STARTED):
        return "in_progress", "The same call has not finished yet, and is not run twice."
    return None


def _why_not_act(conversation: Conversation) -> tuple[str, str] | None:
    if conversation.is_trial and not conversation.trial.may_change_things:
        return NOT_IN_A_TRIAL, "This conversation is a trial, so the tool was not run and nothing was changed."
    if conversation.mode != Inbox.Mode.LIVE:  # Staff can turn a reply down, but not a booking that is already made.
        return "inbox_not_live", "For now only staff may do this, so nothing was changed. Hand off."
    return None


def _twin(call: ToolCall, earlier: list[ToolCall], *statuses: ToolCall.Status) -> ToolCall | None:
    return next((other for other in earlier if other.status in statuses and _is_same(call, other)), None)


def _is_same(call: ToolCall, other: ToolCall) -> bool:
    return (call.tool, call.arguments) == (other.tool, other.arguments)


def _run(call: ToolCall, tool: Tool, context: ToolContext, *, is_in_a_job: bool) -> None:
    began, failure = time.monotonic(), None
    try:
        with limit_concurrent_calls(tool, is_in_a_job=is_in_a_job):
            output = tool.run(context, **call.arguments)
        result = storable_json(output.result)
        if len(json.dumps(result, ensure_ascii=False).encode()) > settings.MAX_TOOL_RESULT_BYTES:
            raise ToolError(f"The result is over the limit of {settings.MAX_TOOL_RESULT_BYTES} bytes.")
        if tool.success_label:
            add_label(context.conversation, tool.success_label, source=ConversationLabel.Source.TOOL)
        call.status, call.result, call.holds_until = ToolCall.Status.OK, result, output.holds_until
        call.article_ids, call.table_ids = list(output.article_ids), list(output.table_ids)
    except ToolError as error:
        failure = error
        call.status, call.error_code, call.error = ToolCall.Status.FAILED, "tool_failed", storable(str(error))
        if error.may_have_happened and call.changes_something:
            call.error_code = "interrupted"
            _ask_staff_to_check(call, context.now)
    except Exception as error:
        if is_outage(error):
            raise  # The row stays `started`, exactly as after a crash.
        call.status, call.error_code, call.error = ToolCall.Status.FAILED, "tool_failed", "The tool failed."
        if not ToolCall.objects.filter(pk=call.pk).exists():
            return  # What it was working on has been erased.
        logger.exception("Tool %s hit a bug", call.tool)
        report_bug(call.tool[:64], error, now=context.now)
        if call.changes_something:
            _ask_staff_to_check(call, context.now)
    with write_transaction():
        ToolCall.objects.filter(pk=call.pk, status=ToolCall.Status.STARTED).update(
            duration_ms=round((time.monotonic() - began) * 1000),
            **{field: getattr(call, field) for field in _OUTCOME_FIELDS},
        )
    if failure:
        with alarms_muted(not context.conversation.raises_alarms):
            record_tool_failure(tool, failure, now=context.now)
    elif call.status == ToolCall.Status.OK:
        record_tool_success(tool, now=context.now)
