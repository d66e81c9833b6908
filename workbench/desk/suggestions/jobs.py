"""Starts a suggestion's trial, and the job that collects its result. The row changes under its conversation's lock."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from conversations.alarms import report_bug
from conversations.engine.lock import locked_without_saving
from conversations.engine.trials import delete_trial, is_answering, say_in_trial, start_trial
from conversations.models import Attempt, Contact, Conversation, Message, TriageReason
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from workbench.desk.open_request import find_requests
from workbench.desk.suggestions.result import Kind, SuggestionResult, read_result
from workbench.desk.transcript import newest_first
from workbench.models.suggested_reply import SuggestedReply
from workbench.rehearsals.turn_replay import copy_history

COLLECT_JOB = "collect_suggestion"  # Its subject is the trial, which it deletes even if the suggestion has gone.
LONGEST_WAIT = timedelta(minutes=5)
_MOST_FAILURES = 3  # A turn tries until its deadline, but here someone is watching, and could be typing instead.
_PAUSE = timedelta(seconds=0.5)


def register_jobs() -> None:
    JOB_KINDS.register(COLLECT_JOB, JobKind("timers", _collect, _give_up))


def start_suggestion(conversation_id: int, *, now: datetime) -> SuggestedReply | None:
    """Joins one that is being written for the same messages. None if the customer has asked nothing in words."""
    with locked_without_saving(conversation_id):
        conversation = Conversation.objects.select_related("inbox__agent").get(pk=conversation_id)
        if earlier := SuggestedReply.objects.filter(pk=conversation_id).first():
            if earlier.result is None and earlier.trial_id and not is_outdated(earlier):
                return earlier
            if earlier.trial_id:
                delete_trial(earlier.trial_id, now=now)
            earlier.delete()
        if not (requests := find_requests(conversation)):
            return None
        asked, customer = requests[0].messages, requests[0].messages[-1].sender
        name = customer.name if customer else ""
        trial = start_trial(conversation.inbox, now=now, is_suggestion=True, raises_alarms=False, customer_name=name)
        copy_history(conversation, asked, trial, now=now)
        if customer and trial.contact and not conversation.is_group:
            _copy_details(customer, trial.contact)
        if conversation.scenario_id and not conversation.is_group:
            same_subject = {"scenario": conversation.scenario_id, "scenario_used_at": conversation.scenario_used_at}
            Conversation.with_trials.filter(pk=trial.pk).update(**same_subject)
        say_in_trial(trial, requests[0].text, now=now)
        schedule(COLLECT_JOB, trial.pk, at=now + _PAUSE)
        return SuggestedReply.objects.create(
            conversation=conversation,
            trial=trial,
            asked_ids=[message.pk for message in asked],
            last_message_id=newest_first(conversation_id).values_list("pk", flat=True)[0],
            started_at=now,
        )


def _copy_details(customer: Contact, stand_in: Contact) -> None:
    """Or the draft would ask for what the customer has given already."""
    for detail in customer.details.values("key", "title", "kind", "value", "source", "saved_at"):
        stand_in.details.create(**detail)


def is_outdated(suggestion: SuggestedReply) -> bool:
    """Whether the customer has since written again, or withdrawn what it answers."""
    written = Message.objects.filter(conversation=suggestion.pk, role=Message.Role.CUSTOMER)
    standing = list(written.filter(pk__in=suggestion.asked_ids).exclude(status__in=Message.WITHDRAWN))
    if len(standing) < len(suggestion.asked_ids):
        return True
    return written.filter(pk__gt=suggestion.last_message_id, sender=standing[0].sender_id).exists()


def _collect(lease: Lease) -> None:
    now, trial_id = timezone.now(), lease.subject_id
    suggestion = SuggestedReply.objects.filter(trial=trial_id).first()
    if suggestion is None:
        delete_trial(trial_id, now=now)
    elif not is_answering(trial_id):
        _finish(trial_id, None, now)
    elif _keeps_failing(trial_id):
        _finish(trial_id, TriageReason.AGENT_ERROR, now)
    elif now - suggestion.started_at > LONGEST_WAIT:
        _finish(trial_id, TriageReason.TIMEOUT, now)
    else:
        schedule(COLLECT_JOB, trial_id, at=now + _PAUSE)


def _keeps_failing(trial_id: int) -> bool:
    waiting = Attempt.objects.filter(turn__conversation=trial_id, status=Attempt.Status.QUEUED)
    return waiting.filter(dispatch_failures__gte=_MOST_FAILURES).exists()


def _give_up(lease: Lease, error: Exception) -> None:
    report_bug(lease.kind, error, now=timezone.now())
    _finish(lease.subject_id, TriageReason.INTERNAL_ERROR, timezone.now())


def _finish(trial_id: int, failure: TriageReason | None, now: datetime) -> None:
    rows = SuggestedReply.objects.filter(trial=trial_id)
    for conversation_id in list(rows.values_list("pk", flat=True)):
        with suppress(Conversation.DoesNotExist), locked_without_saving(conversation_id):
            trial = Conversation.with_trials.get(pk=trial_id)
            rows.update(result=asdict(SuggestionResult(Kind.FAILED, reason=failure) if failure else read_result(trial)))
            delete_trial(trial_id, now=now)
