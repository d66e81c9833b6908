"""Sends a conversation's outbox, in order and at least once."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from conversations import log_events
from conversations.alarms import clear_alarm, raise_alarm, report_bug
from conversations.channels.base import Outgoing
from conversations.engine import outbox
from conversations.engine.approval import withdraw_unapproved
from conversations.engine.lock import locked, locked_without_saving
from conversations.engine.ownership import escalate
from conversations.models import Alarm, Conversation, Delivery, Inbox, Message, TriageReason
from conversations.models.conversation import EXTERNAL_ID_LENGTH
from plumbing.clock import is_in_the_future
from plumbing.http import OutboundError
from plumbing.jobs.queue import Lease, bring_forward
from plumbing.prepared import first, prepared, prepared_write, save_fields
from plumbing.text import storable

_PAUSES_SECONDS = (2, 4, 10, 30)  # The last is repeated.
_FEWEST_TRIES, _TRIED_FOR = 8, timedelta(minutes=9)
_LATE = timedelta(minutes=1)
_LONGEST_PAUSE_SECONDS = 600
_WAIT_FOR_ECHO = timedelta(seconds=60)
# No reply should wait for these.
_TRIED_ONCE = (Delivery.Kind.TYPING, Delivery.Kind.REACTION, Delivery.Kind.LABEL, Delivery.Kind.UNLABEL)


def deliver(lease: Lease) -> None:
    """The job's lease makes this the conversation's only sender."""
    while delivery := _take_next(lease, timezone.now()):
        inbox = delivery.conversation.inbox
        try:
            external_id = inbox.channel_type.send(inbox, _outgoing(delivery))
        except OutboundError as error:
            log_events.delivery_tried(delivery, error)
            if _record_failure(lease, delivery, error, timezone.now()):
                return
        else:
            log_events.delivery_tried(delivery)
            _record_success(delivery, external_id, timezone.now())
        if not _head_of_outbox(lease.subject_id):  # Usually so, and this needs no lock.
            return


def give_up_delivery(lease: Lease, error: Exception) -> None:
    now = timezone.now()
    report_bug(lease.kind, error, now=now)
    with locked(lease.subject_id, now=now) as conversation:
        if delivery := outbox.queued(conversation).first():
            _fail(conversation, delivery, TriageReason.DELIVERY_FAILED, type(error).__name__, now)
            outbox.wake_outbox(conversation, at=now)


def retry_delivery(delivery: Delivery, *, now: datetime) -> None:
    """Queue a failed message again, under the same id. Staff asked for it, so it goes out whoever has the chat."""
    with locked(delivery.conversation_id, now=now) as conversation:
        conversation.deliveries.filter(_with_its_parts(delivery), status=Delivery.Status.FAILED).update(
            status=Delivery.Status.QUEUED,
            is_from_staff=True,
            may_have_arrived=False,
            was_echoed=False,
            tries=0,
            queued_at=now,
            next_try_at=now,
        )
        outbox.update_message_statuses([delivery.message_id])
        outbox.wake_outbox(conversation, at=now)


def report_failure(delivery: Delivery, error: str, *, now: datetime) -> None:
    """The channel took a message, and now says that the customer did not get it."""
    with locked(delivery.conversation_id, now=now) as conversation:
        taken = conversation.deliveries.filter(pk=delivery.pk).exclude(status=Delivery.Status.FAILED)
        if taken.update(status=Delivery.Status.FAILED, error=storable(error), may_have_arrived=False):
            _fail(conversation, delivery, TriageReason.DELIVERY_FAILED, storable(error), now)


def _take_next(lease: Lease, now: datetime) -> Delivery | None:
    """The head of the outbox, if it may leave now. This is the last check of who has the conversation."""
    with locked_without_saving(lease.subject_id) as conversation:
        if not lease.is_held():
            return None
        if conversation.state == Conversation.State.HUMAN:
            outbox.cancel(outbox.queued_by_bot(conversation))
        if conversation.mode != Inbox.Mode.LIVE:
            withdraw_unapproved(conversation, now=now)
        while delivery := first(_head_of_outbox(conversation.pk)):
            delivery.conversation = conversation
            echo_due_at = _echo_due_at(delivery, conversation.inbox)
            if now - delivery.queued_at > conversation.inbox.max_age:
                _fail(conversation, delivery, TriageReason.TOO_OLD, delivery.error, now)
            elif (due_at := echo_due_at or _due_at(delivery, conversation, now)) > now:
                outbox.wake_outbox(conversation, at=due_at)
                return None
            elif echo_due_at:
                _report_outage(conversation.inbox, delivery.error, now)
                _fail(conversation, delivery, TriageReason.DELIVERY_UNSURE, delivery.error, now)
            else:
                delivery.tries, delivery.tried_at, delivery.may_have_arrived = delivery.tries + 1, now, True
                save_fields(delivery, "tries", "tried_at", "may_have_arrived")
                return delivery
    return None


def _due_at(delivery: Delivery, conversation: Conversation, now: datetime) -> datetime:
    gap = timedelta(seconds=conversation.inbox.channel_type.gap_seconds)
    if not gap or delivery.kind != Delivery.Kind.MESSAGE:
        return delivery.next_try_at
    sent = conversation.deliveries.filter(kind=Delivery.Kind.MESSAGE, status=Delivery.Status.SENT)
    last_at = sent.values_list("tried_at", flat=True).last()
    if last_at is None or is_in_the_future(last_at, now=now):
        return delivery.next_try_at
    return max(delivery.next_try_at, last_at + gap)


def _echo_due_at(delivery: Delivery, inbox: Inbox) -> datetime | None:
    """Where a repeat would reach the customer twice, a send with no clear end waits for the channel to report it."""
    is_a_text = delivery.kind in (Delivery.Kind.MESSAGE, Delivery.Kind.NOTE)
    if is_a_text and delivery.may_have_arrived and delivery.tried_at and not inbox.channel_type.drops_repeats:
        return delivery.tried_at + _WAIT_FOR_ECHO
    return None


def _record_success(delivery: Delivery, external_id: str, now: datetime) -> None:
    with locked_without_saving(delivery.conversation_id) as conversation:
        if not _mark_sent(delivery.pk):
            return  # Erased on its way, or already reported as failed.
        if external_id:
            unechoed = Delivery.objects.filter(pk=delivery.pk, was_echoed=False)
            unechoed.update(external_id=external_id[:EXTERNAL_ID_LENGTH])
        outbox.update_message_statuses([delivery.message_id])
    if delivery.kind == Delivery.Kind.MESSAGE:  # A channel may skip a signal, which then proves nothing.
        was_alarmed = clear_alarm(Alarm.Kind.CHANNEL, conversation.inbox.slug, now=now)
        if was_alarmed or delivery.tries > 1:
            bring_forward(outbox.DELIVER_JOB, owner_id=conversation.inbox_id, now=now)


def _record_failure(lease: Lease, delivery: Delivery, error: OutboundError, now: datetime) -> bool:
    """Says whether the outbox now waits to try again."""
    with locked(delivery.conversation_id, now=now) as conversation:
        still_queued = outbox.queued(conversation).filter(pk=delivery.pk)
        if not (lease.is_held() and still_queued.exists()):
            return False
        if delivery.kind in _TRIED_ONCE:
            still_queued.update(status=Delivery.Status.CANCELLED, error=str(error))
            return False
        if error.is_permanent or (delivery.tries >= _FEWEST_TRIES and now - delivery.queued_at >= _TRIED_FOR):
            raise_alarm(Alarm.Kind.CHANNEL, conversation.inbox.slug, str(error), now=now)
            _fail(conversation, delivery, TriageReason.DELIVERY_FAILED, str(error), now)
            return False
        # The delivery holds the earliest that it may go, and only the job backs off, so it can be brought forward.
        earliest = now + timedelta(seconds=min(max(_PAUSES_SECONDS[0], error.retry_after or 0), _LONGEST_PAUSE_SECONDS))
        still_queued.update(error=str(error), may_have_arrived=error.may_have_arrived, next_try_at=earliest)
        retry_at = max(earliest, now + timedelta(seconds=_PAUSES_SECONDS[: delivery.tries][-1]))
        outbox.wake_outbox(conversation, at=retry_at)
        if retry_at - delivery.queued_at > _LATE:
            _report_outage(conversation.inbox, str(error), now)
        return True


def _report_outage(inbox: Inbox, error: str, now: datetime) -> None:
    """Not for a send that a crash cut short, nor again at once for one message that fails among good ones."""
    just_cleared = Alarm.objects.filter(
        kind=Alarm.Kind.CHANNEL, subject=inbox.slug, cleared_at__range=(now - _LATE, now)
    )
    if error and not just_cleared.exists():
        raise_alarm(Alarm.Kind.CHANNEL, inbox.slug, error, now=now)


def _fail(conversation: Conversation, delivery: Delivery, reason: TriageReason, error: str, now: datetime) -> None:
    """The rest of a long message fails with it: its end would make no sense alone."""
    outbox.queued(conversation).filter(_with_its_parts(delivery)).update(status=Delivery.Status.FAILED, error=error)
    outbox.update_message_statuses([delivery.message_id])
    if delivery.message and delivery.message.role != Message.Role.SYSTEM:
        escalate(conversation.pk, reason, now=now)


def _with_its_parts(delivery: Delivery) -> Q:
    return Q(message_id=delivery.message_id) if delivery.message_id else Q(pk=delivery.pk)


def _outgoing(delivery: Delivery) -> Outgoing:
    return Outgoing(
        id=str(delivery.uid),
        type=delivery.kind,
        conversation_id=delivery.conversation.external_id,
        author=delivery.message.role if delivery.message else "",
        text=delivery.text,
        reason=delivery.reason,
        refers_to=delivery.refers_to,
    )


@prepared
def _head_of_outbox(conversation_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(conversation=conversation_id, status=Delivery.Status.QUEUED).select_related(
        "message"
    )[:1]


@prepared_write
def _mark_sent(delivery_id: int) -> None:
    """Even if it was cancelled on its way, the customer has it."""
    taken = Delivery.objects.filter(pk=delivery_id).exclude(status=Delivery.Status.FAILED)
    taken.update(status=Delivery.Status.SENT, may_have_arrived=False, error="")
