"""What "Test connection" does for each kind of thing, in order. The first step that fails ends the test."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from typing import Any

from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.agents import AGENT_KINDS
from conversations.checking.examinations import required_examinations
from conversations.models import Agent, Alarm, Inbox
from plumbing.access import is_limited
from plumbing.diagnostics.checks import Check, Level
from plumbing.diagnostics.public_address import check_callback_address
from scenarios.llm.providers import default_provider
from scenarios.models import Provider
from workbench.connection_tests import providers, readiness
from workbench.connection_tests.providers import check_examination


@dataclass(frozen=True)
class Step:
    doing: str  # Shown while it runs.
    run: Callable[[], list[Check]]


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    alarm: Alarm.Kind  # Cleared by a pass.
    trial_inbox: Inbox | None = None  # Where a trial turn is played after the steps.


def plan_for_provider(provider: Provider, user: Any) -> Plan:
    steps = []
    if provider.transcription_model:
        listen = partial(providers.check_transcription, provider, now=timezone.now())
        steps.append(Step(_("Sending a voice note…"), listen))
    if provider.embedding_model:
        embed = partial(providers.check_embeddings, provider, now=timezone.now())
        steps.append(Step(_("Trying the search by meaning…"), embed))
    if steps and not provider.model:
        steps.append(Step(_("Reading the list of models…"), partial(providers.check_shutdowns, provider)))
    else:
        steps.append(Step(_("Asking the model a question…"), partial(providers.check_answers, provider)))
        steps.append(Step(_("Asking the model to use a tool…"), partial(providers.check_tools, provider)))
    if provider.model and provider.accepts_images:
        steps.append(Step(_("Showing the model an image…"), partial(providers.check_images, provider)))
    steps += [
        _examination(*wanted) for wanted in sorted(required_examinations(), key=itemgetter(1)) if wanted[0] == provider
    ]
    return Plan(steps, Alarm.Kind.PROVIDER)


def _examination(provider: Provider, language: str) -> Step:
    return Step(
        _("Examining the model that checks replies…"), lambda: _named(provider, check_examination(provider, language))
    )


def plan_for_agent(agent: Agent, user: Any) -> Plan:
    kind, inbox = AGENT_KINDS[agent.kind], readiness.inbox_to_try(agent)
    steps = []
    if agent.kind == "llm" and not is_limited(user):  # Providers serve every inbox, and are closed to the others.
        steps.append(Step(_("Asking the model a question…"), partial(_check_first_provider, agent)))
        if agent.chat_fallback:
            steps.append(Step(_("Asking the fallback provider…"), partial(_check_fallback, agent.chat_fallback)))
    if not is_limited(user):
        wanted = sorted(required_examinations(agent), key=lambda pair: (pair[1], pair[0].pk))
        steps += [_examination(provider, language) for provider, language in wanted]
    if kind.check:
        steps.append(Step(_("Contacting the agent…"), partial(kind.check, agent)))
    if "url" in kind.required_fields:
        steps.append(Step(_("Checking Roteiro's own address…"), partial(check_callback_address, agent.url)))
    steps.append(Step(_("Checking the set-up…"), partial(readiness.check_agent, agent, now=timezone.now())))
    return Plan(steps, Alarm.Kind.AGENT, inbox)


def plan_for_inbox(inbox: Inbox, user: Any) -> Plan:
    channel = inbox.channel_type
    steps = []
    if channel.check:
        steps.append(Step(_("Contacting the channel…"), partial(channel.check, inbox)))
    if far_url := channel.own_url(inbox):
        steps.append(Step(_("Checking Roteiro's own address…"), partial(check_callback_address, far_url)))
    steps.append(Step(_("Checking the set-up…"), partial(readiness.check_inbox, inbox, now=timezone.now())))
    return Plan(steps, Alarm.Kind.CHANNEL)


def _check_first_provider(agent: Agent) -> list[Check]:
    if provider := agent.provider or default_provider():
        return _named(provider, providers.check_answers(provider))
    return [Check(Level.FAILED, _("Add a model provider first."))]


def _check_fallback(provider: Provider) -> list[Check]:
    """The agent works without it, so its failure is only a warning."""
    checks = _named(provider, providers.check_answers(provider))
    return [replace(check, level=Level.WARNING) if check.level == Level.FAILED else check for check in checks]


def _named(provider: Provider, checks: list[Check]) -> list[Check]:
    return [replace(check, text=f"{provider}: {check.text}") for check in checks]


PLANNERS: dict[type[Model], Callable[[Any, Any], Plan]] = {
    Provider: plan_for_provider,
    Agent: plan_for_agent,
    Inbox: plan_for_inbox,
}
