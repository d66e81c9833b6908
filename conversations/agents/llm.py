"""Roteiro's own agent, on an OpenAI-compatible provider: which provider is asked, with how much, and when again."""

import hashlib
import logging
import random
from functools import cache as memoize
from typing import Protocol

from django.core.cache import cache
from django.utils.translation import gettext, gettext_lazy

from conversations.agents.base import CHECK_FIELDS, MEMORY_FIELDS, AgentKind, AgentRuntime, Briefing, Reply
from conversations.agents.images import ImageKey, read_images
from conversations.agents.prompt import Prompt, build_prompt
from conversations.agents.tool_loop import ToolLoop
from conversations.attachments.kinds import Attachment, is_image
from plumbing.http import OutboundError, OutboundTimeout
from scenarios.llm.providers import default_provider
from scenarios.llm.transport import ProviderRefusal
from scenarios.models import Provider

logger = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 10
_SECONDS_FOR_AN_ANSWER = 3
_SHRINKING = 0.7
_LIMIT_KEPT_SECONDS = 3600  # Someone may since have given the model a larger window, and finding out costs no tokens.


class Settings(Protocol):
    """The part of an `Agent` row that is read here. The models import this package, so it does not import them."""

    provider: Provider | None
    chat_fallback: Provider | None
    timeout_seconds: int
    knowledge_size: int


def run(agent: Settings, briefing: Briefing, runtime: AgentRuntime) -> Reply | None:
    if not (providers := _providers(agent)):
        raise OutboundError(gettext("No model provider is set up."), is_permanent=True)

    images = memoize(lambda: read_images(briefing, seconds=runtime.seconds_left() / 4))
    loop, failures = ToolLoop(briefing, runtime), dict[Provider, OutboundError]()
    for provider in providers:
        try:
            # A provider that hangs must leave the fallback some time.
            share_of_time = 1 if provider == providers[-1] else 0.5
            reply = _ask(agent, briefing, provider, loop, images() if provider.accepts_images else {}, share_of_time)
        except OutboundError as error:
            failures[provider] = error
        else:
            _report(failures, runtime)
            runtime.report_provider(provider, "")
            return reply

    summary = " ".join(f"{provider}: {error}" for provider, error in failures.items())
    if (pause := _pause_after(list(failures.values()), agent, runtime.seconds_left())) is not None:
        # Nobody need hear of a fault that passes in time.
        _report({provider: error for provider, error in failures.items() if error.is_permanent}, runtime)
        raise OutboundError(summary, is_permanent=False, retry_after=pause)
    _report(failures, runtime)
    if runtime.seconds_left() <= 0:
        raise OutboundTimeout(agent.timeout_seconds)
    raise OutboundError(summary, is_permanent=True)


def needs_file(agent: Settings, attachment: Attachment) -> bool:
    return is_image(attachment) and any(provider.accepts_images for provider in _providers(agent))


def _providers(agent: Settings) -> list[Provider]:
    return list(dict.fromkeys(filter(None, [agent.provider or default_provider(), agent.chat_fallback])))


def _report(failures: dict[Provider, OutboundError], runtime: AgentRuntime) -> None:
    for provider, error in failures.items():
        runtime.report_provider(provider, str(error))


def _pause_after(errors: list[OutboundError], agent: Settings, seconds_left: float) -> float | None:
    """The seconds until a provider is worth asking again, if within the deadline. They grow, with jitter."""
    waited = agent.timeout_seconds - seconds_left
    backoff = min(max(waited / 2, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS) * random.uniform(0.7, 1.3)
    pauses = [max(backoff, error.retry_after or 0) for error in errors if not error.is_permanent]
    return min((pause for pause in pauses if pause + _SECONDS_FOR_AN_ANSWER < seconds_left), default=None)


def _ask(
    agent: Settings, briefing: Briefing, provider: Provider, loop: ToolLoop, images: dict[ImageKey, str], share: float
) -> Reply | None:
    """Runs the tool loop, with a shorter prompt each time that the provider finds it too long. Caches what fitted."""
    key = "prompt-limit:" + hashlib.sha256(f"{provider.base_url} {provider.model}".encode()).hexdigest()
    limit = known_limit = cache.get(key)

    def build() -> Prompt:
        size = agent.knowledge_size
        return build_prompt(briefing, knowledge_size=size, images=list(images), calls=loop.calls, limit=limit)

    prompt = build()
    while True:
        try:
            reply = loop.run(provider, prompt, images, share)
        except ProviderRefusal as refusal:
            if refusal.is_too_long:
                limit = int(loop.sent_size * _SHRINKING)
                if (prompt := build()).size < loop.sent_size:
                    continue
            if not (images and refusal.may_blame_images):
                raise
            logger.warning("Provider %s refused a request with images (HTTP %s)", provider.slug, refusal.status)
            images, limit = {}, known_limit
            prompt = build()
        else:
            if limit != known_limit:
                cache.set(key, limit, _LIMIT_KEPT_SECONDS)
            return reply


KIND = AgentKind(
    title=gettext_lazy("Language model"),
    position=0,
    is_for_specialists=False,
    run=run,
    optional_fields=("provider", *CHECK_FIELDS, *MEMORY_FIELDS, "knowledge_tokens"),
    is_shown_knowledge=True,
    help_texts={"checker": gettext_lazy("Leave it empty to have the provider that writes them check them too.")},
    checks_with_own_provider=True,
    backs_off=True,
    needs_file=needs_file,
)
