"""Starts and stops rehearsal runs."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.engine.ownership import resolve
from conversations.engine.trials import delete_trial
from conversations.models import Inbox
from plumbing.clock import confirmed_time
from plumbing.database import write_transaction
from plumbing.jobs.queue import schedule
from scenarios.models import Scenario, ScenarioVersion
from scenarios.publishing import freeze_draft
from workbench.models.rehearsal import Play, Rehearsal, RehearsalPlay, RehearsalRun

ADVANCE_JOB = "advance_rehearsals"

_KEPT_FOR = timedelta(days=30)
_MOST_DELETED_AT_ONCE = 5

PlannedPlay = tuple[Rehearsal, ScenarioVersion | None]  # A rehearsal, and the frozen draft to play it against.


class Obstacle(models.TextChoices):
    """Why a rehearsal could not run, when it was not the agent that broke down."""

    OUT_OF_TIME = "out_of_time", _("The rehearsals took too long and were stopped")
    STOPPED = "stopped", _("The rehearsals were stopped before this one finished")


def rehearsals_affected_by(scenario: Scenario) -> QuerySet[Rehearsal]:
    """The rehearsals of its inboxes, since a new keyword may take another scenario's messages; with no inbox, its own.

    One that expects another scenario, which no customer of its inbox can reach, could only fail and is left out.
    """
    inboxes, its_own = scenario.inboxes_using(), Q(scenario=scenario)
    in_its_inbox = Inbox.objects.filter(
        Q(scenarios=OuterRef("scenario")) | Q(default_scenario=OuterRef("scenario")), pk=OuterRef("inbox")
    )
    is_reachable = Q(Exists(in_its_inbox), scenario__enabled=True, scenario__live_version__isnull=False)
    affected = Q(inbox__in=inboxes) & (its_own | Q(scenario=None) | is_reachable) if inboxes else its_own
    return Rehearsal.objects.filter(affected, enabled=True).order_by("pk")


def run_rehearsals(rehearsals: Iterable[Rehearsal], *, now: datetime, by: User | None = None) -> RehearsalRun:
    """Start a run that plays each against its own scenario's draft, if that has unpublished changes."""
    rehearsals = list(rehearsals)
    drafts: dict[tuple[int | None, int], ScenarioVersion] = {}
    for scenario in {rehearsal.scenario for rehearsal in rehearsals}:
        if scenario and scenario.has_unpublished_changes:
            draft = freeze_draft(scenario, now=now)
            drafts |= {(scenario.pk, one.inbox_id): draft for one in rehearsals_affected_by(scenario)}
            drafts |= {(scenario.pk, inbox.pk): draft for inbox in scenario.inboxes_using()}
    return start_run([(one, drafts.get((one.scenario_id, one.inbox_id))) for one in rehearsals], now=now, by=by)


def start_run(
    planned: list[PlannedPlay],
    *,
    now: datetime,
    by: User | None = None,
    scenario: Scenario | None = None,
    conditions: str = "",
) -> RehearsalRun:
    """Start a run. A rehearsal that is played against a draft is also played against what is live, to compare."""
    with write_transaction():
        delete_old_runs(now)
        run = RehearsalRun.objects.create(
            scenario=scenario, conditions=conditions, by=by, started_at=now, finished_at=None if planned else now
        )
        plays, compared = [], set()
        for rehearsal, draft in planned:
            plays.append(RehearsalPlay(run=run, rehearsal=rehearsal, draft=draft))
            if draft and rehearsal not in compared:
                compared.add(rehearsal)
                plays.append(RehearsalPlay(run=run, rehearsal=rehearsal, is_baseline=True))
        RehearsalPlay.objects.bulk_create(plays)
        if plays:
            schedule(ADVANCE_JOB, run.pk, at=now)
    return run


def stop_run(run_id: int, obstacle: str, *, now: datetime) -> None:
    with write_transaction():
        if not RehearsalRun.objects.filter(pk=run_id, finished_at=None).update(finished_at=now):
            return
        run = RehearsalRun.objects.get(pk=run_id)
        end_trial = delete_trial if run.is_for_proposal else resolve
        for plays in (run.turn_plays, run.plays):
            unfinished = plays.filter(status__in=Play.OPEN)
            for trial_id in unfinished.select_for_update().exclude(trial=None).values_list("trial", flat=True):
                end_trial(trial_id, now=now)
            unfinished.update(status=Play.Status.NOT_RUN, obstacle=obstacle)


def delete_old_runs(now: datetime) -> None:
    old = RehearsalRun.objects.filter(started_at__lt=confirmed_time(now) - _KEPT_FOR, published_as=None)
    RehearsalRun.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:_MOST_DELETED_AT_ONCE])).delete()
