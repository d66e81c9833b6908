"""Erases a contact or a conversation, and records that it happened."""

from contextlib import suppress
from datetime import datetime

from django.contrib.auth.models import User
from django.db import connection

from conversations.engine.lock import locked
from conversations.models import Contact, Conversation
from plumbing.database import write_transaction
from plumbing.models import ApiKey
from plumbing.search.sqlite_index import purge_deleted_keys
from workbench.models.erasure import Erasure
from workbench.privacy.group_erasure import remove_speaker
from workbench.privacy.inventory import (
    StoredCounts,
    conversations_with,
    count_contact_data,
    count_conversation_data,
    rehearsals_from,
    split_own_and_shared,
    theirs_alone,
)
from workbench.privacy.labels import delete_abandoned_labels, delete_unused_labels, labels_naming
from workbench.privacy.rehearsals import remove_rehearsals
from workbench.privacy.removal import remove_conversation
from workbench.privacy.unlinked_rows import delete_history

_READERS_AWAITED_MS = 1000


def erase_contact(contact: Contact, *, now: datetime, by: User | ApiKey | None) -> Erasure:
    """One conversation at a time, and the contact last, so that an erasure which was cut short can be asked again."""
    counts = count_contact_data(contact)
    while True:
        own, shared = split_own_and_shared(contact)
        remove_rehearsals(rehearsals_from(contact, own), now=now)
        for conversation in own + shared:
            with suppress(Conversation.DoesNotExist):
                _remove_from(conversation.pk, contact, now)
        with write_transaction():
            row = Contact.objects.filter(pk=contact.pk)
            row.select_for_update().exists()
            if conversations_with(contact).exists() or contact.rehearsals.exists():
                continue  # They wrote again meanwhile.
            delete_history(Contact, [contact.pk])
            row.delete()
            delete_abandoned_labels()
            erasure = _record(Erasure.Subject.CONTACT, contact, counts, now, by)
        _purge_sqlite()
        return erasure


def erase_conversation(conversation: Conversation, *, now: datetime, by: User | ApiKey | None) -> Erasure:
    counts = count_conversation_data(conversation)
    with write_transaction():
        remove_rehearsals(conversation.rehearsals.all(), now=now)
        with suppress(Conversation.DoesNotExist), locked(conversation.pk, now=now) as held:
            labels = labels_naming(held.contact, held) if held.contact else []
            remove_conversation(held, now=now)
            delete_unused_labels(labels)
        delete_abandoned_labels()
        erasure = _record(Erasure.Subject.CONVERSATION, conversation, counts, now, by)
    _purge_sqlite()
    return erasure


def _remove_from(conversation_id: int, contact: Contact, now: datetime) -> None:
    with locked(conversation_id, now=now) as conversation:
        labels = labels_naming(contact, conversation)
        if Conversation.objects.filter(theirs_alone(contact), pk=conversation_id).exists():
            remove_conversation(conversation, now=now)
        else:
            conversation.labellings.filter(tag__name__in=labels).delete()
            remove_speaker(conversation, contact, now=now)
        delete_unused_labels(labels)


def _record(
    subject: Erasure.Subject, row: Contact | Conversation, counts: StoredCounts, now: datetime, by: User | ApiKey | None
) -> Erasure:
    return Erasure.objects.create(
        subject=subject,
        subject_id=row.pk,
        subject_created_at=row.created_at,
        inbox_id=row.inbox_id,
        by=None if isinstance(by, ApiKey) else by,
        api_key=by if isinstance(by, ApiKey) else None,
        conversations=counts.conversations + counts.shared_conversations,
        messages=counts.messages,
        rehearsals=counts.rehearsals,
        at=now,
    )


def _purge_sqlite() -> None:
    purge_deleted_keys()
    _empty_sqlite_log()


def _empty_sqlite_log() -> None:
    """SQLite's write-ahead log keeps old pages until it is emptied. Writers wait meanwhile, so it soon gives up."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_READERS_AWAITED_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
