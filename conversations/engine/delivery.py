"""Sends a conversation's outbox, in order and at least once."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from conversations.alarms import clear_alarm, raise_alarm, report_bug
from conversations.channels import CHANNELS
from conversations.channels.base import Outgoing
from conversations.engine import outbox
from conversations.engine.approval import withdraw_unapproved
from conversations.engine.lock import locked
from conversations.engine.ownership import escalate
from conversations.models import Alarm, Conversation, Delivery, Inbox, Message, TriageReason
from conversations.models.conversation import EXTERNAL_ID_LENGTH
from plumbing.http import OutboundError
from plumbing.jobs.queue import Lease

_PAUSES_SECONDS = (2, 4, 10, 30, 60, 120, 300)
_LONGEST_PAUSE_SECONDS = 600


def deliver(lease: Lease) -> None:
    """The job's lease makes this the conversation's only sender."""
    with suppress(Conversation.DoesNotExist):
        _send_all(lease)


def _send_all(lease: Lease) -> None:
    waiting = Delivery.objects.filter(conversation_id=lease.subject_id, status=Delivery.Status.QUEUED)
    while waiting.exists() and (delivery := _take_next(lease, timezone.now())):
        inbox = delivery.conversation.inbox
        try:
            external_id = CHANNELS[inbox.channel].send(inbox, _outgoing(delivery))
        except OutboundError as error:
            _record_failure(lease, delivery, error, timezone.now())
        else:
            _record_success(delivery, external_id, timezone.now())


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
            status=Delivery.Status.QUEUED, is_from_staff=True, tries=0, queued_at=now, next_try_at=now
        )
        outbox.update_message_statuses([delivery.message_id])
        outbox.wake_outbox(conversation, at=now)


def _take_next(lease: Lease, now: datetime) -> Delivery | None:
    """The head of the outbox, if it may leave now. This is the last check of who has the conversation."""
    with locked(lease.subject_id, now=now) as conversation:
        if not lease.is_held():
            return None
        if conversation.state == Conversation.State.HUMAN:
            outbox.cancel(outbox.queued(conversation).filter(is_from_staff=False))
        if conversation.mode != Inbox.Mode.LIVE:
            withdraw_unapproved(conversation, now=now)
        while delivery := outbox.queued(conversation).select_related("message").first():
            if now - delivery.queued_at > conversation.inbox.max_age:
                _fail(conversation, delivery, TriageReason.TOO_OLD, delivery.error, now)
            elif delivery.next_try_at > now:
                outbox.wake_outbox(conversation, at=delivery.next_try_at)
                return None
            else:
                delivery.tries, delivery.tried_at = delivery.tries + 1, now
                delivery.save(update_fields=["tries", "tried_at"])
                return delivery
    return None


def _record_success(delivery: Delivery, external_id: str, now: datetime) -> None:
    with locked(delivery.conversation_id, now=now) as conversation:
        # Even if it was cancelled on its way, the customer has it.
        row = conversation.deliveries.filter(pk=delivery.pk)
        if not row.update(status=Delivery.Status.SENT, error=""):
            return  # Erased on its way.
        if external_id:
            row.filter(was_echoed=False).update(external_id=external_id[:EXTERNAL_ID_LENGTH])
        outbox.update_message_statuses([delivery.message_id])
    clear_alarm(Alarm.Kind.CHANNEL, conversation.inbox.slug, now=now)


def _record_failure(lease: Lease, delivery: Delivery, error: OutboundError, now: datetime) -> None:
    with locked(delivery.conversation_id, now=now) as conversation:
        still_queued = outbox.queued(conversation).filter(pk=delivery.pk)
        if not (lease.is_held() and still_queued.exists()):
            return
        if error.is_permanent or delivery.tries > len(_PAUSES_SECONDS):
            raise_alarm(Alarm.Kind.CHANNEL, conversation.inbox.slug, str(error), now=now)
            _fail(conversation, delivery, TriageReason.DELIVERY_FAILED, str(error), now)
        else:
            pause = min(max(_PAUSES_SECONDS[delivery.tries - 1], error.retry_after or 0), _LONGEST_PAUSE_SECONDS)
            still_queued.update(error=str(error), next_try_at=now + timedelta(seconds=pause))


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
    )
