"""Keeps Chatwoot's status and our state in step, although each side hears of the other's moves late.

Call these under the conversation's lock.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet

from connectors.chatwoot.payloads import Event
from conversations.engine import outbox
from conversations.engine.ownership import release, resolve, take
from conversations.models import Conversation, Delivery
from conversations.models.chatwoot import ChatwootConversation

State, Status = Conversation.State, ChatwootConversation.Status

STATUS_FOR_SIGNAL: dict[str, str] = {
    Delivery.Kind.HANDOFF: Status.OPEN,
    Delivery.Kind.TAKEOVER: Status.OPEN,
    Delivery.Kind.RELEASE: Status.PENDING,
    Delivery.Kind.RESOLVE: Status.RESOLVED,
}
LONGEST_LAG = timedelta(minutes=2)  # After this, a webhook is no longer taken for the echo of a call of ours.

_WITH_STAFF = (Status.OPEN, Status.SNOOZED)


@dataclass(frozen=True)
class StatusReport:
    """What one webhook says of the status."""

    is_stale: bool = False  # A later one has arrived already.
    is_change: bool = False  # It differs from the last that a webhook showed.
    is_superseded: bool = False  # A change of ours is on its way, and will replace it.


def record_status_request(remote: ChatwootConversation, status: str, *, now: datetime) -> None:
    if status != remote.expected_status:
        remote.asked = [*(remote.asked if _is_awaiting(remote, now) else remote.asked[-1:]), status]
        remote.asked_at = now


def record_status(
    conversation: Conversation, remote: ChatwootConversation, event: Event, *, now: datetime
) -> StatusReport:
    as_of = event.as_of or remote.as_of
    if as_of < remote.as_of:
        return StatusReport(is_stale=True, is_superseded=_queued_signals(conversation).exists())
    # The move in between may have gone unreported, as every move to pending does in Chatwoot 4.11.
    is_change = remote.status != event.status or (event.announces_change and as_of > remote.as_of)
    # A conversation starts as pending, which gives nothing back.
    is_the_start = not remote.status and event.status == Status.PENDING
    remote.status, remote.as_of = event.status, as_of
    if is_the_start or not is_change:
        return StatusReport(is_superseded=_queued_signals(conversation).exists())
    is_our_own = event.status in remote.asked and _is_awaiting(remote, now)
    remote.asked = remote.asked[remote.asked.index(event.status) + 1 :] if is_our_own else []
    has_more = bool(remote.asked) or _queued_signals(conversation).exists()
    return StatusReport(is_change=True, is_superseded=is_our_own and has_more)


def release_if_pending(
    conversation: Conversation, remote: ChatwootConversation, report: StatusReport, now: datetime
) -> None:
    """Only a change counts: Chatwoot stays pending when staff reply, and until a hand-off has reached it."""
    if remote.status == Status.PENDING and report.is_change and not report.is_superseded:
        release(conversation.pk, now=now)


def stop_bot_if_taken_off(
    conversation: Conversation,
    remote: ChatwootConversation,
    report: StatusReport,
    now: datetime,
    *,
    customer_wrote: bool,
) -> None:
    """Silence the bot where Chatwoot has taken it off. What is in triage stays there until someone answers."""
    if report.is_superseded or not (report.is_change or customer_wrote) or (report.is_stale and remote.asked):
        return
    if remote.status == Status.RESOLVED:
        resolve(conversation.pk, now=now)
        outbox.cancel(outbox.queued_by_bot(conversation))
    elif remote.status in _WITH_STAFF and (not conversation.is_with_staff or conversation.awaits_approval):
        take(conversation.pk, now=now)


def open_for_staff(conversation: Conversation, remote: ChatwootConversation, now: datetime) -> None:
    """Open in Chatwoot what a person holds here. Left pending, it would offer no way to give it back."""
    is_left_pending = conversation.state == State.HUMAN and remote.expected_status == Status.PENDING
    if is_left_pending and not _queued_signals(conversation).exists():
        outbox.queue_signal(conversation, Delivery.Kind.TAKEOVER, now=now)


def drop_redundant_signals(conversation: Conversation, remote: ChatwootConversation) -> None:
    """Drop queued status changes that Chatwoot already shows, which could undo whatever its staff do next."""
    if conversation.is_with_staff:
        agrees = remote.status in _WITH_STAFF
    else:
        agrees = remote.status == (Status.PENDING if conversation.state == State.BOT else Status.RESOLVED)
    if agrees and not remote.asked:
        _queued_signals(conversation).delete()


def _queued_signals(conversation: Conversation) -> QuerySet[Delivery]:
    return outbox.queued(conversation).filter(kind__in=STATUS_FOR_SIGNAL)


def _is_awaiting(remote: ChatwootConversation, now: datetime) -> bool:
    return remote.asked_at is not None and now - remote.asked_at < LONGEST_LAG
