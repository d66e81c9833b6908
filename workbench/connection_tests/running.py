"""Takes a test one step further. Each step is one request, so the page can say what it is waiting for."""

from dataclasses import dataclass, field
from datetime import datetime

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from conversations.engine.trials import is_answering
from conversations.models import Agent, Conversation
from plumbing.checks import Check, Level
from workbench.connection_tests.plans import Plan
from workbench.connection_tests.readiness import check_workers
from workbench.connection_tests.trial_report import report_trial
from workbench.connection_tests.trial_turn import play_trial_turn


@dataclass(frozen=True)
class Progress:
    checks: list[Check]
    doing: str = ""
    next: dict[str, int] = field(default_factory=dict)  # What the page posts to go on. Empty at the end.

    @property
    def has_failed(self) -> bool:
        return any(check.level == Level.FAILED for check in self.checks)


def run_step(plan: Plan, number: int, *, by: User, now: datetime) -> Progress:
    found = Progress(plan.steps[number].run())
    if found.has_failed:
        return found
    if number + 1 < len(plan.steps):
        return Progress(found.checks, plan.steps[number + 1].doing, {"step": number + 1})
    if plan.trial_inbox:
        trial = play_trial_turn(plan.trial_inbox, by=by, now=now)
        return Progress(found.checks, _("Playing a trial turn…"), {"trial": trial.pk})
    return found


def follow_trial(trial: Conversation, agent: Agent, *, now: datetime) -> Progress:
    # Asked first: an answer that lands while the rest is read then costs one more request, and is never missed.
    is_busy = is_answering(trial.pk)
    found = Progress(report_trial(trial, agent) + (check_workers(now=now) if is_busy else []))
    if found.has_failed or not is_busy:
        return found
    doing = _("Waiting for the agent, which has up to %(seconds)s s…") % {"seconds": agent.timeout_seconds}
    return Progress(found.checks, doing, {"trial": trial.pk})
