"""Takes one person out of a conversation that goes on for the others. Call under the conversation's lock."""

from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import Q, QuerySet

from conversations.contact_details.kinds import KINDS
from conversations.engine.ownership import escalate
from conversations.models import Attempt, Contact, Conversation, Delivery, Finding, Label, Message, TriageReason, Turn
from conversations.prompts.storage import delete_unused_pieces
from scenarios.tools.definitions import PART_TOOLS
from workbench.privacy.group_memory import misattributed_quotes, names_of
from workbench.privacy.labels import delete_unused_labels
from workbench.privacy.redaction import Redactor, identifiers_in
from workbench.privacy.removal import RemovedPart, redact_rows, remove_part, texts_of, turns_holding
from workbench.privacy.sweep import schedule_sweep
from workbench.privacy.unlinked_rows import blank_alarms, delete_history

_MASK = "•"
_ABOUT_PEOPLE = (Message.Role.NOTE, Message.Role.EVENT)


def remove_speaker(conversation: Conversation, contact: Contact, *, now: datetime) -> None:
    theirs = list(conversation.messages.filter(sender=contact))
    words = set(texts_of(theirs)) - {message.quoted_text for message in theirs}  # A quote is someone else's.
    speakers = conversation.speakers.filter(contact=contact)
    called = {name for speaker in speakers for name in names_of(speaker)}
    # Not a date or a short text, which another member may share.
    identifying = [one for one in contact.details.all() if KINDS[one.kind].is_identifying(one.value)]
    details = {text for detail in identifying for text in (detail.value, detail.shown_value)}
    names = [contact.name, *contact.all_ids, *called, *details, *identifiers_in(words)]
    words |= misattributed_quotes(conversation, called)
    personal = Redactor(words | called, names)  # A very short name counts only as a whole value.
    since = min([contact.created_at, *(message.created_at for message in theirs)])
    later = conversation.messages.filter(created_at__gte=since)

    going = {message.pk: message for message in theirs}
    going |= {m.pk: m for m in later.filter(role__in=_ABOUT_PEOPLE) if personal.matches([m.text, m.data])}
    turn_ids = turns_holding(conversation, going.values()) | _turn_to_start_again(conversation)
    going |= {m.pk: m for m in conversation.messages.filter(turn__in=turn_ids).exclude(role__in=Message.BATCHED)}
    needs_a_person = _requeue_others_messages(conversation, turn_ids, going.keys())
    removed = remove_part(conversation, going.values(), turn_ids, now=now)
    speakers.delete()

    # The channel did not say whose words these are.
    unattributed = later.filter(reply_to=None).exclude(quoted_text="")
    everything = Redactor([*called, *words, *removed.texts, *unattributed.values_list("quoted_text", flat=True)], names)
    unattributed.update(quoted_text="")
    attempts = Attempt.objects.filter(turn__conversation=conversation, created_at__gte=since)
    _clean_attempts(conversation, attempts, removed, personal, everything, now)
    delete_unused_pieces(conversation.pk)
    schedule_sweep()
    redact_rows(personal, later.exclude(role=Message.Role.CUSTOMER), "text", "part_data", "attachments")
    choosing = later.exclude(chosen_option="")  # The option is the bot's wording, and the turn's text repeats it.
    redact_rows(personal, conversation.turns.filter(pk__in=choosing.values("turn")), "text")
    redact_rows(personal, choosing, "chosen_option")
    redact_rows(
        personal, later.filter(reply_to__isnull=False).exclude(reply_to__role=Message.Role.CUSTOMER), "quoted_text"
    )
    redact_rows(personal, conversation.deliveries.filter(queued_at__gte=since), "text", "part_data", "error")
    redact_rows(personal, conversation.tool_calls.filter(started_at__gte=since), "arguments", "result", "error")
    redact_rows(personal, Finding.objects.filter(attempt__in=attempts), "details")
    _remove_labels(conversation, removed.label_names, personal)
    if conversation.contact_id == contact.pk:
        conversation.contact = None
        delete_history(Conversation, [conversation.pk])
    if needs_a_person:
        escalate(conversation.pk, TriageReason.TOOL_INTERRUPTED, now=now)


def _turn_to_start_again(conversation: Conversation) -> set[int]:
    """The open turn, whose agent has their words. One that has acted is left to finish, or it might act twice."""
    return {turn.pk for turn in conversation.turns.filter(status=Turn.Status.OPEN) if not turn.changes().exists()}


def _requeue_others_messages(conversation: Conversation, turn_ids: set[int], going: Collection[int]) -> bool:
    """Requeue messages that lose an unsent answer. True if a tool has acted, so that a person must answer."""
    unsent = Q(messages__role=Message.Role.AGENT, messages__status=Message.Status.QUEUED)
    needs_a_person = False
    for turn in conversation.turns.filter(Q(status=Turn.Status.OPEN) | unsent, pk__in=turn_ids).distinct():
        others = turn.messages.filter(role__in=Message.BATCHED).exclude(
            Q(pk__in=going) | Q(status__in=Message.WITHDRAWN)
        )
        if turn.changes().filter(echoes_input=False).exists():
            needs_a_person |= others.exists()
        else:
            others.update(status=Message.Status.WAITING, turn=None)
    return needs_a_person


def _clean_attempts(
    conversation: Conversation,
    attempts: QuerySet[Attempt],
    removed: RemovedPart,
    personal: Redactor,
    everything: Redactor,
    now: datetime,
) -> None:
    """Redact the attempts. A prompt is deleted whole, since it may have a name that they no longer use."""
    blank_alarms(conversation, attempts, conversation.deliveries.filter(message__turn__attempts__in=attempts), now)
    for pk in list(attempts.values_list("pk", flat=True)):
        attempt = Attempt.objects.get(pk=pk)
        borrowed = [(source["start"], source["end"]) for source in attempt.sources if removed.is_origin_of(source)]
        spans = personal.spans(attempt.reply_text) + borrowed
        if not (spans or everything.matches([attempt.prompt, attempt.correction, attempt.error, attempt.sources])):
            continue
        if borrowed:
            values = Redactor([], [attempt.reply_text[start:end] for start, end in borrowed])
            redact_rows(
                values,
                Message.objects.filter(turn=attempt.turn_id, role=Message.Role.AGENT),
                "text",
                "part_data",
                "attachments",
            )
            redact_rows(values, Delivery.objects.filter(message__turn=attempt.turn_id), "text", "part_data")
            redact_rows(values, attempt.tool_calls.filter(tool__in=PART_TOOLS), "arguments", "result")
        Attempt.objects.filter(pk=pk).update(
            prompt=None,
            error="",
            correction=everything.redact(attempt.correction),
            part_data=None if spans else attempt.part_data,
            reply_text=_mask_spans(attempt.reply_text, spans),
            sources=[
                {**source, "excerpt": personal.redact(source["excerpt"])}
                for source in attempt.sources
                if not removed.is_origin_of(source)
            ],
        )


def _mask_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Mask the spans. The length stays, since findings and sources point into the text."""
    for start, end in spans:
        text = text[:start] + _MASK * (end - start) + text[end:]
    return text


def _remove_labels(conversation: Conversation, by_their_turns: set[str], personal: Redactor) -> None:
    on_it = conversation.labellings.values_list("tag__name", flat=True)
    naming_them = {name for name in on_it if personal.matches(name)}
    names = by_their_turns | naming_them
    conversation.labellings.filter(tag__slug__in=[Label.slugify(name) for name in names]).delete()
    delete_unused_labels(naming_them)
