"""The rehearsal run of a draft, reused for as long as nothing that affects a reply has changed."""

import hashlib
import json
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Max

from conversations.models import Inbox
from guardrails.models import Policy
from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import Scenario
from scenarios.publishing import content_digest, freeze_draft
from workbench.models.rehearsal import RehearsalRun
from workbench.rehearsals.reports import RunReport, build_run_report
from workbench.rehearsals.runs import Obstacle, rehearsals_affected_by, start_run, stop_run

_RESULTS_VALID_FOR = timedelta(hours=1)
# Long enough to be read. After it, asking again tries again, since the provider may be back.
_FAILURES_VALID_FOR = timedelta(minutes=2)


class DraftChanged(Exception):
    """The saved draft is no longer the one that the caller saw."""


class ReasonNeeded(Exception):
    """The rehearsals have not passed, and no reason was given for going ahead."""

    def __init__(self, report: RunReport) -> None:
        super().__init__(report.summary)
        self.report = report


def rehearse_draft(scenario: Scenario, *, now: datetime, by: User | None = None, afresh: bool = False) -> RehearsalRun:
    """The saved draft's run: one that is still valid, or else a new one."""
    with write_transaction():
        saved = lock_scenario(scenario.pk)
        run = current_run(saved, now)
        if run and run.finished_at:
            is_due_a_retry = (
                now - run.finished_at > _FAILURES_VALID_FOR and not build_run_report(run, now=now).has_passed
            )
            run = None if afresh or is_due_a_retry else run
        return run or start_draft_run(saved, now, by)


def current_run(scenario: Scenario, now: datetime) -> RehearsalRun | None:
    runs = scenario.rehearsal_runs.filter(started_at__gt=now - _RESULTS_VALID_FOR, published_as=None)
    return runs.filter(conditions=conditions_digest(scenario)).order_by("pk").last()


def start_draft_run(scenario: Scenario, now: datetime, by: User | None) -> RehearsalRun:
    for outdated in scenario.rehearsal_runs.filter(finished_at=None, published_as=None):
        stop_run(outdated.pk, Obstacle.STOPPED, now=now)
    conditions, rehearsals = conditions_digest(scenario), list(rehearsals_affected_by(scenario))
    draft = freeze_draft(scenario, now=now) if rehearsals else None
    return start_run([(one, draft) for one in rehearsals], now=now, by=by, scenario=scenario, conditions=conditions)


def conditions_digest(scenario: Scenario) -> str:
    """A digest of the draft, the rehearsals, and whatever else staff edit to change a reply."""
    inboxes = Inbox.objects.filter(pk__in=[inbox.pk for inbox in scenario.inboxes_using()]).order_by("pk")
    facts = [
        content_digest(scenario),
        list(rehearsals_affected_by(scenario).values_list("pk", "updated_at", "scenario")),
        list(inboxes.values_list("pk", "agent", "policy", "language", "default_scenario", "house_rules", "variables")),
        [list(inbox.all_scenarios().order_by("pk").values_list("pk", "enabled", "live_version")) for inbox in inboxes],
        inboxes.aggregate(Count("knowledge__articles"), Max("knowledge__articles__updated_at")),
        inboxes.aggregate(Count("knowledge__tables"), Max("knowledge__tables__updated_at")),
        list(Policy.objects.order_by("pk").values()),
    ]
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()
