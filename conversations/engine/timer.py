"""A conversation has one timer. This works out what it is waiting for, and until when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from operator import attrgetter

from django.db.models import QuerySet

from conversations.models import Attempt, Conversation, Message
from plumbing.clock import confirmed_time, is_in_the_future
from plumbing.jobs.queue import LEASE, schedule
from plumbing.prepared import prepared

TIMER_JOB = "tend_conversation"
IDLE_RECHECK = timedelta(minutes=10)


class Wait(Enum):
    FOR_AGENT = auto()
    FOR_DEBOUNCE = auto()
    FOR_ATTACHMENTS = auto()
    FOR_IDLENESS = auto()


@dataclass(frozen=True)
class Timer:
    wait: Wait
    until: datetime
    sender_id: int | None = None  # Whose messages are due, in a group. Events have nobody.
    batch: Sequence[Message] = ()


def set_timer(conversation: Conversation, attempt: Attempt | None, *, now: datetime) -> None:
    if timer := next_timer(conversation, attempt, now=now):
        schedule(TIMER_JOB, conversation.pk, at=max(timer.until, now))


def next_timer(conversation: Conversation, attempt: Attempt | None, *, now: datetime) -> Timer | None:
    """`attempt` is the open one."""
    if conversation.is_bot_active:
        if attempt:
            return Timer(Wait.FOR_AGENT, _attempt_check(attempt, conversation))
        if timer := _batch_timer(conversation, now):
            return timer
    if (
        conversation.state == Conversation.State.RESOLVED
        or conversation.triage_contact_ids
        or conversation.waiting_since
    ):
        return None  # A customer who is waiting for a person never drops out of the queue.
    return Timer(Wait.FOR_IDLENESS, idle_at(conversation))


def idle_at(conversation: Conversation) -> datetime:
    latest = conversation.last_message_at
    if conversation.is_group and conversation.state == Conversation.State.HUMAN:
        latest = conversation.staff_wrote_at or conversation.state_since  # A lively group never falls silent.
    last_activity = max(latest, conversation.state_since)
    return last_activity + timedelta(minutes=conversation.inbox.resolve_after_minutes)


def is_idle(conversation: Conversation, *, now: datetime) -> bool:
    """Not by a clock that has just jumped ahead, which would take every conversation from its staff."""
    due_at = idle_at(conversation)
    return due_at <= now and due_at <= confirmed_time(now, after=IDLE_RECHECK)


def _attempt_check(attempt: Attempt, conversation: Conversation) -> datetime:
    if attempt.status == Attempt.Status.QUEUED:
        return attempt.created_at + conversation.inbox.max_age
    if attempt.status == Attempt.Status.RUNNING:
        # A live run keeps to its own deadline, and a dead one's lease has run out by this time.
        return attempt.deadline + LEASE
    return attempt.deadline


def _batch_timer(conversation: Conversation, now: datetime) -> Timer | None:
    """In a group, each speaker's messages are a batch of their own."""
    batches: dict[int | None, list[Message]] = {}
    for message in waiting_messages(conversation.pk):
        if conversation.bot_answers(message.sender_id):
            batches.setdefault(message.sender_id if conversation.is_group else None, []).append(message)
    timers = [_timer_of(conversation, batch, sender_id, now) for sender_id, batch in batches.items()]
    return min(timers, key=attrgetter("until"), default=None)


def _timer_of(conversation: Conversation, batch: list[Message], sender_id: int | None, now: datetime) -> Timer:
    debounce_end = _debounce_end(conversation, batch, now)
    due = [message.transcript_due_at for message in batch if message.transcript_due_at]
    due += [at for message in batch if (at := message.files_due_at) and at > message.created_at]
    if due:
        return Timer(Wait.FOR_ATTACHMENTS, max(debounce_end, *due), sender_id, batch)
    return Timer(Wait.FOR_DEBOUNCE, debounce_end, sender_id, batch)


def _debounce_end(conversation: Conversation, batch: list[Message], now: datetime) -> datetime:
    arrivals = [message.created_at for message in batch]
    earliest, latest = min(arrivals), max(arrivals)
    if is_in_the_future(latest, now=now):
        return now
    if not any(message.role == Message.Role.CUSTOMER for message in batch):
        return earliest  # Only a person who may still be typing is worth waiting for.
    if conversation.is_trial:
        return latest
    if not is_in_the_future(conversation.state_since, now=now):
        # What was written while staff had the conversation gets a fresh debounce.
        earliest, latest = max(earliest, conversation.state_since), max(latest, conversation.state_since)
    return min(latest + conversation.inbox.debounce, earliest + conversation.inbox.max_wait)


@prepared
def waiting_messages(conversation_id: int) -> QuerySet[Message]:
    return Message.objects.filter(conversation=conversation_id, status=Message.Status.WAITING).defer("search_keys")
