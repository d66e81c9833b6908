"""Applies an edit or a deletion that a channel reports.

No text is overwritten. The old message keeps its row under a status that no agent reads, and an edit is a new row
that takes over the channel's id. Export, erasure and retention therefore treat the old words like any others.
"""

from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from conversations.attachments.kinds import file_uid, with_captions
from conversations.channels.base import Incoming
from conversations.engine import outbox
from conversations.engine.group_messages import process_group_message
from conversations.engine.incoming_files import process_attachments
from conversations.engine.intake import accept_message, find_received, find_sent
from conversations.engine.lock import locked
from conversations.engine.ownership import (
    close_turn,
    escalate,
    expect_answer,
    note_reason,
    release,
    send_away_notice,
    unbatch,
)
from conversations.groups.memory_index import unindex_message
from conversations.models import Conversation, Inbox, Message, ToolCall, TriageReason, Turn
from conversations.own_numbers import is_own_number
from plumbing.text import storable, storable_json
from scenarios.tools.catalogue import tool_title

# Staff also delete old messages, to tidy up. That calls no earlier booking into question.
_ACTIONS_REVIEWED_FOR = timedelta(days=1)


def edit_message(inbox: Inbox, incoming: Incoming, *, now: datetime) -> bool:
    """Replace the message whose id is `incoming.id` with `incoming`. False if that changes nothing.

    An edit that has overtaken its message is stored as that message, which is then a repeat when it comes.
    """
    if accept_message(inbox, incoming, now=now):
        return True
    with suppress(Conversation.DoesNotExist), _lock(inbox, incoming.conversation_id, now) as conversation:
        if old := find_received(conversation, incoming.id):
            return _replace(conversation, old, incoming, now)
    return False


def delete_message(inbox: Inbox, conversation_id: str, message_id: str, *, now: datetime) -> bool:
    """Withdraw a message, by the channel's ids. False if that changes nothing.

    A deletion that has overtaken its message leaves an empty one in its place. It starts no conversation, which
    could bring back a customer who has been erased.
    """
    with suppress(Conversation.DoesNotExist), _lock(inbox, conversation_id, now) as conversation:
        if (message := find_received(conversation, message_id)) is None:
            if find_sent(conversation, message_id):
                return False
            conversation.messages.create(
                external_id=message_id, role=Message.Role.CUSTOMER, status=Message.Status.DELETED, created_at=now
            )
            return True
        if message.is_withdrawn:
            return False
        turns = _turns_that_read(conversation, message)
        _withdraw(message, Message.Status.DELETED)
        _retract_replies(conversation, message, turns, now, awaits_answer=False)
        return True
    return False


def _lock(inbox: Inbox, conversation_id: str, now: datetime) -> AbstractContextManager[Conversation]:
    return locked(inbox.conversations.only("pk").get(external_id=conversation_id).pk, now=now)


def _replace(conversation: Conversation, old: Message, edit: Incoming, now: datetime) -> bool:
    is_late = edit.edited_at and old.edited_at and edit.edited_at < old.edited_at
    is_anothers = conversation.is_group and old.sender and old.sender.external_id != edit.sender_id
    if old.is_withdrawn or is_late or (is_anothers and old.role == Message.Role.CUSTOMER):
        return False
    attachments = storable_json(edit.attachments)
    text = with_captions(storable(edit.text), attachments or _kept_attachments(old))
    if text == old.typed_text and (not attachments or _are_the_same(attachments, old.attachments)):
        return False

    turns, external_id = _turns_that_read(conversation, old), old.external_id
    was_for_the_bot = bool(old.turn_id) or old.status == Message.Status.WAITING
    _withdraw(old, Message.Status.REPLACED)
    new = conversation.messages.create(
        external_id=external_id,
        role=old.role,
        status=Message.Status.RECEIVED,
        sender=old.sender,
        text=text,
        attachments=attachments or _kept_attachments(old),
        reply_to=old.reply_to,
        quoted_text=old.quoted_text,
        mentions_bot=old.mentions_bot or edit.mentions_bot,
        is_edit=True,
        edited_at=edit.edited_at or old.edited_at,
        created_at=now,
    )
    conversation.messages.filter(reply_to=old).update(reply_to=new, quoted_text="")
    _process_new_text(conversation, new, old, was_for_the_bot=was_for_the_bot, now=now)
    _retract_replies(conversation, old, turns, now, awaits_answer=True)
    return True


def _process_new_text(
    conversation: Conversation, new: Message, old: Message, *, was_for_the_bot: bool, now: datetime
) -> None:
    """A customer's new words get an answer. Staff's only correct the history, and take nothing over."""
    is_own = new.sender is not None and is_own_number(conversation.inbox, new.sender.external_id)
    if new.role == Message.Role.CUSTOMER:
        if not is_own and (was_for_the_bot or not conversation.is_group):
            expect_answer(conversation, now=now)
            new.status = Message.Status.WAITING
            new.save(update_fields=["status"])
            if not conversation.bot_answers(new.sender_id):
                send_away_notice(conversation, now=now)
        conversation.last_message_at = now
    if new.attachments:
        process_attachments(new, now=now, edited=old)
    if conversation.is_group and (statement := getattr(old, "statement", None)):
        process_group_message(new, statement.speaker, now=now)


def _withdraw(message: Message, status: Message.Status) -> None:
    message.status, message.transcript_due_at = status, None
    if status == Message.Status.REPLACED:
        message.external_id, message.files_due_at = "", None
    message.save(update_fields=["status", "transcript_due_at", "files_due_at", "external_id"])
    unindex_message(message)


def _are_the_same(received: list[dict[str, Any]], stored: list[dict[str, Any]]) -> bool:
    """Apart from what keeping and transcribing have added."""
    if len(received) != len(stored):
        return False
    for new, old in zip(received, stored, strict=True):
        added = {"transcript", "transcript_error", "file_error"}
        if file_uid(old):
            added |= {"file", "media_type", "size", *(key for key in ("type", "name") if not new.get(key))}
        if any(new.get(key) != old.get(key) for key in (new.keys() | old.keys()) - added):
            return False
    return True


def _kept_attachments(old: Message) -> list[dict[str, Any]]:
    """Where a caption was all that the message said, the edit's text replaces it."""
    has_own_text = old.typed_text not in ("", with_captions("", old.attachments))
    outdated = {"transcript_error"} if has_own_text else {"transcript_error", "caption"}
    return [{key: value for key, value in one.items() if key not in outdated} for one in old.attachments]


def _turns_that_read(conversation: Conversation, message: Message) -> QuerySet[Turn]:
    """Those with the message in their batch or their history. In a group, only those that answered its sender."""
    if message.role != Message.Role.CUSTOMER or message.status == Message.Status.WAITING:
        return Turn.objects.none()
    turns = conversation.turns.filter(started_at__gte=message.created_at)
    return turns.filter(speaker__contact=message.sender_id) if conversation.is_group else turns


def _retract_replies(
    conversation: Conversation, message: Message, turns: QuerySet[Turn], now: datetime, *, awaits_answer: bool
) -> None:
    """Drop whatever those turns have not yet said. What a tool has done, only a person can put right."""
    is_under_way = turns.filter(status=Turn.Status.OPEN).exists()
    if tools := _tools_that_acted(turns, since=now - _ACTIONS_REVIEWED_FOR):
        _ask_staff_to_review(conversation, message, ", ".join(tools), now, notify=awaits_answer or is_under_way)
    elif conversation.awaits_approval:
        if turns.filter(episode=conversation.episode, triage_reason=TriageReason.NEEDS_APPROVAL).exists():
            release(conversation.pk, now=now)  # Which drops the draft, and has its batch answered again.
    elif conversation.bot_answers(message.sender_id):
        if is_under_way and (turn := close_turn(conversation, Turn.Status.STALE, now=now)):
            unbatch(turn)
        _cancel_unsent_replies(conversation, turns)


def _tools_that_acted(turns: QuerySet[Turn], *, since: datetime) -> list[str]:
    calls = ToolCall.objects.filter(attempt__turn__in=turns, changes_something=True, echoes_input=False)
    done = calls.filter(started_at__gte=since).exclude(status=ToolCall.Status.REFUSED)
    return sorted({tool_title(name) for name in done.values_list("tool", flat=True)})


def _ask_staff_to_review(
    conversation: Conversation, message: Message, tools: str, now: datetime, *, notify: bool
) -> None:
    reason = TriageReason.MESSAGE_CHANGED
    if conversation.awaits_approval:
        release(conversation.pk, now=now)
    if conversation.is_with_staff and not conversation.bot_answers(message.sender_id):
        note_reason(conversation, reason, tools, now=now)
        conversation.waiting_since = conversation.waiting_since or now
    else:
        member = conversation.speakers.filter(contact=message.sender_id).first()
        escalate(conversation.pk, reason, now=now, detail=tools, notify=notify, member=member)


def _cancel_unsent_replies(conversation: Conversation, turns: QuerySet[Turn]) -> None:
    unsent = outbox.queued_by_bot(conversation).filter(message__turn__in=turns)
    cut_short = list(Turn.objects.filter(pk__in=unsent.values("message__turn")))
    outbox.cancel(unsent)
    for turn in cut_short:
        if not turn.messages.filter(role=Message.Role.AGENT, status=Message.Status.SENT).exists():
            unbatch(turn)
