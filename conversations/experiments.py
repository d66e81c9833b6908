"""What a turn needs of an A/B experiment: its arm, and the goal's label. The rest is in `workbench.experiments`."""

import hashlib
from datetime import datetime, timedelta

from django.db.models import Min, QuerySet

from conversations.models import (
    Arm,
    Assignment,
    Contact,
    Conversation,
    ConversationLabel,
    Experiment,
    Inbox,
    Label,
    Turn,
)
from plumbing.jobs.queue import schedule
from plumbing.prepared import first, prepared

Status = Experiment.Status
WATCH_EXPERIMENT_JOB = "watch_experiment"
FIRST_MINUTES = timedelta(minutes=15)  # A safety stop cannot wait a day for its evidence.
_SHORTEST_PAUSE = timedelta(minutes=1)


def assign_turn(turn: Turn, conversation: Conversation, scenario_id: int, *, now: datetime) -> None:
    """Set the turn's arm and version, under the conversation's lock. A group's arm is its first writer's."""
    if conversation.is_trial:
        return
    experiment = first(_open_experiments(conversation.inbox_id, scenario_id))
    if experiment is None:
        return
    if arm := _arm_for(experiment, conversation, now):
        turn.experiment, turn.arm = experiment, arm
    # Never what is live: if staff have published B meanwhile, a pause must still take it out of use.
    turn.version_id = experiment.version_b_id if arm == Arm.B else experiment.version_a_id


def draw_arm(experiment: Experiment, contact: Contact) -> Arm:
    """A repeatable draw from the channel's id, so a contact whom retention has deleted gets the same arm again."""
    digest = hashlib.sha256(experiment.salt.bytes + contact.external_id.encode()).digest()
    return Arm.B if int.from_bytes(digest[:6]) / 2**48 < experiment.share_b else Arm.A


def _arm_for(experiment: Experiment, conversation: Conversation, now: datetime) -> str:
    """The contact's arm, assigned if new. Empty when the turn is no part of the experiment, and gets A."""
    if experiment.status == Status.ALL_B:
        return Arm.B
    if experiment.status != Status.RUNNING or (contact := conversation.contact) is None:
        return ""
    if assignment := experiment.assignments.filter(contact=contact).first():
        return assignment.arm
    if conversation.mode != Inbox.Mode.LIVE:  # A person handles every reply there, so nothing could be learnt.
        return ""
    drawn = {"arm": draw_arm(experiment, contact), "share_b": experiment.share_b, "assigned_at": now}
    assignment, _created = Assignment.objects.get_or_create(experiment=experiment, contact=contact, defaults=drawn)
    schedule_watch(experiment, now=now)
    return assignment.arm


@prepared
def _open_experiments(inbox_id: int, scenario_id: int) -> QuerySet[Experiment]:
    return Experiment.objects.filter(inbox=inbox_id, scenario_a=scenario_id, ended_at=None)


def schedule_watch(experiment: Experiment, *, now: datetime) -> None:
    """Schedule the job that records outcomes. Never far ahead, or it would delay the check of a new contact."""
    waits = {"is_checked": FIRST_MINUTES, "is_settled": experiment.outcome_window}
    due = [
        oldest + wait
        for flag, wait in waits.items()
        if (oldest := experiment.assignments.filter(**{flag: False}).aggregate(at=Min("assigned_at"))["at"])
    ]
    if due:
        schedule(WATCH_EXPERIMENT_JOB, experiment.pk, at=min(min(due) + _SHORTEST_PAUSE, now + FIRST_MINUTES))


def record_goal_label(conversation: Conversation, slug: str, *, source: str, is_on: bool, now: datetime) -> None:
    """Record the goal's label as it is set. Reading labels later would miss one that the conversation already had."""
    undecided = Assignment.objects.filter(
        contact=conversation.contact_id or 0, is_settled=False, experiment__goal=Experiment.Goal.LABEL
    )
    for assignment in undecided.select_related("experiment"):
        experiment = assignment.experiment
        is_in_time = now <= assignment.assigned_at + experiment.outcome_window
        is_trusted = source != ConversationLabel.Source.AGENT or experiment.counts_agent_labels
        if is_in_time and is_trusted and Label.slugify(experiment.goal_label) == slug:
            has_it = is_on or _has_it_elsewhere(assignment, slug)
            Assignment.objects.filter(pk=assignment.pk).update(has_goal_label=has_it)


def _has_it_elsewhere(assignment: Assignment, slug: str) -> bool:
    given = ConversationLabel.objects.filter(
        content_object__contact=assignment.contact_id, tag__slug=slug, created_at__gte=assignment.assigned_at
    )
    if not assignment.experiment.counts_agent_labels:
        given = given.exclude(source=ConversationLabel.Source.AGENT)
    return given.exists()
