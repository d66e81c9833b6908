"""Sends a conversation's outbox, in order and at least once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from uuid import UUID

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
from plumbing.jobs.workers import a_worker_started_since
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


def find_delivery(inbox: Inbox, *, external_id: str = "", uid: str = "") -> Delivery | None:
    """By our id for it, or else by the channel's. Either may be any text."""
    with suppress(ValueError):
        if delivery := first(_by_uid(inbox.pk, UUID(uid))):
            return delivery
    return first(_by_external_id(inbox.pk, _storable_id(external_id))) if external_id else None


def confirm_delivery(delivery: Delivery, external_id: str, *, now: datetime, was_received: bool = False) -> None:
    """A status or an echo proves that it left or, with `was_received`, that the customer's device has it."""
    if delivery.was_received:
        return
    with _locked_delivery(delivery) as current:
        if current:
            outbox.record_echo(current, _storable_id(external_id), now=now, was_received=was_received)


def report_failure(delivery: Delivery, error: OutboundError | str, *, now: datetime, external_id: str = "") -> None:
    """The channel took a message, and now says that the customer did not get the copy with this `external_id`.

    An `OutboundError` is treated as if the send had raised it. A text is a permanent failure of this message alone.
    """
    if isinstance(error, str):
        error = OutboundError(error, is_permanent=True, is_about_one_message=True)
    with _locked_delivery(delivery) as current:
        if current is None or current.was_received:
            return
        copy_id = _storable_id(external_id) or current.external_id
        if current.has_failed_as(copy_id):
            return
        row = Delivery.objects.filter(pk=current.pk)
        row.update(failed_ids=[*(current.failed_ids or []), copy_id])
        if current.status == Delivery.Status.SENT and current.external_id not in ("", copy_id):
            return  # Another copy has left.
        row.update(external_id=copy_id, was_echoed=False, may_have_arrived=False)
        if current.status != Delivery.Status.CANCELLED:
            row.update(status=Delivery.Status.QUEUED)
            with locked(current.conversation_id, now=now) as conversation:
                _retry_or_fail(conversation, current, error, now, is_report=True)
                outbox.update_message_statuses([current.message_id])
                outbox.wake_outbox(conversation, at=now)


@contextmanager
def _locked_delivery(delivery: Delivery) -> Iterator[Delivery | None]:
    """The delivery as it is now, under its conversation's lock. None if it has been erased."""
    with ExitStack() as stack:
        while current := first(_by_pk(delivery.pk)):  # A merge of two contacts may have moved it.
            with suppress(Conversation.DoesNotExist):
                conversation = stack.enter_context(locked_without_saving(current.conversation_id))
                if current := first(_by_pk(delivery.pk)):
                    current.conversation = conversation
                break
        yield current


def _storable_id(external_id: str) -> str:
    return storable(external_id)[:EXTERNAL_ID_LENGTH]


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
            if now - delivery.queued_at > conversation.inbox.max_age and not echo_due_at:
                _fail(conversation, delivery, TriageReason.TOO_OLD, delivery.error, now)
            elif (due_at := echo_due_at or _due_at(delivery, conversation, now)) > now:
                outbox.wake_outbox(conversation, at=due_at)
                return None
            elif echo_due_at and _may_have_missed_echo(delivery, conversation.inbox, now):
                outbox.wake_outbox(conversation, at=now + _WAIT_FOR_ECHO / 4)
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


def _may_have_missed_echo(delivery: Delivery, inbox: Inbox, now: datetime) -> bool:
    """After a restart, a freeze or an outage, the channel needs time to post again what we could not take."""
    return now - delivery.queued_at <= inbox.max_age and a_worker_started_since(now - _WAIT_FOR_ECHO)


def _record_success(delivery: Delivery, external_id: str, now: datetime) -> None:
    external_id, is_marked = _storable_id(external_id), False
    with suppress(Conversation.DoesNotExist), locked_without_saving(delivery.conversation_id):
        if is_marked := bool(_mark_sent(delivery.pk, external_id)):
            outbox.update_message_statuses([delivery.message_id])
    if not (is_marked or _mark_sent_after_report(delivery, external_id, now)):
        return
    if delivery.kind == Delivery.Kind.MESSAGE:  # A channel may skip a signal, which then proves nothing.
        inbox = delivery.conversation.inbox
        if clear_alarm(Alarm.Kind.CHANNEL, inbox.slug, now=now) or delivery.tries > 1:
            bring_forward(outbox.DELIVER_JOB, owner_id=inbox.pk, now=now)


def _mark_sent_after_report(delivery: Delivery, external_id: str, now: datetime) -> bool:
    """A report, an erasure or a merge overtook the send's answer. Says whether it counts as sent."""
    with _locked_delivery(delivery) as current:
        if current is None or current.has_failed_as(external_id) or (current.failed_ids and not external_id):
            return False
        if current.status != Delivery.Status.SENT:
            outbox.record_echo(current, external_id, now=now)
        return True


def _record_failure(lease: Lease, delivery: Delivery, error: OutboundError, now: datetime) -> bool:
    """Says whether the outbox now waits to try again."""
    with locked(delivery.conversation_id, now=now) as conversation:
        still_queued = outbox.queued(conversation).filter(pk=delivery.pk)
        if not (lease.is_held() and still_queued.filter(may_have_arrived=True).exists()):
            return False  # It was cancelled, or a report has settled this try.
        if delivery.kind in _TRIED_ONCE:
            still_queued.update(status=Delivery.Status.CANCELLED, error=str(error))
            return False
        return _retry_or_fail(conversation, delivery, error, now, is_report=False)


def _retry_or_fail(
    conversation: Conversation, delivery: Delivery, error: OutboundError, now: datetime, *, is_report: bool
) -> bool:
    """For a queued delivery. Says whether it stays queued."""
    inbox, row = conversation.inbox, Delivery.objects.filter(pk=delivery.pk)
    delivery.may_have_arrived = error.may_have_arrived and not is_report
    row.update(error=str(error), may_have_arrived=delivery.may_have_arrived)
    is_final = error.is_permanent or (delivery.tries >= _FEWEST_TRIES and now - delivery.queued_at >= _TRIED_FOR)
    if is_final and not _echo_due_at(delivery, inbox):
        if not error.is_about_one_message:
            raise_alarm(Alarm.Kind.CHANNEL, inbox.slug, str(error), now=now)
        _fail(conversation, delivery, TriageReason.DELIVERY_FAILED, str(error), now)
        return False
    # The delivery holds the earliest that it may go, and only the job backs off, so it can be brought forward.
    earliest = now + timedelta(seconds=min(max(_PAUSES_SECONDS[0], error.retry_after or 0), _LONGEST_PAUSE_SECONDS))
    retry_at = max(earliest, now + timedelta(seconds=_PAUSES_SECONDS[: max(delivery.tries, 1)][-1]))
    is_an_outage = not (is_report or error.is_about_one_message)  # Only then does another's success bode well.
    row.update(next_try_at=earliest if is_an_outage else retry_at)
    outbox.wake_outbox(conversation, at=retry_at)
    if retry_at - delivery.queued_at > _LATE and not error.is_about_one_message:
        _report_outage(inbox, str(error), now)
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
        turn = delivery.message.turn
        is_awaited = not delivery.message.scheduled_as.exists()  # Or a hand-off notice would come out of the blue.
        escalate(conversation.pk, reason, now=now, notify=is_awaited, member=turn.speaker if turn else None)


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
        part=delivery.part,
    )


@prepared
def _head_of_outbox(conversation_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(conversation=conversation_id, status=Delivery.Status.QUEUED).select_related(
        "message"
    )[:1]


@prepared
def _by_pk(delivery_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk=delivery_id)


@prepared
def _by_uid(inbox_id: int, uid: UUID) -> QuerySet[Delivery]:
    return Delivery.objects.filter(uid=uid, conversation__inbox=inbox_id).order_by()


@prepared
def _by_external_id(inbox_id: int, external_id: str) -> QuerySet[Delivery]:
    # Excluding the empty id lets SQLite use the partial index.
    named = Delivery.objects.filter(external_id=external_id).exclude(external_id="")
    return named.filter(conversation__inbox=inbox_id).order_by()


@prepared_write
def _mark_sent(delivery_id: int, external_id: str) -> None:
    """Unless a report has settled this try. Even if it was cancelled on its way, the customer has it."""
    under_way = Delivery.objects.filter(pk=delivery_id, may_have_arrived=True)
    under_way.update(status=Delivery.Status.SENT, may_have_arrived=False, error="", external_id=external_id)
