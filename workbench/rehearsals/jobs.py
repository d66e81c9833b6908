"""The job that advances a rehearsal run by one step. The engine does the answering, so no step waits."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.engine.trials import is_answering, say_in_trial, start_trial
from conversations.models import Conversation, Message, TriageReason
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, LEASE, JobKind, Lease, claimable, schedule
from workbench.models.rehearsal import RehearsalPlay, RehearsalRun
from workbench.rehearsals.exchanges import TECHNICAL_FAILURES, answered_turns, read_exchanges
from workbench.rehearsals.expectations import check_expectations
from workbench.rehearsals.runs import ADVANCE_JOB, Obstacle, stop_run

LONGEST_RUN = timedelta(minutes=30)
# Rehearsals share the provider with customers. One run never takes every place, so a long one holds nobody up.
MOST_AT_ONCE = 6
MOST_AT_ONCE_IN_A_RUN = 4
_FAILURES_BEFORE_GIVING_UP = 3
_PAUSE_AFTER_PROGRESS = timedelta(seconds=0.25)
_PAUSE = timedelta(seconds=1)

Status = RehearsalPlay.Status


def register_jobs() -> None:
    JOB_KINDS.register(ADVANCE_JOB, JobKind("timers", _advance_run, _give_up))


def _give_up(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    stop_run(lease.subject_id, TriageReason.INTERNAL_ERROR, now=now)


def _advance_run(lease: Lease) -> None:
    now = timezone.now()
    with write_transaction():
        # Holding every open run makes the count of free places exact.
        open_runs = RehearsalRun.objects.select_for_update(no_key=True).filter(finished_at=None).order_by("pk")
        if (run := {run.pk: run for run in open_runs}.get(lease.subject_id)) is None:
            return
        if now - run.started_at > LONGEST_RUN:
            stop_run(run.pk, Obstacle.OUT_OF_TIME, now=now)
            return
        plays = run.plays.select_related("rehearsal__inbox")
        moved = [_advance_play(play, now) for play in plays.filter(status=Status.PLAYING)]
        moved += [_start_play(play, now) for play in plays.filter(status=Status.WAITING)[: _free_places(run, now)]]
        if plays.filter(status__in=RehearsalPlay.OPEN).exists():
            schedule(ADVANCE_JOB, run.pk, at=now + (_PAUSE_AFTER_PROGRESS if any(moved) else _PAUSE))
        else:
            run.finished_at = now
            run.save(update_fields=["finished_at"])


def _free_places(run: RehearsalRun, now: datetime) -> int:
    abandoned = claimable(now - LEASE).filter(kind=ADVANCE_JOB).values("subject_id")
    playing = list(
        RehearsalPlay.objects.filter(status=Status.PLAYING).exclude(run__in=abandoned).values_list("run", flat=True)
    )
    return max(0, min(MOST_AT_ONCE - len(playing), MOST_AT_ONCE_IN_A_RUN - playing.count(run.pk)))


def _start_play(play: RehearsalPlay, now: datetime) -> bool:
    rehearsal = play.rehearsal
    play.trial = start_trial(rehearsal.inbox, now=now, draft=play.draft, customer_name=rehearsal.customer_name)
    rehearsal.trials.create(conversation=play.trial)
    play.status = Status.PLAYING
    play.save(update_fields=["trial", "status"])
    say_in_trial(play.trial, rehearsal.messages[0], now=now)
    return True


def _advance_play(play: RehearsalPlay, now: datetime) -> bool:
    """Send the next message, or finish the play. Returns False while the bot is still answering."""
    if play.trial_id and is_answering(play.trial_id):
        return False
    # Read only now: a copy from before the answer could miss a hand-off.
    trial = Conversation.with_trials.filter(pk=play.trial_id or 0).first()
    if trial is None:
        return _start_play(play, now)
    said = trial.messages.filter(role=Message.Role.CUSTOMER).count()
    if said < len(play.rehearsal.messages) and not trial.is_with_staff:
        say_in_trial(trial, play.rehearsal.messages[said], now=now)
    else:
        _finish_play(play, trial)
    return True


def _finish_play(play: RehearsalPlay, trial: Conversation) -> None:
    turns = list(answered_turns(trial))
    exchanges = read_exchanges(turns)
    play.exchanges = [asdict(exchange) for exchange in exchanges]
    if trial.triage_reason in TECHNICAL_FAILURES:
        play.status, play.obstacle = Status.NOT_RUN, trial.triage_reason
        play.error = " ".join(attempt.error for attempt in turns[-1].attempts.all()).strip() if turns else ""
    else:
        checks = list(check_expectations(play.rehearsal, exchanges))
        play.checks = [asdict(check) for check in checks]
        play.status = Status.PASSED if all(check.is_met for check in checks) else Status.FAILED
    play.save(update_fields=["exchanges", "checks", "status", "obstacle", "error"])
    if play.status == Status.NOT_RUN:
        _skip_plays_of_failing_agent(play)


def _skip_plays_of_failing_agent(broken: RehearsalPlay) -> None:
    """Skip the waiting plays of an agent that only fails, or each would wait out the same time-out."""
    plays = RehearsalPlay.objects.filter(run=broken.run_id, rehearsal__inbox__agent=broken.rehearsal.inbox.agent_id)
    outcomes = list(plays.exclude(status__in=RehearsalPlay.OPEN).values_list("status", flat=True))
    if len(outcomes) >= _FAILURES_BEFORE_GIVING_UP and set(outcomes) == {Status.NOT_RUN}:
        plays.filter(status=Status.WAITING).update(status=Status.NOT_RUN, obstacle=broken.obstacle, error=broken.error)
