"""Puts the meaning check's request to a provider."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from guardrails.meaning.protocol import SCHEMA, Asker, CheckerClaim, CheckFailed, Messages, parse_claims
from plumbing.http import OutboundError
from scenarios.llm.client import complete
from scenarios.llm.completion import UnusableAnswer, Usage
from scenarios.models import Provider

_MOST_TOKENS = 4000  # Room for a model that reasons first. It only stops one that rambles.


def ask_for_claims(
    provider: Provider, messages: Messages, *, seconds: float, on_usage: Callable[[Usage], None] | None = None
) -> list[CheckerClaim]:
    """Raises `OutboundError`: `UnusableAnswer` if the provider works and its model wrote nonsense."""
    answer = complete(
        provider, messages, seconds=seconds, as_json=True, schema=SCHEMA, max_tokens=_MOST_TOKENS, on_usage=on_usage
    )
    if (claims := parse_claims(answer.json())) is None:
        raise UnusableAnswer(_("The model's answer is not in the format that was asked for."))
    return claims


def plain_asker(provider: Provider, errors: list[OutboundError]) -> Asker:
    """Asks once, with no fallback and no budget, and adds any failure to `errors`."""

    def ask(messages: Messages) -> list[CheckerClaim]:
        try:
            return ask_for_claims(provider, messages, seconds=provider.timeout_seconds)
        except OutboundError as error:
            errors.append(error)
            raise CheckFailed from None

    return ask
