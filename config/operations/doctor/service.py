"""Checks that customers are being answered, and that someone would be alerted if they were not."""

from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from conversations.models import Agent, Alarm, Inbox
from plumbing.diagnostics.checks import Check, Level
from plumbing.jobs.workers import command_to_work_on, queues_without_a_worker, work_is_late
from plumbing.outages import storage_problem
from scenarios.llm.providers import default_provider
from scenarios.models import Provider
from workbench.alerts.transports import Problem
from workbench.connection_tests.plans import PLANNERS, Plan
from workbench.models.alert import AlertRecipient


def check_workers() -> Iterator[Check]:
    now = timezone.now()
    if problem := storage_problem():
        yield Check(Level.FAILED, problem)
    elif idle := queues_without_a_worker(now=now):
        command = command_to_work_on(idle)
        text = f"Nothing works on {' or '.join(idle)}, so nobody is being answered. Start `{command}`."
        yield Check(Level.FAILED, text)
    elif work_is_late(now=now):
        text = "Work is over 2 minutes late. Add a worker, or raise ROTEIRO_AGENT_THREADS or ROTEIRO_DELIVERY_THREADS."
        yield Check(Level.FAILED, f"{text} /metrics shows which lane is behind.")
    else:
        yield Check(Level.OK, "Every queue has a worker, and nothing is late.")


def check_alarms() -> Iterator[Check]:
    standing = Alarm.objects.filter(cleared_at=None)
    for alarm in standing:
        since = timezone.localtime(alarm.raised_at).strftime("%Y-%m-%d %H:%M")
        yield Check(Level.WARNING, f"{alarm}, since {since}. The admin's Alarms page has the details.")
    if not standing:
        yield Check(Level.OK, "None is standing.")


def check_inboxes() -> Iterator[Check]:
    inboxes = Inbox.objects.select_related("agent", "default_scenario")
    if not inboxes:
        yield Check(Level.WARNING, "There is none, so nobody can write. Add one in the admin, or with `roteiro load`.")
    for inbox in inboxes:
        for check in list(_obstacles(inbox)) or [Check(Level.OK, "Set up to answer.")]:
            yield replace(check, text=f"{inbox.slug}: {check.text}")


def _obstacles(inbox: Inbox) -> Iterator[Check]:
    if inbox.agent.kind == "llm" and not default_provider():
        yield Check(Level.FAILED, "Its agent needs a model provider. Add one in the admin.")
    yield from (check for check in inbox.channel_type.check_readiness(inbox) if check.level == Level.FAILED)
    if not inbox.all_scenarios().filter(enabled=True, live_version__isnull=False).exists():
        yield Check(Level.FAILED, "No scenario is published and on, so every message goes to a person. Publish one.")
    elif not (inbox.default_scenario.enabled and inbox.default_scenario.live_version_id):
        yield Check(Level.WARNING, "Messages that fit no scenario go to a person. Publish and enable the default one.")
    if inbox.mode != Inbox.Mode.LIVE:
        yield Check(Level.WARNING, f"Its mode is `{inbox.mode}`, so the bot sends nothing. Change it in the admin.")


def check_alerts() -> Iterator[Check]:
    kinds = list(AlertRecipient.objects.filter(enabled=True).values_list("kind", flat=True))
    if not kinds:
        yield Check(Level.WARNING, "Nobody is told of waiting customers or faults. Add a recipient in the admin.")
    elif AlertRecipient.Kind.EMAIL in kinds and not settings.EMAIL_HOST:
        yield Check(Level.FAILED, str(Problem.NO_MAIL_SERVER.label))
    else:
        yield Check(Level.OK, f"Recipients: {len(kinds)}.")


def check_connections() -> Iterator[Check]:
    """The admin's "Test connection", without its trial turn. Each provider is asked a few short questions."""
    administrator = User(is_superuser=True)
    for subject in [*Provider.objects.all(), *Agent.objects.all(), *Inbox.objects.all()]:
        for check in _run(PLANNERS[type(subject)](subject, administrator)):
            yield replace(check, text=f"{subject._meta.verbose_name} {subject.slug}: {check.text}")


def _run(plan: Plan) -> Iterator[Check]:
    for step in plan.steps:
        checks = step.run()
        yield from checks
        if any(check.level == Level.FAILED for check in checks):
            return
