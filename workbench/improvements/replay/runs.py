"""Starts the trial of a proposal. The rehearsals' job plays it."""

from datetime import datetime

from django.contrib.auth.models import User

from plumbing.database import write_transaction
from plumbing.jobs.queue import schedule
from scenarios.publishing import freeze_draft
from workbench.improvements.replay.plan import plan_replay
from workbench.improvements.replay.target import find_target
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import RehearsalPlay, RehearsalRun
from workbench.models.replay import Replay, TurnPlay
from workbench.rehearsals.drafts import conditions_digest
from workbench.rehearsals.runs import ADVANCE_JOB, delete_old_runs


def start_replay(proposal: Proposal, *, now: datetime, by: User | None = None) -> None:
    """Does nothing while the same change is being tried, or once the proposal is settled. Raises `OutOfDate`."""
    target = find_target(proposal)
    plan = plan_replay(proposal, target, now=now)
    with write_transaction():
        if not Proposal.objects.select_for_update(no_key=True).filter(pk=proposal.pk, state=Proposal.State.READY):
            return
        earlier = Replay.objects.filter(proposal=proposal)
        if earlier.filter(digest=target.digest, run__finished_at=None).exists():
            return
        RehearsalRun.objects.filter(pk__in=earlier.values("run")).exclude(finished_at=None).delete()
        earlier.delete()  # A run that is still open then stops itself.
        delete_old_runs(now)
        draft = freeze_draft(target.scenario, now=now) if target.scenario else None
        conditions = conditions_digest(target.scenario) if target.scenario else ""
        run = RehearsalRun.objects.create(is_for_proposal=True, conditions=conditions, by=by, started_at=now)
        Replay.objects.create(proposal=proposal, run=run, digest=target.digest, article=target.trial_article)
        TurnPlay.objects.bulk_create(
            TurnPlay(
                run=run,
                turn=one.turn,
                went_well=one.went_well,
                is_baseline=is_baseline,
                draft=None if is_baseline else draft,
            )
            for one in plan.turns
            for is_baseline in (False, True)[: 1 + one.needs_baseline]
        )
        RehearsalPlay.objects.bulk_create(RehearsalPlay(run=run, rehearsal=one, draft=draft) for one in plan.rehearsals)
        schedule(ADVANCE_JOB, run.pk, at=now)
