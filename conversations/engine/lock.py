"""A conversation's row lock. Every change to it happens under this lock, in one transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from conversations.engine.timer import set_timer
from conversations.models import Attempt, Conversation, Turn
from plumbing.database import write_transaction
from plumbing.prepared import first, insert, prepared, save_fields
from plumbing.registry import Registry

# Called under the lock when a conversation that waits for a person has moved or has a new message. Never for a trial.
WAIT_LISTENERS = Registry[Callable[[Conversation, datetime], None]]()
_NEWS_OF_A_WAIT = {"state_since", "waiting_since", "last_message_at"}


@dataclass
class _Lock:
    conversation: Conversation
    is_being_changed: bool = False
    attempts: list[Attempt] | None = None  # Those that may be open, once they have been read.


_held: ContextVar[_Lock | None] = ContextVar("held_conversation", default=None)


@contextmanager
def locked(conversation_id: int, *, now: datetime) -> Iterator[Conversation]:
    """Yield the conversation as it is now; afterwards save it and set its timer. Nested calls share one copy.

    The timer is derived from the state on every exit, so no change can forget to schedule what follows it.
    Raises `Conversation.DoesNotExist` if it has been erased, which can happen whenever its lock is not held.
    """
    with _lock_row(conversation_id) as held:
        conversation = held.conversation
        if held.is_being_changed:
            yield conversation
            return
        before = {field.attname: getattr(conversation, field.attname) for field in Conversation._meta.concrete_fields}
        held.is_being_changed = True
        try:
            yield conversation
        finally:
            held.is_being_changed = False
        if conversation.pk is not None:  # Or it has just been erased.
            changed = [name for name, was in before.items() if getattr(conversation, name) != was]
            save_fields(conversation, *changed)
            set_timer(conversation, open_attempt(conversation), now=now)
            if conversation.waiting_since and not conversation.is_trial and _NEWS_OF_A_WAIT.intersection(changed):
                for listener in WAIT_LISTENERS.values():
                    listener(conversation, now)


@contextmanager
def insert_locked(conversation: Conversation, *, now: datetime) -> Iterator[Conversation]:
    """`locked`, for a new conversation, which it stores. Nobody else sees it until the caller's transaction ends."""
    with _remember_lock(insert(conversation)) as held, locked(conversation.pk, now=now):
        held.attempts = []
        yield conversation


@contextmanager
def locked_without_saving(conversation_id: int) -> Iterator[Conversation]:
    """`locked`, without the save and the timer.

    For work that changes neither the conversation nor what it waits for, or does so in a nested `locked`.
    """
    with _lock_row(conversation_id) as held:
        yield held.conversation


def open_attempt(conversation: Conversation) -> Attempt | None:
    """Under the lock it is read once and shared, so change it through this instance and never by a query."""
    held = _lock_of(conversation.pk) or _Lock(conversation)
    if held.attempts is None:
        held.attempts = _open_attempts(conversation.pk)
        for attempt in held.attempts:
            attempt.turn.conversation = conversation
    return next((attempt for attempt in held.attempts if attempt.is_open), None)


def open_turn(conversation: Conversation) -> Turn | None:
    """Under the lock, that of an attempt which has been read needs no query."""
    held = _lock_of(conversation.pk)
    known = [attempt.turn for attempt in held.attempts or () if attempt.turn.status == Turn.Status.OPEN] if held else []
    return first(known or _open_turns(conversation.pk))


def insert_attempt(attempt: Attempt) -> Attempt:
    """Store the conversation's new open attempt. Call under its lock."""
    held = _lock_of(attempt.turn.conversation_id)
    assert held is not None
    held.attempts = [insert(attempt)]
    return attempt


def _lock_of(conversation_id: int) -> _Lock | None:
    return held if (held := _held.get()) and held.conversation.pk == conversation_id else None


@contextmanager
def _lock_row(conversation_id: int) -> Iterator[_Lock]:
    if held := _lock_of(conversation_id):
        yield held
        return
    with write_transaction():
        if (conversation := first(_select_for_update(conversation_id))) is None:
            raise Conversation.DoesNotExist
        with _remember_lock(conversation) as held:
            yield held


@contextmanager
def _remember_lock(conversation: Conversation) -> Iterator[_Lock]:
    reset_token = _held.set(held := _Lock(conversation))
    try:
        yield held
    finally:
        _held.reset(reset_token)


@prepared
def _select_for_update(conversation_id: int) -> QuerySet[Conversation]:
    locking = Conversation.with_trials.select_for_update(of=["self"], no_key=True)
    return locking.select_related("inbox", "contact").filter(pk=conversation_id)


@prepared
def _open_attempts(conversation_id: int) -> QuerySet[Attempt]:
    of_open_turn = Attempt.objects.filter(turn__conversation=conversation_id, turn__status=Turn.Status.OPEN)
    return of_open_turn.filter(status__in=Attempt.OPEN).select_related("turn").defer("prompt")


@prepared
def _open_turns(conversation_id: int) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation=conversation_id, status=Turn.Status.OPEN)
