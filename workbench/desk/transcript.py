"""Lays a conversation out as a chat: its messages, with unsent replies and the changes of hands between them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery

from conversations.agents.base import ReplyType
from conversations.channels.formatting import render
from conversations.engine.approval import editable_text, is_unedited, sendable_attempts
from conversations.groups.speakers import clean_speaker_name
from conversations.models import Attempt, Conversation, Delivery, Finding, Message, Speaker, StateChange, Turn
from plumbing.access import display_name
from workbench.desk.attachments import Attachment, attachments_of

PAGE_SIZE = 50


@dataclass(frozen=True)
class UnsentAttempt:
    """What the bot did that never became a message: a held reply, a draft, or a silence."""

    attempt: Attempt
    is_last_try: bool
    is_sendable: bool
    sent_text: str | None  # What staff sent for it, if they did.

    @property
    def was_sent_unedited(self) -> bool:
        return self.sent_text is not None and is_unedited(self.attempt, self.sent_text)

    @property
    def draft(self) -> str:
        return editable_text(self.attempt)


@dataclass(frozen=True)
class Bubble:
    message: Message
    author: str
    speaker: Speaker | None
    quoted_author: str
    text: str
    attachments: list[Attachment]
    failed_delivery: Delivery | None
    why_it_failed: str  # In plain words, where the channel has them.
    starts_a_day: bool
    is_handoff: bool  # Roteiro's own note about a turn.
    remarks: list[Finding]  # What guards that only watch said of it.
    tested_in: Turn | None  # The turn that wrote it, if that was in an experiment.
    unsent: list[UnsentAttempt]  # Of the turns that began after this message.
    changes: list[StateChange]  # Those made after it.

    @property
    def arrived_late(self) -> bool:
        return self.message.created_at - self.message.written_at > timedelta(minutes=5)

    @property
    def is_a_question(self) -> bool:
        """A customer's message, unless it is a group's talk among themselves."""
        is_for_the_business = not self.speaker or self.message.turn_id or self.message.status == Message.Status.WAITING
        is_standing = self.message.role == Message.Role.CUSTOMER and not self.message.is_withdrawn
        return is_standing and bool(is_for_the_business)


@dataclass(frozen=True)
class Transcript:
    bubbles: list[Bubble]
    earlier_than: int | None  # The `before` that gives the previous page, if there is one.

    @property
    def last_id(self) -> int:
        return self.bubbles[-1].message.pk if self.bubbles else 0

    @property
    def buried_question(self) -> str:
        """The customer's last words, unless they end the chat."""
        asked = next((bubble for bubble in reversed(self.bubbles) if bubble.is_a_question), None)
        return asked.message.text if asked and asked is not self.bubbles[-1] else ""

    @property
    def offered(self) -> list[Attempt]:
        return [unsent.attempt for bubble in self.bubbles for unsent in bubble.unsent if unsent.is_sendable]


def newest_first(conversation_id: int) -> QuerySet[Message]:
    """A conversation's messages, newest first, filtered by a range so that only the index on both columns serves.

    Given an equality, PostgreSQL may look for a long conversation's end by walking back through everyone's messages.
    """
    rows = Message.objects.filter(conversation__gte=conversation_id, conversation__lte=conversation_id)
    return rows.order_by("-conversation_id", "-pk")


def read_transcript(conversation: Conversation, *, before: int | None = None) -> Transcript:
    """The latest page of messages, or the one that ends just before the message with id `before`."""
    failed = Prefetch("deliveries", Delivery.objects.filter(status=Delivery.Status.FAILED))
    rows = with_authors(newest_first(conversation.pk), conversation).prefetch_related(failed, "scheduled_as")
    newest = list((rows.filter(pk__lt=before) if before else rows)[: PAGE_SIZE + 1])
    messages = newest[:PAGE_SIZE][::-1]
    if not messages:
        return Transcript([], None)
    previous = newest[PAGE_SIZE] if len(newest) > PAGE_SIZE else None
    following = newest_first(conversation.pk).filter(pk__gte=before).last() if before else None
    start, end = messages[0].created_at, following.created_at if following else None

    attempts = _attempts(conversation, messages, _between("started_at", start, end))
    unsent = _place_unsent(conversation, attempts, messages, following)
    changes = _place_changes(conversation, messages, _between("at", start, end))
    remarks = {attempt.turn_id: attempt.remarks for attempt in attempts}  # Of each turn's last.
    tested = {attempt.turn_id: attempt.turn for attempt in attempts if attempt.turn.experiment}
    days = [row and row.created_at.astimezone(conversation.inbox.zone).date() for row in [previous, *messages]]
    bubbles = [
        Bubble(
            message=message,
            author=author_of(message, conversation),
            speaker=_speaker_of(message, conversation),
            quoted_author=quoted_author_of(message, conversation),
            text=_text(message, attempts),
            attachments=attachments_of(message),
            failed_delivery=(failure := next(iter(message.deliveries.all()), None)),
            why_it_failed=conversation.inbox.channel_type.explain_failure(failure.error) if failure else "",
            starts_a_day=days[index] != days[index + 1],
            is_handoff=is_handoff_note(message),
            remarks=remarks.get(message.turn_id or 0, []) if message.role == Message.Role.AGENT else [],
            tested_in=tested.get(message.turn_id or 0) if message.role == Message.Role.AGENT else None,
            unsent=unsent[message.pk],
            changes=changes[message.pk],
        )
        for index, message in enumerate(messages)
    ]
    return Transcript(bubbles, messages[0].pk if previous else None)


def with_authors(messages: QuerySet[Message], conversation: Conversation) -> QuerySet[Message]:
    """With all that `author_of` and `quoted_author_of` read."""
    in_a_group = ("statement__speaker", "reply_to__statement__speaker") if conversation.is_group else ()
    return messages.select_related("sender", "user", "reply_to", *in_a_group)


def author_of(message: Message, conversation: Conversation) -> str:
    if message.user:
        return display_name(message.user)
    if conversation.is_group:  # Where a channel may give a phone number as the name.
        speaker = _speaker_of(message, conversation)
        return speaker.label if speaker else clean_speaker_name(message.sender.name if message.sender else "")
    if message.sender_id == conversation.contact_id and conversation.customer_name:
        return conversation.customer_name
    if message.sender and (message.sender.name or message.role == Message.Role.CUSTOMER):
        return message.sender.name or message.sender.numbered_name
    return ""


def quoted_author_of(message: Message, conversation: Conversation) -> str:
    """The quoted message's author, in a group only: between two people it is obvious."""
    if not (conversation.is_group and message.reply_to):
        return ""
    speaker = _speaker_of(message.reply_to, conversation)
    return speaker.label if speaker else message.reply_to.get_role_display()


def _speaker_of(message: Message, conversation: Conversation) -> Speaker | None:
    statement = getattr(message, "statement", None) if conversation.is_group else None
    return statement.speaker if statement else None


def displayed_text(message: Message) -> str:
    """The text as the customer reads it, less the transcripts of voice notes, which are shown beside those."""
    return message.typed_text if message.is_literal else render(message.text, "plain")


def is_handoff_note(message: Message) -> bool:
    return message.role == Message.Role.NOTE and message.turn_id is not None and message.user_id is None


def _between(field: str, start: datetime, end: datetime | None) -> Q:
    since = Q(**{f"{field}__gte": start})
    return since & Q(**{f"{field}__lte": end}) if end else since


def _attempts(conversation: Conversation, messages: list[Message], started_on_page: Q) -> list[Attempt]:
    put_back = conversation.turns.filter(started_on_page, ~_has_batch("pk")).order_by().values_list("pk", flat=True)
    turn_ids = {message.turn_id for message in messages if message.turn_id} | set(put_back)
    attempts = Attempt.objects.filter(turn__in=turn_ids).select_related("turn__experiment")
    findings = Prefetch("findings", Finding.objects.select_related("marked_wrong_by"))
    sent = Message.objects.filter(turn=OuterRef("turn"), role=Message.Role.STAFF, created_at=OuterRef("sent_at"))
    light = attempts.defer("prompt", "sources", "correction", "turn__text").annotate(
        has_batch=_has_batch("turn"), sent_text=Subquery(sent.values("text")[:1])
    )
    return list(light.prefetch_related(findings))


def _has_batch(turn_column: str) -> Exists:
    return Exists(Message.objects.filter(turn=OuterRef(turn_column), role__in=Message.BATCHED))


def _place_unsent(
    conversation: Conversation, attempts: list[Any], messages: list[Message], following: Message | None
) -> dict[int, list[UnsentAttempt]]:
    """Unsent attempts by the message that they follow: their batch's last or, if it was put back, by time."""
    batch_ends = {message.turn_id: message for message in messages if message.role in Message.BATCHED}
    if following and following.role in Message.BATCHED:
        batch_ends.pop(following.turn_id, None)  # It ends on the next page.
    last_tries = {attempt.turn_id: attempt for attempt in attempts}
    sendable_ids = set(sendable_attempts(conversation).values_list("pk", flat=True))
    placed = defaultdict(list)
    for attempt in filter(_is_unsent, attempts):
        turn = attempt.turn
        if after := batch_ends.get(turn.pk) if attempt.has_batch else _last_before(messages, turn.started_at):
            is_last_try = attempt is last_tries[turn.pk]
            placed[after.pk].append(UnsentAttempt(attempt, is_last_try, attempt.pk in sendable_ids, attempt.sent_text))
    return placed


def _is_unsent(attempt: Attempt) -> bool:
    if attempt.status == Attempt.Status.DRAFTED:
        return attempt.sent_at is None
    is_silence = attempt.status == Attempt.Status.ACCEPTED and attempt.turn.status == Turn.Status.SILENT
    return is_silence or attempt.status == Attempt.Status.HELD


def _place_changes(conversation: Conversation, messages: list[Message], on_page: Q) -> dict[int, list[StateChange]]:
    """State changes by the message that they follow, less those that a note, a draft or an approved reply shows."""
    approvals = {message.created_at for message in messages if message.turn_id and message.user_id}
    moves = conversation.state_changes.filter(on_page).exclude(state=Conversation.State.TRIAGE)
    placed = defaultdict(list)
    for change in moves.select_related("by").order_by("at", "pk"):
        if not (change.state == Conversation.State.BOT and change.at in approvals):
            placed[_last_before(messages, change.at).pk].append(change)
    return placed


def _last_before(messages: list[Message], moment: datetime) -> Message:
    return next((message for message in reversed(messages) if message.created_at < moment), messages[0])


def _text(message: Message, attempts: list[Attempt]) -> str:
    if is_handoff_note(message):
        last = next((attempt for attempt in reversed(attempts) if attempt.turn_id == message.turn_id), None)
        if last and last.status == Attempt.Status.HELD and last.reply_type == ReplyType.REPLY and last.objections:
            return message.text.partition("\n")[0]  # The rest is what the held reply, just above, already says.
    return displayed_text(message)
