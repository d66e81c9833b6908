"""Records the dispatches that Hermes has yet to answer, and finds the one that a callback belongs to."""

import uuid
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from conversations.models import Attempt, CaptainDispatch, Inbox
from plumbing.database import write_transaction

_RECENT = timedelta(minutes=5)
_AWAITED = timedelta(days=1)
_RESENT_WITHIN = timedelta(minutes=1)


class AmbiguousCallback(Exception):
    """A callback with no id could be for more than one conversation."""


def record_dispatch(attempt_uid: str, *, now: datetime) -> CaptainDispatch:
    """Call before sending, since the callback may overtake the response."""
    with write_transaction():
        attempt = Attempt.objects.select_for_update(no_key=True).only("turn").get(uid=attempt_uid)
        inbox = Inbox.objects.get(conversations__turns=attempt.turn_id)
        CaptainDispatch.objects.filter(inbox=inbox, sent_at__lt=now - _AWAITED).delete()
        return CaptainDispatch.objects.create(inbox=inbox, attempt=attempt, sent_at=now)


def delete_dispatch(dispatch: CaptainDispatch) -> None:
    """For one that is known to have started no run."""
    with write_transaction():
        dispatch.delete()


def delete_if_repeated(dispatch: CaptainDispatch) -> None:
    """For one that Hermes had seen before, and so ran only once."""
    if CaptainDispatch.objects.filter(attempt=dispatch.attempt).exclude(pk=dispatch.pk).exists():
        delete_dispatch(dispatch)


def find_attempt_by_thread(inbox: Inbox, thread_id: str) -> Attempt | None:
    try:
        uid = uuid.UUID(thread_id)
    except ValueError:
        return None
    sent = Attempt.objects.filter(turn__conversation__inbox=inbox, turn__agent__kind="captain").exclude(started_at=None)
    return sent.select_related("turn").defer("prompt").filter(uid=uid).first()


def find_attempt_by_elimination(inbox: Inbox, *, now: datetime) -> Attempt | None:
    """The latest attempt of the only conversation that Hermes can be answering. Raises `AmbiguousCallback`."""
    possible = _of_the_last_day(inbox, now).filter(Q(sent_at__gte=now - _RECENT) | Q(answered_at=None))
    rows = list(possible.order_by("pk").values_list("attempt", "attempt__turn__conversation"))
    # What was erased is None, and so counts as a conversation of its own.
    if len({conversation for _attempt, conversation in rows}) > 1:
        raise AmbiguousCallback
    return Attempt.objects.select_related("turn").defer("prompt").filter(pk=rows[-1][0]).first() if rows else None


def mark_answered(inbox: Inbox, attempt: Attempt, *, is_named: bool, now: datetime) -> None:
    """One answer settles one run. With no id that is the oldest, so the others are awaited for as long as can be."""
    theirs = Q(attempt=attempt) if is_named else Q(attempt__turn__conversation=attempt.turn.conversation_id)
    with write_transaction():
        if oldest := _of_the_last_day(inbox, now).filter(theirs, answered_at=None).order_by("pk").first():
            CaptainDispatch.objects.filter(pk=oldest.pk).update(answered_at=now)


def was_just_answered(inbox: Inbox, *, now: datetime) -> bool:
    return _of_the_last_day(inbox, now).filter(answered_at__gte=now - _RESENT_WITHIN).exists()


def _of_the_last_day(inbox: Inbox, now: datetime) -> QuerySet[CaptainDispatch]:
    return CaptainDispatch.objects.filter(inbox=inbox, sent_at__gte=now - _AWAITED)
