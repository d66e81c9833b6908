"""Publishing, with the rehearsals in the way."""

import hashlib
import json
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Count, Max
from django.utils.translation import gettext as _

from guardrails.models import Policy
from plumbing.database import write_transaction
from scenarios.editing import locked
from scenarios.models import Scenario, ScenarioVersion
from scenarios.publishing import digest_of, freeze_draft, publish
from workbench.access import inboxes_using
from workbench.models.rehearsal import RehearsalPlay, RehearsalRun
from workbench.rehearsals.reports import Report, report_on
from workbench.rehearsals.runs import Obstacle, rehearsals_affected_by, start_run, stop_run

LONGEST_NOTE = 500

_RESULTS_HOLD_FOR = timedelta(hours=1)
# Long enough to be read. After it, asking again tries again, since the provider may be back.
_SETBACKS_HOLD_FOR = timedelta(minutes=2)


class DraftChanged(Exception):
    """The saved draft is no longer the one that the caller saw."""


class ReasonNeeded(Exception):
    def __init__(self, report: Report) -> None:
        super().__init__(report.summary)
        self.report = report


def rehearse_draft(scenario: Scenario, *, now: datetime, by: User | None = None, afresh: bool = False) -> RehearsalRun:
    """The run of the saved draft: one that still holds, or else a new one."""
    with write_transaction():
        saved = locked(scenario.pk)
        run = _run_that_holds(saved, now)
        if run and run.finished_at:
            is_due_a_retry = now - run.finished_at > _SETBACKS_HOLD_FOR and not report_on(run, now=now).has_passed
            run = None if afresh or is_due_a_retry else run
        return run or _start(saved, now, by)


def publish_rehearsed(
    scenario: Scenario,
    *,
    digest: str,
    now: datetime,
    by: User | None = None,
    note: str = "",
    reason: str = "",
    via: str = "",
    despite_experiments: bool = False,
) -> ScenarioVersion:
    """Publish the draft whose `digest_of` is `digest`. Unless its rehearsals have passed, that takes a `reason`."""
    with write_transaction():
        saved = locked(scenario.pk)
        if digest_of(saved) != digest:
            raise DraftChanged
        if saved.live_version and not saved.has_unpublished_changes:
            return saved.live_version
        run = _run_that_holds(saved, now) or _start(saved, now, by)
        report = report_on(run, now=now)
        if report.has_passed or reason.strip():
            run.reason = "" if report.has_passed else reason.strip()
            run.published_as = publish(
                scenario,
                now=now,
                by=by,
                via=via,
                note=_full_note(note, run.reason),
                despite_experiments=despite_experiments,
            )
            run.save(update_fields=["reason", "published_as"])
            # From here on they would meet the new version, and have nothing to compare it with.
            run.plays.filter(is_baseline=True, status=RehearsalPlay.Status.WAITING).delete()
            return run.published_as
    raise ReasonNeeded(report)  # Outside the transaction, so that a run which has just started goes on.


def _run_that_holds(scenario: Scenario, now: datetime) -> RehearsalRun | None:
    runs = scenario.rehearsal_runs.filter(started_at__gt=now - _RESULTS_HOLD_FOR, published_as=None)
    return runs.filter(conditions=_conditions(scenario)).order_by("pk").last()


def _start(scenario: Scenario, now: datetime, by: User | None) -> RehearsalRun:
    for outdated in scenario.rehearsal_runs.filter(finished_at=None, published_as=None):
        stop_run(outdated.pk, Obstacle.STOPPED, now=now)
    conditions, rehearsals = _conditions(scenario), list(rehearsals_affected_by(scenario))
    draft = freeze_draft(scenario, now=now) if rehearsals else None
    return start_run([(one, draft) for one in rehearsals], now=now, by=by, scenario=scenario, conditions=conditions)


def _conditions(scenario: Scenario) -> str:
    """A digest of the draft, the rehearsals, and whatever else staff edit to change a reply."""
    inboxes = inboxes_using(scenario).order_by("pk")
    facts = [
        digest_of(scenario),
        list(rehearsals_affected_by(scenario).values_list("pk", "updated_at", "scenario")),
        list(inboxes.values_list("pk", "agent", "policy", "language", "default_scenario", "house_rules", "variables")),
        [list(inbox.all_scenarios().order_by("pk").values_list("pk", "enabled", "live_version")) for inbox in inboxes],
        inboxes.aggregate(Count("knowledge__articles"), Max("knowledge__articles__updated_at")),
        inboxes.aggregate(Count("knowledge__tables"), Max("knowledge__tables__updated_at")),
        list(Policy.objects.order_by("pk").values()),
    ]
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()


def _full_note(note: str, reason: str) -> str:
    excuse = reason and _("Published without passing the rehearsals: %(reason)s") % {"reason": reason}
    full = " · ".join(filter(None, [note.strip(), excuse]))
    if len(full) > LONGEST_NOTE:
        text = _("The note and the reason are too long together. Remove %(excess)d characters.")
        raise ValidationError({"note": text % {"excess": len(full) - LONGEST_NOTE}})
    return full
