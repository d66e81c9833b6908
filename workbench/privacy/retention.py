"""Removes what is older than an inbox's retention period, a small batch at a time."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet, Subquery

from conversations.engine.lock import locked, locked_without_saving
from conversations.groups.memory_format import rewrite_stored_memories
from conversations.models import (
    Attempt,
    Contact,
    ContactDetail,
    Conversation,
    Delivery,
    Finding,
    Inbox,
    Message,
    ScheduledMessage,
    ToolCall,
    Turn,
)
from conversations.models.prompt import unpack_prompts
from conversations.prompts.storage import delete_unused_pieces, replace_prompt
from conversations.tools import who_said
from plumbing.database import write_transaction
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Rehearsal
from workbench.privacy.group_memory import RemovedMemory, misattributed_quotes, remove_from_memory
from workbench.privacy.labels import delete_abandoned_labels
from workbench.privacy.redaction import Redactor
from workbench.privacy.rehearsals import detach_rehearsal, remove_rehearsals
from workbench.privacy.removal import (
    RemovedPart,
    redact_rows,
    remove_conversation,
    remove_part,
    turns_holding,
    turns_without_a_batch,
)
from workbench.privacy.sweep import schedule_sweep
from workbench.privacy.unlinked_rows import delete_history

_ATTEMPTS_AT_ONCE = 100
BATCH_SIZE = 200
_BATCHES_IN_A_RUN = 50
_FEWEST_REMEMBERED = 100  # More than the agent remembers today, in case it once remembered more.
_PAUSE_BETWEEN_RUNS = timedelta(seconds=1)
MIN_INTERVAL = timedelta(hours=1)


@dataclass(frozen=True)
class PromptCopies:
    """Redacts, in the prompts that stay, the copies of a removed batch. Two that are equal redact the same."""

    removed: RemovedPart
    forgotten: RemovedMemory
    misattributed_quotes: set[str]
    senders: set[str]  # The names and ids of those who have no message left.

    @cached_property
    def redactor(self) -> Redactor:
        names = self.forgotten.names
        return Redactor([*self.removed.texts, *self.misattributed_quotes, *names], self.senders | names)

    def find_clean_attempts(self, conversation_id: int, *, now: datetime) -> set[int]:
        """The ids of attempts with no copy. It needs no lock, since it skips any that may still be written to."""
        past = Attempt.objects.filter(turn__conversation=conversation_id, deadline__lt=now)
        ids = set(past.exclude(turn__status=Turn.Status.OPEN).values_list("pk", flat=True))
        return ids - {pk for pk, _cleaned in self._cleaned(ids)}

    def redact_attempts(self, ids: Collection[int], *, now: datetime) -> None:
        """Call this under the conversation's lock."""
        for pk, cleaned in self._cleaned(ids):
            if "prompt" in cleaned:
                replace_prompt(pk, cleaned.pop("prompt"), now=now)
            if cleaned:
                Attempt.objects.filter(pk=pk).update(**cleaned)

    def _cleaned(self, ids: Collection[int]) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each attempt that holds a copy, with the fields that must change."""
        in_order = sorted(ids)
        for start in range(0, len(in_order), _ATTEMPTS_AT_ONCE):
            some = Attempt.objects.filter(pk__in=in_order[start : start + _ATTEMPTS_AT_ONCE])
            rows = list(some.values("pk", "prompt", "correction", "error", "sources"))
            for row, prompt in zip(rows, unpack_prompts([row["prompt"] for row in rows]), strict=True):
                if changed := self._changes({**row, "prompt": prompt}):
                    yield row["pk"], changed

    def _changes(self, before: dict[str, Any]) -> dict[str, Any]:
        forgotten, is_removed = self.forgotten, self.removed.is_origin_of
        prompt = (
            rewrite_stored_memories(before["prompt"], forgotten.filter_memory) if forgotten.topics else before["prompt"]
        )
        after = self.redactor.redact({"prompt": prompt, "correction": before["correction"], "error": before["error"]})
        after["sources"] = [{**one, "excerpt": ""} if is_removed(one) else one for one in before["sources"]]
        return {name: value for name, value in after.items() if value != before[name]}


def apply_retention(inbox: Inbox, *, now: datetime) -> datetime:
    """Do one run's worth, and say when there will be more."""
    assert inbox.retention_days is not None
    period = timedelta(days=inbox.retention_days)
    for done, _batch in enumerate(_batches(inbox, now - period, now), start=1):
        if done == _BATCHES_IN_A_RUN:
            return now + _PAUSE_BETWEEN_RUNS
    starts = [
        inbox.conversations.aggregate(first=Min("created_at"))["first"],
        inbox.rehearsals.aggregate(first=Min("said_at"))["first"],
        inbox.contacts.filter(no_bot=False, opted_out=False).aggregate(first=Min("created_at"))["first"],
        _details_of_silent_contacts(inbox).aggregate(first=Min("saved_at"))["first"],
    ]
    return max(min(filter(None, [*starts, now])) + period, now + MIN_INTERVAL)


def _batches(inbox: Inbox, cutoff: datetime, now: datetime) -> Iterator[None]:
    """Yields after each transaction that removed something."""
    for rehearsal in inbox.rehearsals.filter(said_at__lt=cutoff):
        if rehearsal.is_private:
            remove_rehearsals(Rehearsal.objects.filter(pk=rehearsal.pk, is_private=True), now=now)
        else:
            detach_rehearsal(rehearsal, now=now)
        yield
    last_id = 0
    while found := list(_with_an_old_part(inbox, cutoff).filter(pk__gt=last_id).values_list("pk", "kind")[:BATCH_SIZE]):
        for last_id, kind in found:
            with suppress(Conversation.DoesNotExist):
                while _trim(last_id, cutoff, now, is_group=kind == Conversation.Kind.GROUP):
                    yield
    while _remove_finished_scheduled(inbox, cutoff):
        yield
    while _remove_idle_contacts(inbox, cutoff):
        yield
    while _remove_old_details(inbox, cutoff):
        yield
    with write_transaction():
        Proposal.objects.filter(inbox=inbox, created_at__lt=cutoff).delete()
        delete_abandoned_labels()


def _with_an_old_part(inbox: Inbox, cutoff: datetime) -> QuerySet[Conversation]:
    first = Message.objects.filter(conversation=OuterRef("pk")).order_by("pk").values("created_at")[:1]
    started_long_ago = inbox.conversations.filter(created_at__lt=cutoff).alias(first=Subquery(first))
    return started_long_ago.filter(Q(first__lt=cutoff) | Q(first__isnull=True)).order_by("pk")


def _trim(conversation_id: int, cutoff: datetime, now: datetime, *, is_group: bool) -> bool:
    """Remove one batch. Says whether there was anything to remove."""
    predicted = _dry_run_batch(conversation_id, cutoff, now) if is_group else None
    clean_ids = predicted.find_clean_attempts(conversation_id, now=now) if predicted else set()
    with locked(conversation_id, now=now) as conversation:
        old, is_all = _old_messages(conversation, cutoff)
        if is_all:
            remove_conversation(conversation, now=now)
        elif old:
            copies = _remove_batch(conversation, old, now)
            suspects = set(_attempts_that_may_quote(conversation, copies.removed).values_list("pk", flat=True))
            copies.redact_attempts(suspects - clean_ids if copies == predicted else suspects, now=now)
            delete_unused_pieces(conversation_id)
            schedule_sweep()
            if conversation.is_group:
                lookups = conversation.tool_calls.filter(tool=who_said.TOOL.name)
                redact_rows(copies.redactor, lookups, "arguments", "result")
                findings = Finding.objects.filter(attempt__turn__conversation=conversation)
                redact_rows(copies.redactor, findings, "details")
        return is_all or bool(old)


def _dry_run_batch(conversation_id: int, cutoff: datetime, now: datetime) -> PromptCopies | None:
    """Removes the next batch and undoes that, so that a group's many prompts can be searched outside its lock."""
    with locked_without_saving(conversation_id) as conversation, transaction.atomic():
        old, is_all = _old_messages(conversation, cutoff)
        copies = _remove_batch(conversation, old, now) if old and not is_all else None
        transaction.set_rollback(True)
        return copies


def _old_messages(conversation: Conversation, cutoff: datetime) -> tuple[list[Message], bool]:
    """The next batch, and whether nothing of the conversation need outlast it."""
    needed_since = _needed_since(conversation)
    horizon = min(cutoff, needed_since or cutoff)
    oldest = list(conversation.messages.order_by("pk")[: BATCH_SIZE + 1])
    old = [message for message in oldest[:BATCH_SIZE] if message.created_at < horizon]
    is_all = len(old) == len(oldest) and needed_since is None
    return old, is_all and not conversation.scheduled_messages.pending().exists()


def _remove_batch(conversation: Conversation, old: list[Message], now: datetime) -> PromptCopies:
    until = old[-1].created_at
    emptied = turns_without_a_batch(conversation).filter(started_at__lte=until).values_list("pk", flat=True)
    forgotten = remove_from_memory(conversation, old)
    removed = remove_part(conversation, old, turns_holding(conversation, old) | set(emptied), now=now)
    conversation.deliveries.filter(message=None, queued_at__lte=until).delete()
    conversation.state_changes.filter(at__lt=until).delete()
    senders = Contact.objects.filter(pk__in={message.sender_id for message in old})
    gone = list(senders.exclude(Exists(conversation.messages.filter(sender=OuterRef("pk")))))
    if conversation.is_group and conversation.contact in gone:
        conversation.contact = None
    names = {name for contact in gone for name in (contact.name, *contact.all_ids)}
    quoted = misattributed_quotes(conversation, forgotten.names) if forgotten.names else set()
    return PromptCopies(removed, forgotten, quoted, names)


def _needed_since(conversation: Conversation) -> datetime | None:
    """When the unfinished business began: a wait for a person, an open turn, an action or a message still to send."""
    unsent = conversation.deliveries.filter(status=Delivery.Status.QUEUED)
    busy = Q(status=Turn.Status.OPEN) | Q(pk__in=unsent.values("message__turn"))
    running = conversation.tool_calls.filter(status=ToolCall.Status.STARTED, changes_something=True)
    busy |= Q(pk__in=running.values("attempt__turn"))
    moments = [unsent.aggregate(first=Min("queued_at"))["first"]]
    if conversation.waiting_since or conversation.state == Conversation.State.TRIAGE:
        # Whoever takes it needs all that was said since the bot last got it.
        busy |= Q(episode=conversation.episode)
        began = conversation.state_changes.filter(state=Conversation.State.BOT).last()
        moments.append(began.at if began else conversation.created_at)
    turn_ids = list(conversation.turns.filter(busy).values_list("pk", flat=True))
    for needed in (Q(status=Message.Status.WAITING), Q(turn__in=turn_ids), Q(pk__in=unsent.values("message"))):
        moments.append(conversation.messages.filter(needed).aggregate(first=Min("created_at"))["first"])
    return min(filter(None, moments), default=None)


def _attempts_that_may_quote(conversation: Conversation, removed: RemovedPart) -> QuerySet[Attempt]:
    """Those whose prompt may repeat it: as history, as a recent tool result, or as a message's quote."""
    attempts = Attempt.objects.filter(turn__conversation=conversation)
    if conversation.is_group or removed.has_details:  # Its memory, and they, reach back any distance.
        return attempts
    inbox = conversation.inbox
    remembered = max(inbox.agent.history_messages, _FEWEST_REMEMBERED)
    said = conversation.messages.exclude(role=Message.Role.NOTE).filter(pk__gt=max(removed.quoting_ids, default=0))
    if forgotten_at := said.exclude(turn=None).values_list("created_at", flat=True)[remembered : remembered + 1]:
        until = forgotten_at[0]
        if removed.last_call_at:
            until = max(until, removed.last_call_at + timedelta(minutes=inbox.evidence_minutes))
        attempts = attempts.filter(turn__started_at__lte=until)
    return attempts


def _remove_finished_scheduled(inbox: Inbox, cutoff: datetime) -> bool:
    """One that is still to be sent stays, however old, and keeps its conversation's row."""
    if found := list(inbox.scheduled_messages.filter(finished_at__lt=cutoff).values_list("pk", flat=True)[:BATCH_SIZE]):
        with write_transaction():
            ScheduledMessage.objects.filter(pk__in=found).delete()
    return bool(found)


def _details_of_silent_contacts(inbox: Inbox) -> QuerySet[ContactDetail]:
    """What staff entered for a contact who has no message left. What a customer gave goes with its message."""
    entered = ContactDetail.objects.filter(contact__inbox=inbox, message=None)
    return entered.exclude(Exists(Message.objects.filter(sender=OuterRef("contact"))))


def _remove_old_details(inbox: Inbox, cutoff: datetime) -> bool:
    old = _details_of_silent_contacts(inbox).filter(saved_at__lt=cutoff)
    if found := list(old.values_list("pk", flat=True)[:BATCH_SIZE]):
        with write_transaction():
            old.filter(pk__in=found).delete()
    return bool(found)


def _remove_idle_contacts(inbox: Inbox, cutoff: datetime) -> bool:
    idle = inbox.contacts.filter(created_at__lt=cutoff, no_bot=False, opted_out=False).exclude(
        Exists(Message.objects.filter(sender=OuterRef("pk")))
        | Exists(Conversation.objects.filter(contact=OuterRef("pk")))
        | Exists(Rehearsal.objects.filter(source_contact=OuterRef("pk")))
    )
    if not (found := list(idle.values_list("pk", flat=True)[:BATCH_SIZE])):
        return False
    with write_transaction():
        list(Contact.objects.select_for_update().filter(pk__in=found).order_by("pk").values("pk"))
        still_idle = list(idle.filter(pk__in=found).values_list("pk", flat=True))
        delete_history(Contact, still_idle)
        Contact.objects.filter(pk__in=still_idle).delete()
    return True
