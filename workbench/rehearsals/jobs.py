"""The job that advances a run of trials by one step. The engine does the answering, so no step waits."""

from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.engine.trials import delete_trial, is_answering, say_in_trial, start_trial
from conversations.models import Conversation, Inbox, Message, TriageReason
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, LEASE, JobKind, Lease, claimable, schedule
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Play, RehearsalPlay, RehearsalRun
from workbench.models.replay import Replay, TurnPlay
from workbench.rehearsals.exchanges import TECHNICAL_FAILURES, answered_turns, read_exchanges
from workbench.rehearsals.expectations import check_expectations
from workbench.rehearsals.runs import ADVANCE_JOB, Obstacle, stop_run
from workbench.rehearsals.turn_replay import Outcome, asked_in, can_be_replayed, read_outcome, replay_turn

LONGEST_RUN = timedelta(minutes=30)
# Rehearsals share the provider with customers. One run never takes every place, so a long one holds nobody up.
MOST_AT_ONCE = 6
MOST_AT_ONCE_IN_A_RUN = 4
_FAILURES_BEFORE_GIVING_UP = 3
_PAUSE_AFTER_PROGRESS = timedelta(seconds=0.25)
_PAUSE = timedelta(seconds=1)

Status = Play.Status
AnyPlay = RehearsalPlay | TurnPlay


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
        replay = (
            Replay.objects.filter(run=run, proposal__state=Proposal.State.READY).first()
            if run.is_for_proposal
            else None
        )
        if (
            run.is_for_proposal and replay is None
        ):  # Its proposal has been settled or deleted, or is being tried afresh.
            stop_run(run.pk, Obstacle.STOPPED, now=now)
            return
        moved = [_advance_play(play, replay, now) for play in _plays(run, Status.PLAYING)]
        moved += [_start_play(play, replay, now) for play in _plays(run, Status.WAITING)[: _free_places(run, now)]]
        if _plays(run, *Play.OPEN):
            schedule(ADVANCE_JOB, run.pk, at=now + (_PAUSE_AFTER_PROGRESS if any(moved) else _PAUSE))
        else:
            run.finished_at = now
            run.save(update_fields=["finished_at"])


def _plays(run: RehearsalRun, *statuses: str) -> list[AnyPlay]:
    """A turn's plays are locked, so that an erasure either sees a new trial or prevents it."""
    turn_plays = run.turn_plays.select_for_update(of=["self"]).select_related("turn__conversation__inbox")
    rehearsal_plays = run.plays.select_related("rehearsal__inbox")
    of_turns = turn_plays.filter(status__in=statuses) if run.is_for_proposal else []
    return [*of_turns, *rehearsal_plays.filter(status__in=statuses)]


def _inbox_of(play: AnyPlay) -> Inbox:
    return play.turn.conversation.inbox if isinstance(play, TurnPlay) else play.rehearsal.inbox


def _free_places(run: RehearsalRun, now: datetime) -> int:
    abandoned = claimable(now - LEASE).filter(kind=ADVANCE_JOB).values("subject_id")
    playing = [
        run_id
        for plays in (RehearsalPlay.objects, TurnPlay.objects)
        for run_id in plays.filter(status=Status.PLAYING).exclude(run__in=abandoned).values_list("run", flat=True)
    ]
    return max(0, min(MOST_AT_ONCE - len(playing), MOST_AT_ONCE_IN_A_RUN - playing.count(run.pk)))


def _start_play(play: AnyPlay, replay: Replay | None, now: datetime) -> bool:
    article = replay.article if replay and not play.is_baseline else None
    start = partial(start_trial, _inbox_of(play), now=now, draft=play.draft, article=article, raises_alarms=not replay)
    if isinstance(play, RehearsalPlay):
        play.trial = start(customer_name=play.rehearsal.customer_name)
        play.rehearsal.trials.create(conversation=play.trial)
        say_in_trial(play.trial, play.rehearsal.messages[0], now=now)
    elif can_be_replayed(play.turn):
        customer = asked_in(play.turn)[-1].sender
        play.trial = start(customer_name=customer.name if customer else "")
        replay_turn(play.turn, play.trial, now=now)
    else:  # The customer has deleted the message meanwhile.
        play.delete()
        return True
    play.status = Status.PLAYING
    play.save(update_fields=["trial", "status"])
    return True


def _advance_play(play: AnyPlay, replay: Replay | None, now: datetime) -> bool:
    """Send the next message, or finish the play. Returns False while the bot is still answering."""
    if play.trial_id and is_answering(play.trial_id):
        return False
    # Read only now: a copy from before the answer could miss a hand-off.
    trial = Conversation.with_trials.filter(pk=play.trial_id or 0).first()
    if trial is None:
        return _start_play(play, replay, now)
    if isinstance(play, RehearsalPlay) and not trial.is_with_staff:
        said = trial.messages.filter(role=Message.Role.CUSTOMER).count()
        if said < len(play.rehearsal.messages):
            say_in_trial(trial, play.rehearsal.messages[said], now=now)
            return True
    _finish_play(play, trial)
    if replay:
        delete_trial(trial.pk, now=now)  # It holds a customer's words, or a proposal that may have been made of them.
        if isinstance(play, RehearsalPlay) and play.status == Status.FAILED and not play.is_baseline:
            # Only a failure is worth the calls that tell whether it fails without the change too.
            RehearsalPlay.objects.create(run_id=play.run_id, rehearsal=play.rehearsal, is_baseline=True)
    return True


def _finish_play(play: AnyPlay, trial: Conversation) -> None:
    turns = list(answered_turns(trial))
    play.tokens = sum(one.input_tokens + one.output_tokens for turn in turns for one in turn.attempts.all())
    if isinstance(play, TurnPlay):
        play.outcome, play.status = asdict(read_outcome(turns[-1]) if turns else Outcome()), Status.PASSED
    else:
        exchanges = read_exchanges(turns)
        play.exchanges = [asdict(exchange) for exchange in exchanges]
    if trial.triage_reason in TECHNICAL_FAILURES:
        play.status, play.obstacle = Status.NOT_RUN, trial.triage_reason
        play.error = " ".join(attempt.error for attempt in turns[-1].attempts.all()).strip() if turns else ""
    elif isinstance(play, RehearsalPlay):
        checks = list(check_expectations(play.rehearsal, exchanges))
        play.checks = [asdict(check) for check in checks]
        play.status = Status.PASSED if all(check.is_met for check in checks) else Status.FAILED
    own_fields = ["outcome"] if isinstance(play, TurnPlay) else ["exchanges", "checks"]
    play.save(update_fields=[*own_fields, "status", "obstacle", "error", "tokens"])
    if play.status == Status.NOT_RUN:
        _skip_plays_of_failing_agent(play)


def _skip_plays_of_failing_agent(broken: AnyPlay) -> None:
    """Skip the waiting plays of an agent that only fails, or each would wait out the same time-out."""
    agent_id = _inbox_of(broken).agent_id
    both = (
        RehearsalPlay.objects.filter(run=broken.run_id, rehearsal__inbox__agent=agent_id),
        TurnPlay.objects.filter(run=broken.run_id, turn__conversation__inbox__agent=agent_id),
    )
    outcomes = [one for plays in both for one in plays.exclude(status__in=Play.OPEN).values_list("status", flat=True)]
    if len(outcomes) >= _FAILURES_BEFORE_GIVING_UP and set(outcomes) == {Status.NOT_RUN}:
        for plays in both:
            waiting = plays.filter(status=Status.WAITING)
            waiting.update(status=Status.NOT_RUN, obstacle=broken.obstacle, error=broken.error)
