"""Asks a model for JSON on behalf of a member of staff, and puts what went wrong in words that they may read."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from django.conf.locale import LANG_INFO
from django.utils import timezone

from conversations.budget import Allowance, OverBudget, estimate_tokens, reserve_for_staff
from conversations.models import Inbox
from plumbing.database import autocommit_writes
from plumbing.http import OutboundError, OutboundTimeout
from scenarios.llm.client import complete
from scenarios.llm.completion import TruncatedAnswer, UnusableAnswer, Usage, strip_reasoning
from scenarios.llm.providers import default_provider
from scenarios.llm.transport import ProviderRefusal
from scenarios.models import Provider
from workbench.models.suggestion import Problem

Parsed = TypeVar("Parsed")
Messages = list[dict[str, str]]

_MOST_TOKENS = 3000  # Far more than an answer needs, since reasoning counts too.
_CHARACTERS = 25_000
_CHARACTERS_FOR_A_SMALL_MODEL = 2000


@dataclass(frozen=True)
class JsonRequest(Generic[Parsed]):
    prompt: Callable[[int], Messages]  # Given about how many characters it may quote.
    schema: Mapping[str, Any]
    parse: Callable[[str, bool], Parsed | None]  # Given the answer and whether it was cut short. None if it is useless.
    on_usage: Callable[[Usage], None] | None = None  # Told of every call that was answered, even uselessly.


@dataclass(frozen=True)
class ModelAnswer(Generic[Parsed]):
    parsed: Parsed | None = None
    model: str = ""
    problem: str = ""
    detail: str = ""  # The provider's own words, for administrators.


def providers_for(inbox: Inbox | None) -> list[Provider]:
    own, fallback = (inbox.agent.provider, inbox.agent.chat_fallback) if inbox else (None, None)
    return list(dict.fromkeys(filter(None, [own or default_provider(), fallback])))


def language_name(language: str) -> str:
    """In English, for a prompt."""
    return LANG_INFO["pt-br" if language == Inbox.Language.PORTUGUESE else language]["name"]


def estimate_request_tokens(prompt: Callable[[int], Messages]) -> int:
    return estimate_tokens(prompt(_CHARACTERS))


def ask_for_json(inbox: Inbox | None, request: JsonRequest[Parsed]) -> ModelAnswer[Parsed]:
    """Ask the inbox's providers, within its daily budget. Call it outside any transaction."""
    providers, allowance = providers_for(inbox), Allowance()
    if inbox and providers:
        try:
            allowance = reserve_for_staff(inbox, estimate_request_tokens(request.prompt), now=timezone.now())
        except OverBudget:
            return ModelAnswer(problem=Problem.OVER_BUDGET)

    def count(usage: Usage) -> None:
        with autocommit_writes():
            allowance.spend(usage)
        if request.on_usage:
            request.on_usage(usage)

    try:
        return _ask_in_turn(providers, replace(request, on_usage=count))
    finally:
        with autocommit_writes():
            allowance.release()


def _ask_in_turn(providers: Sequence[Provider], request: JsonRequest[Parsed]) -> ModelAnswer[Parsed]:
    """The first answer that can be read, or what went wrong."""
    problems, details = [], []
    for provider in providers:
        try:
            return ModelAnswer(_ask_one(provider, request), provider.model)
        except OutboundError as error:
            problems.append(_problem(error))
            details.append(f"{provider}: {error}")
    return ModelAnswer(problem=problems[0] if problems else Problem.NO_PROVIDER, detail=" ".join(details))


def _ask_one(provider: Provider, request: JsonRequest[Parsed]) -> Parsed:
    deadline = time.monotonic() + 2 * provider.timeout_seconds
    whole, short = map(request.prompt, (_CHARACTERS, _CHARACTERS_FOR_A_SMALL_MODEL))
    try:
        return _complete_and_parse(provider, request, whole, deadline)
    except ProviderRefusal as refusal:
        # Each provider has its own words for a prompt that does not fit the model.
        if not refusal.blames_the_request or short == whole:
            raise
        return _complete_and_parse(provider, request, short, deadline)


def _complete_and_parse(
    provider: Provider, request: JsonRequest[Parsed], messages: Messages, deadline: float
) -> Parsed:
    seconds = deadline - time.monotonic()
    try:
        answer = complete(
            provider,
            messages,
            seconds=seconds,
            as_json=True,
            schema=request.schema,
            max_tokens=_MOST_TOKENS,
            on_usage=request.on_usage,
        )
    except TruncatedAnswer as cut:
        if (parsed := request.parse(strip_reasoning(cut.beginning), True)) is None:
            raise
        return parsed
    # Some providers give JSON as the arguments of a tool call that nobody offered.
    calls = (call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments) for call in answer.calls)
    text = answer.text or "\n".join(calls)
    if (parsed := request.parse(text, False)) is None:
        raise UnusableAnswer(" ".join(text.replace(provider.api_key or "\0", "…").split())[:200])
    return parsed


def _problem(error: OutboundError) -> Problem:
    if isinstance(error, OutboundTimeout):
        return Problem.TIMEOUT
    if isinstance(error, UnusableAnswer):
        return Problem.UNUSABLE
    if not isinstance(error, ProviderRefusal):
        return Problem.UNREACHABLE
    if error.status in (401, 402, 403):
        return Problem.KEY_REFUSED
    return Problem.REFUSED if error.is_permanent else Problem.BUSY
