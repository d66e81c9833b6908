"""Runs an attempt's agent, and deals with runs that fail, hang or die."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations import log_events
from conversations.agents import AGENT_KINDS
from conversations.alarms import alarms_muted, clear_alarm, raise_alarm, report_bug
from conversations.budget import Allowance, OverBudget, reserve_for_agent
from conversations.engine.agent_runtime import AttemptRuntime
from conversations.engine.briefing import build_briefing
from conversations.engine.context import load_context
from conversations.engine.lock import locked, open_attempt
from conversations.engine.ownership import escalate_turn
from conversations.engine.replies import submit_reply
from conversations.engine.routing import apply_route
from conversations.engine.turns import RUN_JOB, route_by_meaning, schedule_attempt
from conversations.models import Agent, Alarm, Attempt, ToolCall, TriageReason, Turn
from conversations.tools.gateway import abandon_call
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.jobs.queue import Lease, is_running
from plumbing.jobs.workers import a_worker_started_since
from plumbing.prepared import first, prepared, save_fields

_MOST_RESUMES = 2
_DISPATCH_PAUSES_SECONDS = (1, 3)
_LONGEST_PAUSE_SECONDS = 15


def run_attempt(lease: Lease) -> None:
    if not (started := _start(lease, timezone.now())):
        return
    attempt, agent = started
    with alarms_muted(not attempt.turn.conversation.raises_alarms):
        _run_agent(lease, attempt, agent)


def _run_agent(lease: Lease, attempt: Attempt, agent: Agent) -> None:
    if attempt.turn.version_id is None and not _finish_routing(lease, attempt.turn):
        return
    context = load_context(attempt.turn_id, now=timezone.now())
    briefing = build_briefing(attempt, agent, context)
    kind = AGENT_KINDS[agent.kind]
    try:
        allowance = Allowance()
        if kind.uses_a_model and context.conversation.spends_budget:
            allowance = reserve_for_agent(context.inbox, agent, briefing, now=timezone.now())
        with translation.override(context.inbox.locale):
            reply = kind.run(agent, briefing, AttemptRuntime(attempt, allowance))
    except OverBudget:
        with _open_attempt(lease, timezone.now()) as refused:
            if refused and refused.lease_token == lease.token:
                _fail(refused, TriageReason.OVER_BUDGET, "", timezone.now())
        return
    except OutboundError as error:
        log_events.agent_failed(error)
        _handle_failure(lease, agent, error, timezone.now())
        return

    if reply:
        submit_reply(attempt, reply, now=timezone.now(), lease_token=lease.token, told=context)
    clear_alarm(Alarm.Kind.AGENT, agent.slug, now=timezone.now())
    if reply and not kind.calls_back:  # Only one that does may have sent a mere sign of progress.
        return
    with _open_attempt(lease, timezone.now()) as unanswered:
        if unanswered and unanswered.lease_token == lease.token:
            unanswered.status = Attempt.Status.DISPATCHED
            save_fields(unanswered, "status")


def give_up_attempt(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    with _open_attempt(lease, now) as attempt:
        if attempt:
            _fail(attempt, TriageReason.INTERNAL_ERROR, type(error).__name__, now)


def handle_missed_deadline(attempt: Attempt, *, now: datetime) -> None:
    """Tell an agent that is late from a process of ours that was killed. Call under the conversation's lock."""
    if attempt.status == Attempt.Status.QUEUED:
        _fail(attempt, TriageReason.TOO_OLD, "", now)
        return
    assert attempt.started_at is not None
    if attempt.status == Attempt.Status.RUNNING:
        was_interrupted = not is_running(RUN_JOB, attempt.pk, token=attempt.lease_token, now=now)
    else:
        # The agent may have called back while we were down.
        was_interrupted = a_worker_started_since(attempt.started_at)
    if was_interrupted:
        attempt.status, attempt.lease_token, attempt.deadline = Attempt.Status.RUNNING, None, now
        attempt.save(update_fields=["status", "lease_token", "deadline"])
        schedule_attempt(attempt, at=now)
    else:
        _fail(attempt, TriageReason.TIMEOUT, "", now)


def _start(lease: Lease, now: datetime) -> tuple[Attempt, Agent] | None:
    with _open_attempt(lease, now) as attempt:
        if attempt is None or attempt.status == Attempt.Status.DISPATCHED or not lease.is_held():
            return None
        inbox = attempt.turn.conversation.inbox
        [agent] = _agents(attempt.turn.agent_id or inbox.agent_id)
        if attempt.status == Attempt.Status.RUNNING:
            unfinished = list(attempt.tool_calls.filter(status=ToolCall.Status.STARTED))
            for call in unfinished:
                abandon_call(call, now=now)
            if any(call.changes_something for call in unfinished):
                return None
            if attempt.resumes == _MOST_RESUMES:
                with translation.override(inbox.locale):
                    _fail(attempt, TriageReason.INTERNAL_ERROR, _("The work was interrupted three times."), now)
                return None
            attempt.resumes += 1
        if now - attempt.turn.started_at > inbox.max_age:
            _fail(attempt, TriageReason.TOO_OLD, "", now)
            return None
        attempt.status, attempt.lease_token, attempt.started_at = Attempt.Status.RUNNING, lease.token, now
        is_backing_off = attempt.dispatch_failures and AGENT_KINDS[agent.kind].backs_off and attempt.deadline > now
        if not is_backing_off:
            attempt.deadline = now + timedelta(seconds=agent.timeout_seconds)
        save_fields(attempt, "status", "lease_token", "started_at", "deadline", "resumes")
        return attempt, agent


def _finish_routing(lease: Lease, unrouted: Turn) -> bool:
    chosen = route_by_meaning(unrouted, now=timezone.now())
    with _open_attempt(lease, now := timezone.now()) as attempt:
        if attempt is None or attempt.lease_token != lease.token:
            return False
        if chosen is None:
            _fail(attempt, TriageReason.NO_SCENARIO, "", now)
            return False
        apply_route(attempt.turn, chosen, now=now)
        attempt.turn.save()
        return True


def _handle_failure(lease: Lease, agent: Agent, error: OutboundError, now: datetime) -> None:
    with _open_attempt(lease, now) as attempt:
        if attempt is None or attempt.lease_token != lease.token:
            return
        if isinstance(error, OutboundTimeout):
            _fail(attempt, TriageReason.TIMEOUT, str(error), now)
        elif (pause := _pause_after(error, attempt, agent)) is None:
            raise_alarm(Alarm.Kind.AGENT, agent.slug, str(error), now=now)
            _fail(attempt, TriageReason.AGENT_ERROR, str(error), now)
        else:
            attempt.status, attempt.dispatch_failures = Attempt.Status.QUEUED, attempt.dispatch_failures + 1
            attempt.save(update_fields=["status", "dispatch_failures"])
            schedule_attempt(attempt, at=now + timedelta(seconds=pause))


def _pause_after(error: OutboundError, attempt: Attempt, agent: Agent) -> float | None:
    """The seconds until the attempt runs again, if it does. It waits in the queue, and so holds no thread."""
    if error.is_permanent:
        return None
    if AGENT_KINDS[agent.kind].backs_off:
        return error.retry_after
    if attempt.dispatch_failures >= len(_DISPATCH_PAUSES_SECONDS):
        return None
    return min(max(_DISPATCH_PAUSES_SECONDS[attempt.dispatch_failures], error.retry_after or 0), _LONGEST_PAUSE_SECONDS)


def _fail(attempt: Attempt, reason: TriageReason, error: str, now: datetime) -> None:
    attempt.status, attempt.error, attempt.finished_at = Attempt.Status.FAILED, error, now
    attempt.save(update_fields=["status", "error", "finished_at"])
    escalate_turn(attempt.turn, reason, now=now)


@contextmanager
def _open_attempt(lease: Lease, now: datetime) -> Iterator[Attempt | None]:
    """The job's attempt under its conversation's lock, or None if it has closed."""
    if not (found := first(_conversation_of_open_attempt(lease.subject_id))):
        yield None
        return
    with locked(found[0], now=now) as conversation:
        attempt = open_attempt(conversation)
        yield attempt if attempt and attempt.pk == lease.subject_id else None


@prepared
def _conversation_of_open_attempt(attempt_id: int) -> QuerySet[Attempt, tuple[int]]:
    return Attempt.objects.filter(pk=attempt_id, status__in=Attempt.OPEN).values_list("turn__conversation")


@prepared
def _agents(agent_id: int) -> QuerySet[Agent]:
    return Agent.objects.filter(pk=agent_id).select_related("provider", "fallback_provider")
