"""Runs the guards on a reminder that an agent wrote: when it is made, and again when it leaves."""

from dataclasses import replace
from datetime import datetime

from conversations.engine.context import TurnContext, load_context
from conversations.engine.reply_check import judge_reply
from conversations.models import Attempt, ScheduledMessage
from guardrails.guards import loop
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards
from guardrails.verdict import Effect, Finding


def find_objections(attempt: Attempt, text: str, *, at: datetime, now: datetime) -> list[Finding]:
    """May ask a model, so call it outside the lock. A promise of a person objects too: nobody would be called.

    The meaning check may add objections and overrules none, since it is not there to do so again on the day.
    """
    context = _context_on_the_day(attempt.turn_id, at=at, written_at=now)
    verdict = run_guards(context.case(text), _rules(context))
    if not verdict.is_held:
        verdict = judge_reply(attempt, text, context, _rules(context))
    return [finding for finding in verdict.findings if finding.effect != Effect.NOTE]


def still_passes(scheduled: ScheduledMessage, *, now: datetime) -> bool:
    """By the evidence of its turn, less the knowledge that has been edited since, and by today's policy."""
    if scheduled.turn_id is None:  # Retention has removed that evidence.
        return True
    context = _context_on_the_day(scheduled.turn_id, at=now, written_at=scheduled.created_at)
    return not run_guards(context.case(scheduled.text), _rules(context)).is_held


def _context_on_the_day(turn_id: int, *, at: datetime, written_at: datetime) -> TurnContext:
    """The customer will read "today" and "tomorrow" from the day on which it arrives."""
    context = load_context(turn_id, now=written_at)
    return replace(context, now=at.astimezone(context.inbox.zone))


def _rules(context: TurnContext) -> Rules:
    """A reminder is meant to repeat what was said."""
    return replace(context.rules, modes={**context.rules.modes, loop.NAME: Mode.OFF})
