"""A conversation's state changes, between the bot, triage, a person and resolved."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from conversations import log_events
from conversations.channels.parts import Part
from conversations.engine import outbox
from conversations.engine.lock import locked, open_attempt, open_turn
from conversations.engine.notices import write_away_notice, write_notice
from conversations.engine.timer import is_idle
from conversations.labels import add_label, remove_label
from conversations.models import (
    Attempt,
    Conversation,
    ConversationLabel,
    Delivery,
    Inbox,
    Message,
    Speaker,
    TriageReason,
    Turn,
)
from plumbing.prepared import save_fields
from plumbing.text import storable
from scenarios.knowledge.freshness import has_changed_since

State = Conversation.State

# Answering these batches again would only bring the same hand-off back.
_NOT_ANSWERED_AGAIN = {
    TriageReason.CUSTOMER_ASKED,
    TriageReason.AUTOMATED_SENDER,
    TriageReason.LOOP,
    TriageReason.NO_BOT,
}
# In a group, these would stop the next member's turn as well.
_ABOUT_EVERYONE = {TriageReason.PAUSED, TriageReason.OVER_BUDGET}


class AlreadyTaken(Exception):
    """Another member of staff has the conversation."""

    def __init__(self, assignee: User) -> None:
        super().__init__(assignee.get_username())
        self.assignee = assignee


def escalate(
    conversation_id: int,
    reason: TriageReason,
    *,
    now: datetime,
    detail: str = "",
    notify: bool = True,
    member: Speaker | None = None,
) -> bool:
    """Call a person: one triage item, one note, and one notice unless the customer has been told already.

    If it is about one `member` of a group, the bot goes on answering the others. False if a person was called already.
    """
    with locked(conversation_id, now=now) as conversation:
        if reason in _ABOUT_EVERYONE or conversation.mode != Inbox.Mode.LIVE or conversation.state == State.HUMAN:
            member = None
        was_with_bot = conversation.bot_answers(member.contact_id if member else None)
        if conversation.state == State.TRIAGE and not was_with_bot:
            return False
        turn = _enter_triage(conversation, reason, now, member)
        note_reason(conversation, reason, f"{member or ''}\n{detail}".strip(), now=now, turn=turn)
        if was_with_bot:
            _notify_customer(conversation, turn, reason, now, announces_handoff=notify)
        _notify_staff(conversation, turn, reason, detail, now)
        outbox.queue_signal(conversation, Delivery.Kind.HANDOFF, now=now, reason=reason)
        return True


def escalate_turn(turn: Turn, reason: TriageReason, *, now: datetime, detail: str = "", notify: bool = True) -> bool:
    """`escalate`, for something that concerns only whoever this turn answers."""
    return escalate(turn.conversation_id, reason, now=now, detail=detail, notify=notify, member=turn.speaker)


def await_approval(conversation_id: int, *, now: datetime) -> None:
    """Put the bot's draft before staff. It is no hand-off, whose signal would make the channel take the bot off."""
    reason = TriageReason.NEEDS_APPROVAL
    with locked(conversation_id, now=now) as conversation:
        turn = _enter_triage(conversation, reason, now)
        _notify_customer(conversation, turn, reason, now, announces_handoff=False)
        _notify_staff(conversation, turn, reason, "", now)


def note_reason(
    conversation: Conversation, reason: TriageReason, detail: str, *, now: datetime, turn: Turn | None = None
) -> None:
    """Receptionists read this, so `detail` is plain words. Raw errors stay on the attempt or the delivery."""
    with translation.override(conversation.inbox.locale):
        add_note(conversation.pk, f"{reason.label}.\n{detail}".strip(), now=now, turn=turn)


def _enter_triage(
    conversation: Conversation, reason: TriageReason, now: datetime, member: Speaker | None = None
) -> Turn | None:
    is_anothers = member and conversation.turns.filter(status=Turn.Status.OPEN).exclude(speaker=member).exists()
    turn = None if is_anothers else close_turn(conversation, Turn.Status.ESCALATED, now=now, reason=reason)
    waiting = [*(conversation.triage_contact_ids or []), member.contact_id] if member else None
    _move(conversation, State.TRIAGE, now=now, reason=reason)
    conversation.triage_contact_ids = waiting
    conversation.triage_reason = reason
    conversation.waiting_since = conversation.waiting_since or now
    return turn


def _notify_customer(
    conversation: Conversation, turn: Turn | None, reason: TriageReason, now: datetime, *, announces_handoff: bool
) -> None:
    if notice := write_notice(conversation, turn, reason, now=now, announces_handoff=announces_handoff):
        outbox.queue_message(conversation, Message.Role.SYSTEM, notice, now=now, turn=turn)


def _notify_staff(
    conversation: Conversation, turn: Turn | None, reason: TriageReason, detail: str, now: datetime
) -> None:
    """By a label. Those who work in the channel's own dashboard get the reason there, with the unsent reply."""
    add_label(conversation, conversation.inbox.triage_label_name, source=ConversationLabel.Source.SYSTEM)
    if not outbox.supports_signal(conversation, Delivery.Kind.NOTE):
        return
    with translation.override(conversation.inbox.locale):
        parts = [f"{reason.label}.", detail]
        is_unanswered = turn and not turn.messages.filter(role=Message.Role.AGENT).exists()
        if turn and is_unanswered and (attempt := turn.attempts.exclude(reply_text="").defer("prompt").last()):
            parts += [_("The bot wrote this, and the customer did not get it:"), attempt.reply_text]
    outbox.queue_signal(conversation, Delivery.Kind.NOTE, now=now, text="\n\n".join(filter(None, parts)))


def check_not_taken(conversation: Conversation, by: User) -> None:
    if conversation.state == State.HUMAN and conversation.assignee not in (None, by):
        raise AlreadyTaken(conversation.assignee)


def assign(conversation_id: int, to: User, *, now: datetime) -> None:
    """Hand the conversation to someone, even if a colleague has it. Unlike `take`, it is a deliberate move."""
    with locked(conversation_id, now=now) as conversation:
        if conversation.state == State.HUMAN and conversation.assignee == to:
            return
        was_with_a_person = conversation.state == State.HUMAN
        conversation.assignee = to
        take(conversation_id, now=now, by=to)
        if was_with_a_person:
            conversation.state_changes.create(state=State.HUMAN, by=to, at=now)


def take(conversation_id: int, *, now: datetime, by: User | None = None) -> None:
    """A person takes the conversation, and the bot falls silent. `by` is None for staff who write from the channel."""
    with locked(conversation_id, now=now) as conversation:
        if by:
            check_not_taken(conversation, by)
        conversation.assignee = by or conversation.assignee
        if conversation.state == State.HUMAN:
            return
        stopped_turn = _cancel_turn(conversation, now)
        unsent = outbox.queued_by_bot(conversation)
        if stopped_turn or unsent.exists() or conversation.messages.filter(status=Message.Status.WAITING).exists():
            conversation.waiting_since = conversation.waiting_since or now
        outbox.cancel(unsent)
        _move(conversation, State.HUMAN, now=now, by=by)
        outbox.queue_signal(conversation, Delivery.Kind.TAKEOVER, now=now)


def note_staff_answer(conversation: Conversation, *, now: datetime, by: User | None = None) -> None:
    """A staff reply, from anywhere, takes the conversation and answers whatever the customer had written."""
    if conversation.state != State.HUMAN or conversation.assignee is None:
        take(conversation.pk, now=now, by=by)
    conversation.staff_wrote_at = now
    outbox.cancel(outbox.queued(conversation).filter(message__role=Message.Role.SYSTEM))
    _stop_waiting(conversation)


def reply_as_staff(
    conversation_id: int, text: str, *, now: datetime, by: User | None, parts: Sequence[Part] = ()
) -> Message:
    with locked(conversation_id, now=now) as conversation:
        note_staff_answer(conversation, now=now, by=by)
        return outbox.queue_message(conversation, Message.Role.STAFF, storable(text), now=now, user=by, parts=parts)


def add_note(
    conversation_id: int, text: str, *, now: datetime, by: User | None = None, turn: Turn | None = None
) -> Message:
    """A private note changes nothing, and reaches neither the customer nor the agent."""
    with locked(conversation_id, now=now) as conversation:
        return conversation.messages.create(
            role=Message.Role.NOTE,
            status=Message.Status.RECEIVED,
            text=storable(text),
            user=by,
            turn=turn,
            created_at=now,
        )


def release(conversation_id: int, *, now: datetime, by: User | None = None) -> bool:
    """Give the conversation back to the bot. Says whether it has something unanswered to answer now."""
    with locked(conversation_id, now=now) as conversation:
        if conversation.state != State.BOT:
            if not conversation.awaits_approval:  # Or, to the customer, the bot never left.
                conversation.is_back_from_staff = conversation.is_with_staff
            if conversation.is_with_staff:
                _leave_staff(conversation)
                _reopen_unanswered_batches(conversation)
            conversation.episode += 1
            if conversation.triage_contact_ids:  # It may be answering another member.
                conversation.turns.filter(status=Turn.Status.OPEN).update(episode=conversation.episode)
            _move(conversation, State.BOT, now=now, by=by)
            outbox.queue_signal(conversation, Delivery.Kind.RELEASE, now=now)
        return conversation.messages.filter(status=Message.Status.WAITING).exists()


def resolve(conversation_id: int, *, now: datetime, by: User | None = None) -> bool:
    """Close the conversation. The customer's next message opens it again, with the bot.

    So does a business event that is still waiting, as if it had come just afterwards. Says whether one did.
    """
    with locked(conversation_id, now=now) as conversation:
        if conversation.state == State.RESOLVED:
            return False
        _cancel_turn(conversation, now)
        _leave_staff(conversation)
        _stop_waiting(conversation)
        conversation.scenario = None
        _move(conversation, State.RESOLVED, now=now, by=by)
        outbox.queue_signal(conversation, Delivery.Kind.RESOLVE, now=now)
        has_events = conversation.messages.filter(status=Message.Status.WAITING).exists()
        return has_events and release(conversation_id, now=now)


def expect_answer(conversation: Conversation, *, now: datetime) -> None:
    """A customer has written something that needs an answer, from whoever has the conversation or should have it."""
    was_abandoned = conversation.state == State.HUMAN and is_idle(conversation, now=now)
    if conversation.state == State.RESOLVED or was_abandoned:
        release(conversation.pk, now=now)
    elif conversation.is_with_staff:
        conversation.waiting_since = conversation.waiting_since or now


def send_away_notice(conversation: Conversation, *, now: datetime) -> None:
    """Call once the customer's message is stored: it may have come after hours, for staff who have gone home."""
    if conversation.is_with_staff and (notice := write_away_notice(conversation, now=now)):
        outbox.queue_message(conversation, Message.Role.SYSTEM, notice, now=now)


def close_turn(conversation: Conversation, status: Turn.Status, *, now: datetime, reason: str = "") -> Turn | None:
    """Close the open turn, if there is one. Whatever its agent sends afterwards is stale."""
    if turn := open_turn(conversation):
        if attempt := open_attempt(conversation):
            attempt.status, attempt.finished_at = Attempt.Status.STALE, now
            save_fields(attempt, "status", "finished_at")
        turn.conversation, turn.status, turn.triage_reason, turn.finished_at = conversation, status, reason, now
        save_fields(turn, "status", "triage_reason", "finished_at")
        log_events.turn_ended(turn, now=now)
    return turn


def unbatch(turn: Turn) -> None:
    """Put a turn's messages back to wait for the next one."""
    batch = turn.messages.filter(role__in=Message.BATCHED)
    batch.exclude(status__in=Message.WITHDRAWN).update(status=Message.Status.WAITING, turn=None)


def _move(conversation: Conversation, state: State, *, now: datetime, reason: str = "", by: User | None = None) -> None:
    conversation.state, conversation.state_since, conversation.triage_contact_ids = state, now, None
    conversation.state_changes.create(state=state, reason=reason, by=by, at=now)


def _cancel_turn(conversation: Conversation, now: datetime) -> Turn | None:
    """Its events wait for the bot again, unless a tool has already acted on them."""
    turn = close_turn(conversation, Turn.Status.CANCELLED, now=now)
    if turn and not turn.changes().filter(echoes_input=False).exists():
        turn.messages.filter(role=Message.Role.EVENT).update(status=Message.Status.WAITING, turn=None)
    return turn


def _stop_waiting(conversation: Conversation) -> None:
    """Events stay: they are for the bot, and staff who work in the channel never see them."""
    waiting = conversation.messages.filter(status=Message.Status.WAITING)
    waiting.exclude(role=Message.Role.EVENT).update(status=Message.Status.RECEIVED)
    conversation.waiting_since = None


def _leave_staff(conversation: Conversation) -> None:
    conversation.triage_reason, conversation.assignee, conversation.waiting_since = "", None, None
    remove_label(conversation, conversation.inbox.triage_label_name)
    signals = [Delivery.Kind.HANDOFF, Delivery.Kind.TAKEOVER]
    about_the_handoff = Q(kind__in=signals) | Q(message__role=Message.Role.SYSTEM)
    outbox.cancel(outbox.queued(conversation).filter(about_the_handoff))


def _reopen_unanswered_batches(conversation: Conversation) -> None:
    """From the latest turn back to one that was answered: in a group, for each member."""
    turns = conversation.turns.filter(episode=conversation.episode).exclude(status=Turn.Status.OPEN)
    answered = set()
    for turn in turns.order_by("-pk").iterator():
        if turn.speaker_id in answered:
            continue
        if _needs_answering_again(turn):
            unbatch(turn)
        elif conversation.is_group:
            answered.add(turn.speaker_id)
        else:
            return


def _needs_answering_again(turn: Turn) -> bool:
    if turn.status == Turn.Status.SILENT or turn.triage_reason in _NOT_ANSWERED_AGAIN:
        return False
    if turn.triage_reason == TriageReason.AGENT_HANDOFF and not _was_updated_since(turn):
        return False
    # A new turn could make the same booking again. Labels and hand-offs, which only echo their input, are harmless.
    if turn.changes().filter(echoes_input=False).exists():
        return False
    if Delivery.objects.filter(
        message__turn=turn, message__role=Message.Role.AGENT, status=Delivery.Status.FAILED, may_have_arrived=True
    ).exists():
        return False  # The customer may have this answer. Staff can send it again once they have checked.
    answers = Message.objects.filter(conversation_id=turn.conversation_id).filter(
        Q(role=Message.Role.AGENT, turn=turn) | Q(role=Message.Role.STAFF, created_at__gte=turn.started_at)
    )
    return not answers.exclude(status__in=[Message.Status.FAILED, Message.Status.CANCELLED]).exists()


def _was_updated_since(turn: Turn) -> bool:
    """Whether staff have edited the inbox's knowledge or published one of its scenarios."""
    inbox = turn.conversation.inbox
    return (
        has_changed_since(inbox.knowledge.all(), turn.started_at)
        or inbox.all_scenarios().filter(live_version__published_at__gt=turn.started_at).exists()
    )
