"""Makes a turn of the waiting messages, and opens its attempts. Call these under the conversation's lock."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from conversations import log_events
from conversations.embeddings import providers_that_embed
from conversations.engine.choices import record_chosen_options
from conversations.engine.lock import insert_attempt
from conversations.engine.outbox import acknowledge
from conversations.engine.ownership import escalate_turn
from conversations.engine.routing import apply_route, route_batch
from conversations.models import Attempt, Conversation, Inbox, Message, Speaker, TriageReason, Turn
from conversations.models.message import in_written_order
from guardrails.statements.handoff_requests import asks_for_person
from plumbing.jobs.queue import schedule
from plumbing.prepared import first, insert, prepared, save_fields
from plumbing.text import fold
from scenarios.routing.choices import RouteReason
from scenarios.routing.live import Route

RUN_JOB = "run_attempt"

# Another company's bot sends its menu again and again. People repeat "yes" too, so short texts do not count.
_MENU_REPEATS = 3
_MENU_WORDS = 3
_MENU_TURNS_SEARCHED = 8


def start_turn(conversation: Conversation, batch: list[Message], *, sender_id: int | None, now: datetime) -> Turn:
    """In a group, the turn answers one sender, and only that sender's earlier turns bear on it."""
    speaker, batch = None, in_written_order(batch)
    if conversation.is_group:
        speaker = conversation.speakers.filter(contact=sender_id).first()
        recent = list(_of_episode(conversation.pk, conversation.episode).filter(speaker=speaker)[:_MENU_TURNS_SEARCHED])
    else:
        recent = _recent_turns(conversation.pk, conversation.episode)
    record_chosen_options(batch)
    turn = Turn(
        conversation=conversation,
        speaker=speaker,
        episode=conversation.episode,
        text="\n".join(
            message.meant_text for message in batch if message.role == Message.Role.CUSTOMER and message.text
        ),
        follows_stale_turn=bool(recent) and recent[0].status == Turn.Status.STALE,
        started_at=now,
    )
    reason = _reason_for_a_person(conversation, batch, now)
    if reason is None and recent:
        is_over_the_cap = _turns_this_hour(conversation, speaker, now) >= conversation.inbox.max_turns_per_hour
        reason = TriageReason.AUTOMATED_SENDER if is_over_the_cap or _is_a_menu(turn.text, recent) else None
    if reason is None and not _route(turn, batch, first(recent), now):
        reason = TriageReason.NO_SCENARIO

    insert(turn)
    log_events.turn_started(turn, messages=len(batch))
    for message in batch:
        message.status, message.turn = Message.Status.RECEIVED, turn
        save_fields(message, "status", "turn_id")
    if reason:
        escalate_turn(turn, reason, now=now, notify=reason != TriageReason.NO_BOT)
    else:
        acknowledge(conversation, batch, now=now)
        queue_attempt(turn, number=1, now=now)
    return turn


def queue_attempt(turn: Turn, *, number: int, now: datetime, correction: str = "") -> Attempt:
    attempt = insert_attempt(Attempt(turn=turn, number=number, correction=correction, created_at=now, deadline=now))
    schedule_attempt(attempt, at=now)
    return attempt


def schedule_attempt(attempt: Attempt, *, at: datetime) -> None:
    """All trials have one share of the threads between them, so they take none of their inbox's."""
    conversation = attempt.turn.conversation
    schedule(RUN_JOB, attempt.pk, at=at, owner_id=0 if conversation.is_trial else conversation.inbox_id)


def _route(turn: Turn, batch: list[Message], previous: Turn | None, now: datetime) -> bool:
    """Embedding the text is a network call, so a turn that may need one is left for `route_by_meaning`."""
    chosen = route_batch(turn.conversation, batch, previous, now=now, by_meaning=False)
    if not (chosen and chosen.reason == RouteReason.KEYWORD) and providers_that_embed():
        return True
    if chosen:
        apply_route(turn, chosen, now=now)
    return chosen is not None


def route_by_meaning(turn: Turn, *, now: datetime) -> Route | None:
    """For a turn that has no scenario yet. Unlike the rest, call it outside the lock."""
    batch = list(turn.messages.filter(status=Message.Status.RECEIVED).exclude(role=Message.Role.NOTE))
    earlier = _of_episode(turn.conversation_id, turn.episode).filter(speaker=turn.speaker_id, pk__lt=turn.pk)
    return route_batch(turn.conversation, batch, earlier.first(), now=now, by_meaning=True)


def _reason_for_a_person(conversation: Conversation, batch: list[Message], now: datetime) -> TriageReason | None:
    if not conversation.is_group and conversation.contact and conversation.contact.no_bot:
        return TriageReason.NO_BOT
    # What was written before staff gave the conversation back has had its hand-off.
    new_words = "\n".join(
        message.meant_text
        for message in batch
        if message.role == Message.Role.CUSTOMER
        and not (conversation.is_back_from_staff and message.created_at < conversation.state_since)
    )
    if asks_for_person(new_words, conversation.inbox.language) and not conversation.is_suggestion:
        return TriageReason.CUSTOMER_ASKED
    if conversation.mode == Inbox.Mode.PAUSED:
        return TriageReason.PAUSED
    return TriageReason.TOO_OLD if all(_is_too_old(conversation, message, now) for message in batch) else None


def _is_too_old(conversation: Conversation, message: Message, now: datetime) -> bool:
    """Giving a conversation back to the bot asks it to answer, however long the message has waited."""
    was_given_back = message.created_at < conversation.state_since
    return now - (conversation.state_since if was_given_back else message.written_at) > conversation.inbox.max_age


def _turns_this_hour(conversation: Conversation, speaker: Speaker | None, now: datetime) -> int:
    since = now - timedelta(hours=1)
    if not conversation.is_group:
        return len(_turns_since(conversation.pk, conversation.episode, since))
    turns = _of_episode(conversation.pk, conversation.episode).filter(speaker=speaker, started_at__gt=since)
    if conversation.inbox.group_replies == Inbox.GroupReplies.ALWAYS:
        turns = turns.exclude(status=Turn.Status.SILENT)  # All chatter is a turn there, and silence feeds no loop.
    return turns.exclude(status=Turn.Status.STALE).count()


def _is_a_menu(text: str, recent: list[Turn]) -> bool:
    words = fold(text).split()
    repeats = sum(turn.status != Turn.Status.STALE and fold(turn.text).split() == words for turn in recent)
    return len(words) >= _MENU_WORDS and repeats >= _MENU_REPEATS


def _of_episode(conversation_id: int, episode: int) -> QuerySet[Turn]:
    return Turn.objects.filter(conversation=conversation_id, episode=episode).order_by("-pk")


@prepared
def _recent_turns(conversation_id: int, episode: int) -> QuerySet[Turn]:
    return _of_episode(conversation_id, episode)[:_MENU_TURNS_SEARCHED]


@prepared
def _turns_since(conversation_id: int, episode: int, since: datetime) -> QuerySet[Turn, tuple[int]]:
    turns = _of_episode(conversation_id, episode).filter(started_at__gt=since)
    return turns.exclude(status=Turn.Status.STALE).values_list("pk")
