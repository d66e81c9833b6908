"""The `AgentRuntime` of one attempt: what its agent may ask of the engine while it runs."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Concat
from django.utils import timezone

from conversations.agents.base import ToolOutcome
from conversations.alarms import clear_alarm, raise_alarm
from conversations.budget import Allowance
from conversations.engine.tokens import issue_token, without_tokens
from conversations.model_calls import write_model_call
from conversations.models import Alarm, Attempt
from conversations.prompts.packing import as_fragment
from conversations.prompts.storage import store_prompt
from conversations.tools.gateway import call_tool
from plumbing.database import autocommit_writes, unflushed_writes
from plumbing.prepared import prepared, prepared_write, save_fields
from scenarios.llm.completion import Usage
from scenarios.models import Provider


class AttemptRuntime:
    def __init__(self, attempt: Attempt, allowance: Allowance) -> None:
        self._attempt, self._allowance = attempt, allowance

    @property
    def _row(self) -> QuerySet[Attempt]:
        return Attempt.objects.filter(pk=self._attempt.pk)

    def seconds_left(self) -> float:
        return (self._attempt.deadline - timezone.now()).total_seconds()

    def is_open(self) -> bool:
        return _standing(self._attempt.pk) == [(Attempt.Status.RUNNING, self._attempt.lease_token)]

    def is_over(self) -> bool:
        return not any(status in Attempt.OPEN for status, _lease_token in _standing(self._attempt.pk))

    def run_id(self) -> str:
        return self._row.values_list("run_id", flat=True).first() or ""

    def record_run_id(self, run_id: str) -> None:
        with autocommit_writes():
            self._row.update(run_id=run_id)

    def call_tool(self, name: str, arguments: Any, *, answer: str = "") -> ToolOutcome:
        token, lease_token = issue_token(self._attempt), self._attempt.lease_token
        outcome = call_tool(token, name, arguments, now=timezone.now(), lease_token=lease_token, answer=answer)
        self._allowance.add_to_estimate(outcome)
        return outcome

    def record_prompt(self, prompt: Mapping[str, Any], *, shared: Iterable[Any]) -> None:
        attempt, fragments = self._attempt, map(as_fragment, shared)
        store_prompt(
            attempt.pk, attempt.turn.conversation_id, _less_tokens(prompt), shared=fragments, now=timezone.now()
        )

    def record_knowledge(self, record: Mapping[str, Any]) -> None:
        self._attempt.knowledge = dict(record)
        with unflushed_writes():
            save_fields(self._attempt, "knowledge")

    def record_usage(self, provider: Provider | None, usage: Usage) -> None:
        with unflushed_writes():
            provider_id, model = (provider.pk, provider.model) if provider else (None, "")
            _add_usage(self._attempt.pk, provider_id, model, write_model_call(provider_id, usage), *astuple(usage))
            self._allowance.spend(usage)

    def report_provider(self, provider: Provider, error: str) -> None:
        self._report(Alarm.Kind.PROVIDER, provider, error)

    def report_truncation(self, provider: Provider, warning: str) -> None:
        self._report(Alarm.Kind.TRUNCATION, provider, warning)

    def _report(self, kind: Alarm.Kind, provider: Provider, problem: str) -> None:
        if not problem:
            clear_alarm(kind, provider.slug, now=timezone.now())
        elif self._row.exists():  # Or it has been erased, and a refusal may quote the prompt.
            raise_alarm(kind, provider.slug, problem, now=timezone.now())


@prepared
def _standing(attempt_id: int) -> QuerySet[Attempt, tuple[str, Any]]:
    return Attempt.objects.filter(pk=attempt_id).values_list("status", "lease_token")


@prepared_write
def _add_usage(
    attempt_id: int,
    provider_id: int | None,
    model: str,
    call: str,
    read: int,
    written: int,
    cached: int,
    reasoning: int,
) -> None:
    Attempt.objects.filter(pk=attempt_id).update(
        provider=provider_id,
        model=model,
        model_calls=Concat("model_calls", call),
        input_tokens=F("input_tokens") + read,
        output_tokens=F("output_tokens") + written,
        cached_tokens=F("cached_tokens") + cached,
        reasoning_tokens=F("reasoning_tokens") + reasoning,
    )


def _less_tokens(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _less_tokens(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_less_tokens(item) for item in value]
    return without_tokens(value) if isinstance(value, str) else value
