"""Judges an attempt's reply, outside any lock, with the meaning check where a model has earned that job."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.db import OperationalError
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from conversations.budget import charge
from conversations.channels.parts import Part, join_wording
from conversations.checking.checkers import chosen_checkers, find_examination, qualified_checkers
from conversations.checking.client import ask_checkers, seconds_for_a_check
from conversations.checking.examinations import schedule_examinations
from conversations.engine.context import TurnContext
from conversations.engine.lock import locked, open_attempt
from conversations.model_calls import write_model_call
from conversations.models import Attempt, Conversation
from guardrails.guards import meaning
from guardrails.meaning.protocol import CheckerClaim, CheckFailed, Messages
from guardrails.rules import Mode, Rules
from guardrails.runner import run_guards
from guardrails.verdict import Verdict
from plumbing.database import autocommit_writes
from plumbing.prepared import save_fields
from scenarios.llm.completion import Usage
from scenarios.models import Provider

_MARGIN = timedelta(seconds=5)


def judge_reply(attempt: Attempt, text: str, context: TurnContext, rules: Rules, parts: Sequence[Part] = ()) -> Verdict:
    if not (text := join_wording(text, parts)):  # Only files and places, which are staff's own.
        return Verdict()
    checkers = _checkers(context) if rules.mode_of(meaning.NAME) != Mode.OFF else []
    verdict = run_guards(
        context.case(text, parts),
        rules,
        partial(_run_meaning_check, attempt, context, checkers) if checkers else None,
    )
    return replace(verdict, sources=tuple(context.shown.located(source) for source in verdict.sources))


def _checkers(context: TurnContext) -> list[Provider]:
    agent, language = context.agent, context.inbox.language
    if qualified := qualified_checkers(agent, language):
        return qualified
    # Saving a row is what usually sets an examination off, but an upgrade or a restore saves none.
    if any(find_examination(provider, language) is None for provider in chosen_checkers(agent)[:1]):
        schedule_examinations(now=timezone.now())
    return []


def _run_meaning_check(
    attempt: Attempt, context: TurnContext, checkers: Sequence[Provider], messages: Messages
) -> list[CheckerClaim]:
    try:
        _extend_deadline(attempt, context, checkers)
        return ask_checkers(checkers, messages, partial(_record_usage, attempt, context, messages))
    except OperationalError as error:  # The database is away, which the guards would report as a bug.
        raise CheckFailed from error


def _extend_deadline(attempt: Attempt, context: TurnContext, checkers: Sequence[Provider]) -> None:
    """The agent has answered in time, so the deadline moves to let the check finish."""
    is_open, now = False, timezone.now()
    with suppress(Conversation.DoesNotExist), locked(context.conversation.pk, now=now) as conversation:
        if (current := open_attempt(conversation)) and (is_open := current == attempt):
            current.deadline = max(current.deadline, now + timedelta(seconds=seconds_for_a_check(checkers)) + _MARGIN)
            save_fields(current, "deadline")
    if not is_open:
        raise CheckFailed  # Its verdict would not be used.


def _record_usage(attempt: Attempt, context: TurnContext, sent: Messages, provider: Provider, usage: Usage) -> None:
    """The attempt's own counts are totals, so that every figure of cost includes the check."""
    with autocommit_writes():
        Attempt.objects.filter(pk=attempt.pk).update(
            check_model=provider.model,
            model_calls=Concat("model_calls", Value(write_model_call(provider.pk, usage)), output_field=TextField()),
            check_tokens=F("check_tokens") + usage.input_tokens + usage.output_tokens,
            **{name: F(name) + count for name, count in vars(usage).items()},
        )
        if context.conversation.spends_budget:
            charge(context.inbox, usage, sent, now=timezone.now())
