"""Every change to a conversation happens under its lock, one at a time, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from conversations.engine.timer import set_timer
from conversations.models import Conversation
from plumbing.database import write_transaction

_held: ContextVar[Conversation | None] = ContextVar("held_conversation", default=None)


@contextmanager
def locked(conversation_id: int, *, now: datetime) -> Iterator[Conversation]:
    """Yield the conversation as it is now; afterwards save it and set its timer. Nested calls share one copy.

    The timer is derived from the state on every exit, so no change can forget to schedule what follows it.
    Raises `Conversation.DoesNotExist` if it has been erased, which can happen whenever its lock is not held.
    """
    if (held := _held.get()) and held.pk == conversation_id:
        yield held
        return
    with write_transaction():
        conversation = (
            Conversation.with_trials.select_for_update(of=["self"], no_key=True)
            .select_related("inbox")
            .get(pk=conversation_id)
        )
        reset_token = _held.set(conversation)
        try:
            yield conversation
        finally:
            _held.reset(reset_token)
        if conversation.pk is not None:  # Or it has just been erased.
            conversation.save(force_update=True)
            set_timer(conversation, now=now)
