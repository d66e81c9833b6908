"""Notes a goal's label as it is given. Reading labels later would miss one that the conversation already had."""

from datetime import datetime

from conversations.models import Assignment, Conversation, ConversationLabel, Experiment, Label


def note_label(conversation: Conversation, slug: str, *, source: str, is_on: bool, now: datetime) -> None:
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
