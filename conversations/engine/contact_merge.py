"""Makes one contact, with one direct conversation, of several that turn out to be the same person."""

from datetime import datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import Model, Q, QuerySet

from conversations.engine.attachment_jobs import KEEP_FILES_JOB, TRANSCRIBE_JOB
from conversations.engine.lock import locked
from conversations.engine.outbox import wake_outbox
from conversations.engine.ownership import close_turn, escalate, unbatch
from conversations.models import Contact, ContactDetail, Conversation, Message, Speaker, TriageReason, Turn
from plumbing.jobs.queue import schedule

State = Conversation.State

_LOCK_NOT_AVAILABLE = "55P03"
_STATES_BY_PRECEDENCE = [State.HUMAN, State.TRIAGE, State.BOT, State.RESOLVED]


class ContactBusy(Exception):
    """Another transaction is using the contact. End this one, and try again."""


def merge_contacts(contacts: list[Contact], *, now: datetime) -> Contact:
    """Returns the one that stays. Call in a transaction that holds no conversation's lock.

    Raises `Contact.DoesNotExist` if one has just been merged or erased, and `ContactBusy`.
    """
    ids = [contact.pk for contact in contacts]
    named = Q(kind=Conversation.Kind.DIRECT, external_id__in=[contact.external_id for contact in contacts])
    joined = Q(pk__in=Speaker.objects.filter(contact__in=ids).values("conversation"))
    theirs = Conversation.objects.filter(named | joined, inbox=contacts[0].inbox_id).order_by("pk")
    # Conversations first, as everywhere. Locking the contacts then keeps new rows from pointing at them.
    list(theirs.select_for_update().values("pk"))
    contacts = _lock_without_waiting(Contact.objects.filter(pk__in=ids))
    if len(contacts) < len(ids):
        raise Contact.DoesNotExist
    conversations = _lock_without_waiting(theirs)
    direct = {one.external_id: one for one in conversations if not one.is_group}
    kept, *others = sorted(contacts, key=lambda contact: _precedence(contact, direct.get(contact.external_id)))
    for other in others:
        for group in conversations:
            if group.is_group:
                _merge_speakers(group.pk, other, kept, now)
        if conversation := direct.get(other.external_id):
            _merge_conversation(conversation.pk, direct[kept.external_id].pk, now)
        kept.name, kept.no_bot = kept.name or other.name, kept.no_bot or other.no_bot
        kept.opted_out = kept.opted_out or other.opted_out
        entered = other.details.exclude(source=ContactDetail.Source.CUSTOMER).exclude(value="")
        kept.details.filter(
            Q(source=ContactDetail.Source.CUSTOMER) | Q(value=""), key__in=entered.values("key")
        ).delete()
        _replace(other, kept)
    kept.save()
    if conversation := direct.get(kept.external_id):
        with locked(conversation.pk, now=now) as held:
            held.contact = kept
    return kept


def _lock_without_waiting(rows: QuerySet[Any]) -> list[Any]:
    """Whoever holds one may be waiting for a conversation that we hold."""
    try:
        return list(rows.select_for_update(nowait=True))
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            raise ContactBusy from None
        raise


def _precedence(contact: Contact, conversation: Conversation | None) -> tuple[Any, ...]:
    """The conversation that stays keeps its state, so it is the one that a person has, or where the bot is at work."""
    state = _STATES_BY_PRECEDENCE.index(State(conversation.state)) if conversation else len(_STATES_BY_PRECEDENCE)
    is_at_work = conversation is not None and conversation.turns.filter(status=Turn.Status.OPEN).exists()
    return state, not is_at_work, not contact.external_id.isdigit(), contact.pk


def _merge_speakers(conversation_id: int, old: Contact, kept: Contact, now: datetime) -> None:
    with locked(conversation_id, now=now) as group:
        if waiting := group.triage_contact_ids:
            group.triage_contact_ids = sorted({kept.pk if one == old.pk else one for one in waiting})
        speakers = {speaker.contact_id: speaker for speaker in group.speakers.filter(contact__in=[old, kept])}
        if len(speakers) == 2:
            going, staying = speakers[old.pk], speakers[kept.pk]
            staying.former_labels = [going.label, *staying.former_labels, *going.former_labels]
            staying.spoke_at = max(staying.spoke_at, going.spoke_at)
            staying.save()
            _replace(going, staying)


def _merge_conversation(old_id: int, kept_id: int, now: datetime) -> None:
    with locked(old_id, now=now) as old:
        turn = close_turn(old, Turn.Status.STALE, now=now)
        has_acted = turn is not None and turn.changes().filter(echoes_input=False).exists()
        if turn and not has_acted:
            unbatch(turn)
        for job, due in ((TRANSCRIBE_JOB, "transcript_due_at"), (KEEP_FILES_JOB, "files_due_at")):
            # A run that is under way will look for the old conversation, and end without storing anything.
            for message_id in old.messages.exclude(**{due: None}).values_list("pk", flat=True):
                schedule(job, message_id, at=now, owner_id=old.inbox_id)
        old.turns.update(episode=0)  # Before any of the other's, so that none is answered again.
    with locked(kept_id, now=now) as kept:
        _replace(old, kept)
        kept.created_at = min(kept.created_at, old.created_at)
        kept.last_message_at = max(kept.last_message_at, old.last_message_at)
        if has_acted:
            escalate(kept.pk, TriageReason.TOOL_INTERRUPTED, now=now)
        if kept.is_with_staff:
            unanswered = now if kept.messages.filter(status=Message.Status.WAITING).exists() else None
            kept.waiting_since = min(filter(None, [kept.waiting_since, old.waiting_since, unanswered]), default=None)
        wake_outbox(kept, at=now)


def _replace(old: Model, kept: Model) -> None:
    """Point every row at `kept` and delete `old`. A row of which `kept` has the like is left to that deletion."""
    for relation in old._meta.get_fields(include_hidden=True):
        if not (relation.auto_created and (relation.one_to_many or relation.one_to_one) and not relation.concrete):
            continue
        link: Any = relation
        rows, change = link.related_model._base_manager.filter(**{link.field.name: old}), {link.field.name: kept}
        if not _try_update(rows, change):
            for pk in list(rows.values_list("pk", flat=True)):
                _try_update(rows.filter(pk=pk), change)
    history = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(old), object_id=str(old.pk))
    history.update(object_id=str(kept.pk))
    old.delete()


def _try_update(rows: Any, change: dict[str, Model]) -> bool:
    try:
        with transaction.atomic():
            rows.update(**change)
    except IntegrityError:
        return False
    return True
