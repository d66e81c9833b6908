"""Approval of replies that only staff may send: those of an inbox that is not live, and those that a guard held."""

from dataclasses import replace
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from conversations.channels.formatting import render
from conversations.channels.parts import ChoicesPart, FilePart, Part
from conversations.engine import outbox
from conversations.engine.lock import locked
from conversations.engine.ownership import await_approval, check_not_taken, escalate, note_staff_answer, release, take
from conversations.engine.reply_parts import has_withdrawn_file
from conversations.models import Attempt, Conversation, Delivery, Inbox, Message, TriageReason, Turn
from guardrails.verdict import Effect
from plumbing.database import write_transaction
from plumbing.text import storable

_LATEST_TURNS = 10


class NoLongerSendable(Exception):
    """Someone has sent this reply already, or has answered in its place."""


class FileWithdrawn(Exception):
    """A file that the draft was to send is no longer in the inbox's knowledge."""


def hold_for_staff(conversation: Conversation, *, now: datetime) -> None:
    """For a conversation that the bot has, in an inbox that is not live."""
    if conversation.mode == Inbox.Mode.PAUSED:
        escalate(conversation.pk, TriageReason.PAUSED, now=now)
    elif conversation.triage_contact_ids:  # Approving a draft would take the members who wait out of the queue.
        escalate(conversation.pk, TriageReason(conversation.triage_reason), now=now, notify=False)
    else:
        await_approval(conversation.pk, now=now)


def withdraw_unapproved(conversation: Conversation, *, now: datetime) -> None:
    """Take back what the bot queued while the inbox was still live. Call under the conversation's lock."""
    unapproved = outbox.queued(conversation).filter(is_from_staff=False, message__role=Message.Role.AGENT)
    if not (message_ids := list(unapproved.values_list("message_id", flat=True))):
        return
    outbox.cancel(unapproved)
    outbox.cancel(outbox.queued(conversation).filter(kind=Delivery.Kind.TYPING))
    unsaid = Message.objects.filter(pk__in=message_ids, status=Message.Status.CANCELLED)
    passed = [Attempt.Status.ACCEPTED, Attempt.Status.HANDED_OFF]
    Attempt.objects.filter(turn__in=unsaid.values("turn"), status__in=passed).update(status=Attempt.Status.DRAFTED)
    if conversation.is_bot_active:
        hold_for_staff(conversation, now=now)


def sendable_attempts(conversation: Conversation) -> QuerySet[Attempt]:
    """The held or drafted replies to which nothing has been sent instead."""
    if not conversation.is_with_staff:
        return Attempt.objects.none()
    # No turn starts while staff have it, so these are among the last, and a long history need not be read.
    turns = conversation.turns.order_by("-started_at").values_list("pk", "episode")
    latest = list(turns[:_LATEST_TURNS])
    by_the_bot = Q(role=Message.Role.AGENT, turn__gte=OuterRef("turn"))
    if conversation.is_group:  # Where the bot may have gone on answering other members.
        latest += turns.filter(status=Turn.Status.ESCALATED, episode=conversation.episode)[:_LATEST_TURNS]
        by_the_bot &= Q(turn=OuterRef("turn")) | Q(turn__speaker=OuterRef("turn__speaker"))
    turn_ids = [pk for pk, episode in latest if episode == conversation.episode]
    first_id = min(Message.objects.filter(turn__in=turn_ids).order_by().values_list("pk", flat=True), default=0)
    answers = Message.objects.filter(
        Q(role=Message.Role.STAFF, created_at__gt=OuterRef("finished_at")) | by_the_bot,
        conversation=conversation,
        pk__gte=first_id,
    ).exclude(status=Message.Status.CANCELLED)
    unsent = [Attempt.Status.HELD, Attempt.Status.DRAFTED]
    held = Attempt.objects.filter(turn__in=turn_ids, status__in=unsent, sent_at=None)
    return held.exclude(turn__status=Turn.Status.OPEN).exclude(Exists(answers))


def release_unless_taken(conversation_id: int, *, now: datetime, by: User) -> bool:
    """`release`, unless a colleague has it. Says whether the bot has something to answer now."""
    with locked(conversation_id, now=now) as conversation:
        check_not_taken(conversation, by)
        return release(conversation_id, now=now, by=by)


def mark_block(attempt: Attempt, *, is_wrong: bool, now: datetime, by: User) -> None:
    """Record, or take back, staff's word that a held reply was good. It sends nothing and changes no guard."""
    held_for = attempt.findings.filter(pk__in=[finding.pk for finding in attempt.objections])
    with write_transaction():
        if is_wrong:
            held_for.filter(marked_wrong_at=None).update(marked_wrong_at=now, marked_wrong_by=by)
        else:
            held_for.update(marked_wrong_at=None, marked_wrong_by=None)


def editable_text(attempt: Attempt) -> str:
    """The bot's reply without its Markdown, since what staff send from a box is literal."""
    return render(text_to_send(attempt), "plain")


def text_to_send(attempt: Attempt) -> str:
    """A draft's parts leave beside its text. A held reply's never leave, so staff are given their words instead."""
    return attempt.text_before_parts if attempt.status == Attempt.Status.DRAFTED else attempt.reply_text


def is_unedited(attempt: Attempt, text: str) -> bool:
    return text.split() in (text_to_send(attempt).split(), editable_text(attempt).split())


def role_and_text(attempt: Attempt, text: str) -> tuple[Message.Role, str]:
    """Whose message `text` makes of the reply. What staff wrote is evidence for later replies, and the bot's is not."""
    if attempt.status == Attempt.Status.DRAFTED:
        if text == editable_text(attempt).strip():
            return Message.Role.AGENT, attempt.text_before_parts
        if text.split() == attempt.text_before_parts.split():
            return Message.Role.AGENT, text
    return Message.Role.STAFF, text


def send_reply(attempt: Attempt, text: str, *, now: datetime, by: User) -> Message:
    """Send a held or drafted reply, as `text`.

    Approving a draft leaves the conversation with the bot, which drafts the next reply too. Any other reply takes it.
    """
    role, text = role_and_text(attempt, storable(text))
    with locked(attempt.turn.conversation_id, now=now) as conversation:
        check_not_taken(conversation, by)
        if not Attempt.objects.filter(pk__in=sendable_attempts(conversation).filter(pk=attempt.pk)).update(sent_at=now):
            raise NoLongerSendable
        parts = attempt.parts if attempt.status == Attempt.Status.DRAFTED else []
        if has_withdrawn_file(parts, conversation.inbox_id):
            raise FileWithdrawn
        if role == Message.Role.STAFF:  # Its texts are literal.
            parts = [_without_markdown(part) for part in parts]
        if not conversation.awaits_approval:
            note_staff_answer(conversation, now=now, by=by)
            return outbox.queue_message(conversation, role, text, now=now, turn=attempt.turn, user=by, parts=parts)
        message = outbox.queue_message(conversation, role, text, now=now, turn=attempt.turn, user=by, parts=parts)
        if attempt.findings.filter(effect=Effect.HAND_OFF).exists():  # It promises a person, who is here now.
            take(conversation.pk, now=now, by=by)
        else:
            release(conversation.pk, now=now, by=by)
        return message


def _without_markdown(part: Part) -> Part:
    if isinstance(part, FilePart):
        return replace(part, caption=render(part.caption, "plain"))
    return replace(part, text=render(part.text, "plain")) if isinstance(part, ChoicesPart) else part
