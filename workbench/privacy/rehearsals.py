"""Removes rehearsals made from customers' words, with their results and the trials that played them."""

from datetime import datetime

from django.db.models import F, QuerySet

from conversations.engine.lock import locked
from conversations.models import Conversation
from plumbing.database import write_transaction
from workbench.models.rehearsal import Rehearsal, RehearsalRun, RehearsalTrial
from workbench.privacy.removal import remove_conversation
from workbench.privacy.unlinked_rows import delete_history


def remove_rehearsals(rehearsals: QuerySet[Rehearsal], *, now: datetime) -> None:
    if not (ids := list(rehearsals.values_list("pk", flat=True))):
        return
    with write_transaction():
        _lock_open_runs()
        _remove_trials(RehearsalTrial.objects.filter(rehearsal__in=ids), now)
        delete_history(Rehearsal, ids)
        Rehearsal.objects.filter(pk__in=ids).delete()


def detach_rehearsal(rehearsal: Rehearsal, *, now: datetime) -> None:
    """Keep one that staff have cleared of personal data, without what remains of it from before they did."""
    with write_transaction():
        _lock_open_runs()
        _remove_trials(rehearsal.trials.filter(conversation__created_at__lt=rehearsal.updated_at), now)
        rehearsal.plays.filter(run__started_at__lt=F("rehearsal__updated_at")).delete()
        delete_history(Rehearsal, [rehearsal.pk])
        Rehearsal.objects.filter(pk=rehearsal.pk).update(source_contact=None, source_conversation=None, said_at=None)


def _lock_open_runs() -> None:
    """Lock them, so that none starts another trial meanwhile. A run takes its locks in this order too."""
    list(RehearsalRun.objects.select_for_update(no_key=True).filter(finished_at=None).order_by("pk").values("pk"))


def _remove_trials(trials: QuerySet[RehearsalTrial], now: datetime) -> None:
    for pk in Conversation.with_trials.filter(pk__in=trials.values("conversation")).values_list("pk", flat=True):
        with locked(pk, now=now) as trial:
            contact = trial.contact
            remove_conversation(trial, now=now)
            if contact:
                contact.delete()
