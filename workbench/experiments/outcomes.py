"""Records each contact's outcome once its time window has passed, and counts outcomes for the statistics."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import fmean

from django.db.models import Count, F, Q, QuerySet, Sum

from conversations.experiments import FIRST_MINUTES
from conversations.models import Arm, Assignment, Attempt, Conversation, Experiment, Inbox, StateChange, Turn
from plumbing.database import write_transaction
from workbench.experiments.statistics import Period, Tally

_NEVER = datetime.max.replace(tzinfo=UTC)
_MOST_AT_ONCE = 200


@dataclass(frozen=True)
class Stoppages:
    """The spans in which an experiment was not splitting its traffic."""

    spans: list[tuple[datetime, datetime]]

    @classmethod
    def of(cls, experiment: Experiment) -> "Stoppages":
        log = [*experiment.changes.values_list("at", "status"), (_NEVER, "")]
        first_start = next((n for n, (_at, status) in enumerate(log) if status == Experiment.Status.RUNNING), len(log))
        steps = pairwise(log[first_start:])
        return cls([(at, until) for (at, status), (until, _next) in steps if status != Experiment.Status.RUNNING])

    def cut(self, start: datetime, end: datetime) -> bool:
        return any(stopped < end and start < resumed for stopped, resumed in self.spans)

    def time_running(self, start: datetime, end: datetime) -> timedelta:
        lost = (max(min(resumed, end) - max(stopped, start), timedelta()) for stopped, resumed in self.spans)
        return end - start - sum(lost, timedelta())

    @property
    def last_resumed(self) -> datetime | None:
        return max((resumed for _stopped, resumed in self.spans if resumed != _NEVER), default=None)


@dataclass(frozen=True)
class _Activity:
    met_a_person: bool
    handed_off: bool
    held: bool
    reply_seconds: float | None
    tokens: int


def record_outcomes(experiment: Experiment, *, now: datetime) -> None:
    """Store the outcomes that are due. Each row has its own short transaction, so no customer's message waits."""
    stoppages = Stoppages.of(experiment)
    found: list[tuple[int, dict[str, object]]] = []
    for assignment in _due(experiment, "is_checked", now - FIRST_MINUTES):
        early = _countable_activity(assignment, FIRST_MINUTES, stoppages)
        harms = {"handed_off_early": early.handed_off, "held_early": early.held} if early else {}
        found.append((assignment.pk, {"is_checked": True, **harms}))
    for assignment in _due(experiment, "is_settled", now - experiment.outcome_window):
        whole = _countable_activity(assignment, experiment.outcome_window, stoppages)
        found.append((assignment.pk, {"is_settled": True, **(_outcome_fields(experiment, whole) if whole else {})}))
    for pk, fields in found:
        with write_transaction():
            Assignment.objects.filter(pk=pk).update(**fields)


def outlasts_retention(window: timedelta, inbox: Inbox) -> bool:
    return inbox.retention_days is not None and window >= timedelta(days=inbox.retention_days)


def _countable_activity(assignment: Assignment, window: timedelta, stoppages: Stoppages) -> _Activity | None:
    """The contact's activity, or None if they cannot be counted. Timing decides that, never their outcome."""
    experiment, start, end = assignment.experiment, assignment.assigned_at, assignment.assigned_at + window
    inbox = experiment.inbox
    # It was live when they came, so any later change of mode means that for a while it was not.
    was_live = inbox.mode == Inbox.Mode.LIVE and (inbox.mode_changed_at or start) <= start
    if stoppages.cut(start, end) or not was_live or outlasts_retention(window, inbox) or not assignment.contact_id:
        return None
    happened = _read_activity(assignment.contact_id, start, end)
    # An erased conversation has no hand-offs left, and would pass for a success.
    first_turn = Turn.objects.filter(conversation__contact=assignment.contact_id, started_at=start)
    return happened if first_turn.exists() else None


def _due(experiment: Experiment, flag: str, before: datetime) -> list[Assignment]:
    waiting = experiment.assignments.filter(**{flag: False}, assigned_at__lte=before)
    return list(waiting.order_by("assigned_at")[:_MOST_AT_ONCE])


def _outcome_fields(experiment: Experiment, happened: _Activity) -> dict[str, object]:
    is_about_a_label = experiment.goal == Experiment.Goal.LABEL
    return {
        "succeeded": F("has_goal_label") if is_about_a_label else not happened.met_a_person,
        "handed_off": happened.handed_off,
        "held": happened.held,
        "reply_seconds": happened.reply_seconds,
        "tokens": happened.tokens,
    }


def _read_activity(contact_id: int, start: datetime, end: datetime) -> _Activity:
    """Activity in all of the contact's conversations, since a confusing version may send them to another scenario."""
    changes = StateChange.objects.filter(conversation__contact=contact_id, at__range=(start, end))
    states = set(changes.values_list("state", flat=True))
    turns = Turn.objects.filter(conversation__contact=contact_id, started_at__range=(start, end))
    attempts = Attempt.objects.filter(turn__in=turns)
    answered = turns.filter(status=Turn.Status.ANSWERED).values_list("started_at", "finished_at")
    seconds = [(finished - started).total_seconds() for started, finished in answered if finished]
    return _Activity(
        met_a_person=bool(states & {Conversation.State.TRIAGE, Conversation.State.HUMAN}),
        handed_off=Conversation.State.TRIAGE in states,
        held=attempts.filter(status__in=[Attempt.Status.HELD, Attempt.Status.FLAGGED]).exists(),
        reply_seconds=fmean(seconds) if seconds else None,
        tokens=attempts.aggregate(total=Sum("input_tokens", default=0) + Sum("output_tokens", default=0))["total"],
    )


def count_by_period(assignments: QuerySet[Assignment], outcome: str) -> list[Period]:
    """Count the boolean field `outcome` by share and arm, leaving out contacts for whom it is unknown."""
    rows = (
        assignments.filter(**{f"{outcome}__isnull": False})
        .values_list("share_b", "arm")
        .annotate(contacts=Count("pk"), hits=Count("pk", filter=Q(**{outcome: True})))
        .order_by()
    )
    tallies = {(share, arm): Tally(contacts, hits) for share, arm, contacts, hits in rows}
    return [
        Period(share, tallies.get((share, Arm.A), Tally()), tallies.get((share, Arm.B), Tally()))
        for share in sorted({share for share, _arm in tallies})
    ]
