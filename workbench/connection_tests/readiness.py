"""Checks of the set-up: what keeps customers from an answer even when the connection works."""

from datetime import datetime

from django.utils.translation import gettext as _

from conversations.alarms import work_problem
from conversations.models import Agent, Inbox
from plumbing.diagnostics.checks import Check, Level
from plumbing.jobs.workers import a_worker_is_alive
from scenarios.knowledge.price_conflicts import describe_conflicts
from scenarios.models import Article, ScenarioVersion, Table
from scenarios.tools.catalogue import missing_tools_warning

LOOKUP_TOOLS = ("faq_lookup", "table_lookup")


def check_workers(*, now: datetime) -> list[Check]:
    if problem := work_problem(now=now):
        return [Check(Level.WARNING if a_worker_is_alive(now=now) else Level.FAILED, problem)]
    return []


def check_agent(agent: Agent, *, now: datetime) -> list[Check]:
    inboxes = list(agent.inboxes.all())
    if not inboxes:
        return [Check(Level.WARNING, _("No inbox uses this agent, so no turn was played. Choose it in an inbox."))]
    checks = check_workers(now=now)
    for inbox in inboxes:
        if not lookup_version(inbox):
            text = _("No published scenario of “%(inbox)s” may search the knowledge base or the tables. Enable either.")
        elif agent.kind == "faq" and not _has_knowledge(inbox):
            text = _("“%(inbox)s” has no articles or tables for this agent to quote. Give it a knowledge base.")
        else:
            continue
        checks.append(Check(Level.WARNING, text % {"inbox": inbox}))
    return checks


def check_inbox(inbox: Inbox, *, now: datetime) -> list[Check]:
    warnings = []
    if inbox.mode != Inbox.Mode.LIVE:
        warnings.append(_("The bot is not answering by itself here. %(mode)s.") % {"mode": inbox.get_mode_display()})
    if not inbox.default_scenario.live_version_id or not inbox.default_scenario.enabled:
        warnings.append(
            _(
                "The default scenario is unpublished or switched off, so messages that fit no other scenario go to a "
                "person."
            )
        )
    tables = list(Table.objects.filter(knowledge_base__inboxes=inbox))
    warnings += describe_conflicts(tables, today=now.astimezone(inbox.zone).date())
    if warning := missing_tools_warning(inbox, inbox.tools_in_scenarios()):
        warnings.append(warning)
    return [
        *inbox.channel_type.check_readiness(inbox),
        *(Check(Level.WARNING, text) for text in warnings),
        *check_workers(now=now),
    ]


def inbox_to_try(agent: Agent) -> Inbox | None:
    """The inbox for a trial turn: one in which a tool can be called, if there is any."""
    inboxes = list(agent.inboxes.order_by("pk"))
    return next(filter(lookup_version, inboxes), inboxes[0] if inboxes else None)


def lookup_version(inbox: Inbox) -> ScenarioVersion | None:
    """A live scenario of the inbox that may look something up."""
    live = inbox.all_scenarios().filter(enabled=True).select_related("live_version")
    versions = [scenario.live_version for scenario in live if scenario.live_version]
    return next((version for tool in LOOKUP_TOOLS for version in versions if tool in version.tools), None)


def _has_knowledge(inbox: Inbox) -> bool:
    bases = inbox.knowledge.all()
    return any(model.objects.filter(knowledge_base__in=bases).exists() for model in (Article, Table))
