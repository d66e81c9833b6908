"""Works out what came of each contact, once it has had time to happen."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean

from django.db.models import Min, Sum

from conversations.models import Assignment, Attempt, Conversation, Experiment, ExperimentChange, StateChange, Turn
from plumbing.jobs.queue import schedule

WATCH_JOB = "watch_experiment"
FIRST_MINUTES = timedelta(minutes=15)  # A safety stop cannot wait a day for its evidence.

_MOST_AT_ONCE = 200
_SHORTEST_PAUSE = timedelta(minutes=1)


@dataclass(frozen=True)
class _Happened:
    met_a_person: bool
    handed_off: bool
    held: bool
    reply_seconds: float | None
    tokens: int


def watch(experiment: Experiment, *, now: datetime) -> None:
    """Schedule the next look. It is never far off, so that it cannot put off one for a contact who has just come."""
    waits = {"is_checked": FIRST_MINUTES, "is_settled": experiment.outcome_window}
    due = [
        oldest + wait
        for flag, wait in waits.items()
        if (oldest := experiment.assignments.filter(**{flag: False}).aggregate(at=Min("assigned_at"))["at"])
    ]
    if due:
        schedule(WATCH_JOB, experiment.pk, at=min(min(due) + _SHORTEST_PAUSE, now + FIRST_MINUTES))


def settle(experiment: Experiment, *, now: datetime) -> None:
    switches = list(
        experiment.changes.exclude(status=Experiment.Status.RUNNING)
        .exclude(action=ExperimentChange.Action.CREATED)
        .values_list("at", flat=True)
    )

    def during(assignment: Assignment, window: timedelta) -> _Happened | None:
        """Nobody is counted whose time was cut by a switch, in either arm: they may have met both."""
        start, end = assignment.assigned_at, assignment.assigned_at + window
        is_cut = any(start <= at < end for at in switches)
        return None if is_cut or assignment.contact_id is None else _what_happened(assignment.contact_id, start, end)

    for assignment in _due(experiment, "is_checked", now - FIRST_MINUTES):
        early = during(assignment, FIRST_MINUTES)
        found = {"handed_off_early": early.handed_off, "held_early": early.held} if early else {}
        Assignment.objects.filter(pk=assignment.pk).update(is_checked=True, **found)

    for assignment in _due(experiment, "is_settled", now - experiment.outcome_window):
        whole = during(assignment, experiment.outcome_window)
        outcome = _outcome(experiment, assignment, whole) if whole else {}
        Assignment.objects.filter(pk=assignment.pk).update(is_settled=True, **outcome)


def _due(experiment: Experiment, flag: str, before: datetime) -> list[Assignment]:
    waiting = experiment.assignments.filter(**{flag: False}, assigned_at__lte=before)
    return list(waiting.order_by("assigned_at")[:_MOST_AT_ONCE])


def _outcome(experiment: Experiment, assignment: Assignment, happened: _Happened) -> dict[str, object]:
    is_about_a_label = experiment.goal == Experiment.Goal.LABEL
    return {
        "succeeded": assignment.has_goal_label if is_about_a_label else not happened.met_a_person,
        "handed_off": happened.handed_off,
        "held": happened.held,
        "reply_seconds": happened.reply_seconds,
        "tokens": happened.tokens,
    }


def _what_happened(contact_id: int, start: datetime, end: datetime) -> _Happened:
    """In all their conversations and scenarios: a version that confuses people may send them to another."""
    changes = StateChange.objects.filter(conversation__contact=contact_id, at__range=(start, end))
    states = set(changes.values_list("state", flat=True))
    turns = Turn.objects.filter(conversation__contact=contact_id, started_at__range=(start, end))
    attempts = Attempt.objects.filter(turn__in=turns)
    answered = turns.filter(status=Turn.Status.ANSWERED).values_list("started_at", "finished_at")
    seconds = [(finished - started).total_seconds() for started, finished in answered if finished]
    return _Happened(
        met_a_person=bool(states & {Conversation.State.TRIAGE, Conversation.State.HUMAN}),
        handed_off=Conversation.State.TRIAGE in states,
        held=attempts.filter(status__in=[Attempt.Status.HELD, Attempt.Status.FLAGGED]).exists(),
        reply_seconds=fmean(seconds) if seconds else None,
        tokens=attempts.aggregate(total=Sum("input_tokens", default=0) + Sum("output_tokens", default=0))["total"],
    )
