"""Asks an inbox's checkers about one reply: the first, then the fallback, for a bounded time and under no lock."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm
from guardrails.meaning.protocol import CheckerClaim, CheckFailed, Messages
from plumbing.database import release_connection
from plumbing.http import OutboundError
from plumbing.web_threads import TooManyWaiting, extra_web_thread
from scenarios.llm.checker import ask_for_claims
from scenarios.llm.completion import Usage
from scenarios.models import Provider

_PAUSES_SECONDS = (2, 4, 8)  # Between rounds, while a fault may pass.
_SECONDS_FOR_AN_ANSWER = 3

OnUsage = Callable[[Provider, Usage], None]


def seconds_for_a_check(checkers: Sequence[Provider]) -> float:
    return sum(provider.timeout_seconds for provider in checkers)


def ask_checkers(
    checkers: Sequence[Provider], messages: Messages, on_usage: OnUsage | None = None
) -> list[CheckerClaim]:
    """Raises `CheckFailed`."""
    try:
        with extra_web_thread(f"checker:{checkers[0].pk}"):
            return _ask_in_rounds(checkers, messages, on_usage)
    except TooManyWaiting:
        raise CheckFailed from None


def _ask_in_rounds(checkers: Sequence[Provider], messages: Messages, on_usage: OnUsage | None) -> list[CheckerClaim]:
    deadline, pauses = time.monotonic() + seconds_for_a_check(checkers), iter(_PAUSES_SECONDS)
    failures: dict[Provider, OutboundError] = {}
    while True:
        for provider in (one for one in checkers if one not in failures or not failures[one].is_permanent):
            try:
                count = partial(on_usage, provider) if on_usage else None
                claims = ask_for_claims(provider, messages, seconds=deadline - time.monotonic(), on_usage=count)
            except OutboundError as error:
                failures[provider] = error
            else:
                _report(failures | {provider: None})
                return claims
        waits = [error.retry_after or 0 for error in failures.values() if not error.is_permanent]
        pause = max(next(pauses, float("inf")), min(waits, default=float("inf")))
        if time.monotonic() + pause + _SECONDS_FOR_AN_ANSWER > deadline:
            _report(dict(failures))
            raise CheckFailed
        release_connection()
        time.sleep(pause)


def _report(outcomes: dict[Provider, OutboundError | None]) -> None:
    """Raises or clears each checker's alarm. It is not the provider's own, which its next reply would clear."""
    for provider, error in outcomes.items():
        if error is None:
            clear_alarm(Alarm.Kind.CHECKER, provider.slug, now=timezone.now())
        else:
            # A refusal may quote the customer, and no erasure could find it here.
            detail = f"HTTP {error.status}." if error.status else str(error)
            detail += " " + _("Press “Test connection” on the provider's page to see what to do.")
            raise_alarm(Alarm.Kind.CHECKER, provider.slug, detail, now=timezone.now())
