"""Takes a conversation, or a part of one, out of the database. Call these under the conversation's lock."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, Model, OuterRef, QuerySet

from conversations.attachments.kinds import without_files
from conversations.channels.parts import join_wording
from conversations.groups.memory_format import truncate_quote
from conversations.models import Attempt, ContactDetail, Conversation, Delivery, Message, ToolCall, Turn
from scenarios.tools.definitions import SAVE_DETAILS
from workbench.models.proposal import Proposal
from workbench.privacy.redaction import Redactor, strings_in
from workbench.privacy.replays import remove_replays
from workbench.privacy.unlinked_rows import blank_alarms, delete_history


@dataclass(frozen=True)
class RemovedPart:
    """What later rows of the conversation may still quote."""

    texts: list[str]
    message_ids: set[int]
    call_ids: set[int]
    last_call_at: datetime | None
    label_names: set[str]
    quoting_ids: list[int]  # The messages that stay, and have lost their quote.
    has_details: bool  # Every later prompt may repeat those, however long after.

    def is_origin_of(self, source: dict[str, Any]) -> bool:
        ids = self.call_ids if source["origin"] == "tool" else self.message_ids
        return source["origin_id"].isdecimal() and int(source["origin_id"]) in ids


def remove_conversation(conversation: Conversation, *, now: datetime) -> None:
    # The engine's lock still lets others add a row that points here, such as a label. This one does not.
    Conversation.with_trials.select_for_update().filter(pk=conversation.pk).exists()
    remove_replays(conversation, now=now)
    blank_alarms(conversation, Attempt.objects.filter(turn__conversation=conversation), conversation.deliveries, now)
    delete_history(Conversation, [conversation.pk])
    Proposal.objects.filter(turns__conversation=conversation).delete()
    conversation.delete()


def turns_holding(conversation: Conversation, messages: Collection[Message]) -> set[int]:
    """Those whose batch has one of the messages, and those that had one before it was put back for a later turn."""
    batched = [message for message in messages if message.role in Message.BATCHED]
    found = {message.turn_id for message in batched if message.turn_id}
    if batched:
        later = turns_without_a_batch(conversation).filter(started_at__gte=min(m.created_at for m in batched))
        for pk, text, started_at in later.values_list("pk", "text", "started_at"):
            unanswered = (m for m in batched if m.created_at <= started_at and (m.turn_id is None or m.turn_id > pk))
            # A transcript may have come after the turn began.
            if any(said and f"\n{said}\n" in f"\n{text}\n" for m in unanswered for said in (m.text, m.typed_text)):
                found.add(pk)
    return found


def turns_without_a_batch(conversation: Conversation) -> QuerySet[Turn]:
    return conversation.turns.exclude(Exists(Message.objects.filter(turn=OuterRef("pk"), role__in=Message.BATCHED)))


def remove_part(
    conversation: Conversation, messages: Collection[Message], turn_ids: Collection[int], *, now: datetime
) -> RemovedPart:
    message_ids = {message.pk for message in messages}
    attempts = Attempt.objects.filter(turn__in=turn_ids)
    calls = list(ToolCall.objects.filter(attempt__turn__in=turn_ids))
    quoting = conversation.messages.filter(reply_to__in=message_ids).exclude(pk__in=message_ids)
    details = list(ContactDetail.objects.filter(message__in=message_ids).values_list("value", flat=True))
    removed = RemovedPart(
        texts=[
            *texts_of(messages),
            *details,
            *attempts.values_list("reply_text", flat=True),
            *quoting.values_list("quoted_text", flat=True),
            *(text for call in calls for text in _data_of(call)),
        ],
        message_ids=message_ids,
        call_ids={call.pk for call in calls},
        last_call_at=max((call.started_at for call in calls), default=None),
        label_names=_labels_added(calls),
        quoting_ids=list(quoting.values_list("pk", flat=True)),
        has_details=bool(details) or any(call.tool == SAVE_DETAILS for call in calls),
    )
    blank_alarms(conversation, attempts, Delivery.objects.filter(message__in=message_ids), now)
    remove_replays(conversation, now=now)
    quoting.update(reply_to=None, quoted_text="")
    Message.objects.filter(pk__in=message_ids).delete()
    Proposal.objects.filter(turns__in=turn_ids).delete()
    Turn.objects.filter(pk__in=turn_ids).delete()
    return removed


def redact_rows(redactor: Redactor, rows: QuerySet, *fields: str) -> None:
    model: type[Model] = rows.model
    for pk, *values in list(rows.values_list("pk", *fields)):
        pairs = zip(fields, values, strict=True)
        if changed := {field: redactor.redact(value) for field, value in pairs if redactor.matches(value)}:
            model._default_manager.filter(pk=pk).update(**changed)


def texts_of(messages: Iterable[Message]) -> Iterator[str]:
    for message in messages:
        if message.role != Message.Role.SYSTEM:  # A notice is the same for everyone.
            yield from (message.text, message.typed_text, message.quoted_text, *_copies(message.data))
            yield from join_wording(message.chosen_option, message.parts).splitlines()
            yield truncate_quote(message.text)  # As a group's memory shortens it.
            yield from strings_in(without_files(message.attachments))


def _data_of(call: ToolCall) -> Iterator[str]:
    yield from _copies(call.arguments)
    if not (call.article_ids or call.table_ids):  # The business's own knowledge is about nobody.
        yield from _copies(call.result)


def _copies(value: Any) -> Iterator[str]:
    """A prompt holds data either as it is, or written out as JSON."""
    if value:
        yield from (json.dumps(value, ensure_ascii=False), *strings_in(value))


def _labels_added(calls: Iterable[ToolCall]) -> set[str]:
    return {call.result["label"] for call in calls if call.tool == "add_label" and call.result}
