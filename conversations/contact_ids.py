"""Keeps one contact for a person whom a channel knows by several ids.

An id is bare digits for a phone number, and anything else as it came.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError
from django.db.models import Q, QuerySet

from conversations.engine.contact_merge import merge_contacts
from conversations.models import Contact, ContactAlias, Conversation, Inbox
from plumbing.database import write_transaction
from plumbing.phone_numbers import comparable_id, spellings
from plumbing.prepared import first, insert, prepared

_CLOCK_STEP = timedelta(seconds=1)  # Of a channel's clock. Within one, the last to arrive is the latest.


def resolve_contact_id(inbox: Inbox, ids: Sequence[str], *, now: datetime, sent_at: datetime | None = None) -> str:
    """The id under which the person's contact and direct conversation are stored.

    It makes the contact if there is none, and merges them if there are several.
    `ids` are all one person's, and empty ones are skipped. `sent_at` keeps a late message's ids from becoming the
    latest. Call it outside any conversation's lock.
    """
    received = {comparable_id(one): one for one in reversed(ids) if one}
    if not received:
        raise ValueError("A contact needs at least one id.")
    known = _aliases_beside(inbox.pk, next(iter(received)))
    if {alias.external_id for alias in known[: len(received)]} == set(received.values()):
        return known[0].contact.external_id
    used_at = min(sent_at or now, now)
    # Someone else may make, merge or erase this contact at this very moment.
    for _race in range(3):
        with suppress(IntegrityError, Contact.DoesNotExist, Conversation.DoesNotExist):
            return _record_ids(inbox, received, used_at, now)
    return _record_ids(inbox, received, used_at, now)


def find_contact_id(inbox: Inbox, external_id: str) -> str | None:
    """The id under which its owner is stored, if they are."""
    if stored_id := find_alias_owner_id(inbox, external_id):
        return stored_id
    contact = first(_find_contacts(inbox, [external_id]))
    return contact.external_id if contact else None


def find_alias_owner_id(inbox: Inbox, external_id: str) -> str | None:
    """`find_contact_id` in one prepared query, for ids that `resolve_contact_id` has seen."""
    alias = first(_aliases_beside(inbox.pk, comparable_id(external_id)))
    return alias.contact.external_id if alias else None


def contact_ids_of(inbox: Inbox, external_id: str) -> list[str]:
    """The person's ids as received, the latest first. An id with no aliases, such as a group's, gives itself."""
    return [alias.external_id for alias in _aliases_beside(inbox.pk, comparable_id(external_id))] or [external_id]


def _record_ids(inbox: Inbox, received: dict[str, str], used_at: datetime, now: datetime) -> str:
    with write_transaction():
        contacts = _find_contacts(inbox, list(received.values()))
        if len(contacts) > 1:
            contact = merge_contacts(contacts, now=now)
        elif contacts:
            contact = Contact.objects.select_for_update(no_key=True).get(pk=contacts[0].pk)
        else:
            stored_id = min(received.values(), key=lambda one: (not one.isdigit(), one))
            ids = _known_ids(sorted(received.values(), key=comparable_id))
            contact = insert(Contact(inbox=inbox, external_id=stored_id, known_ids=ids, created_at=now))
        aliases = {alias.key: alias for alias in contact.aliases.all()} if contacts else {}
        latest = max((alias.used_since for alias in aliases.values()), default=None)
        if latest and latest - _CLOCK_STEP < used_at <= latest:
            used_at = latest + timedelta.resolution
        # A contact that was stored by other means has no alias for its own id yet.
        used = {comparable_id(one.external_id): (one.external_id, one.created_at) for one in contacts}
        used = {key: (one, min(at, used_at - _CLOCK_STEP)) for key, (one, at) in used.items() if key not in aliases}
        used |= {key: (one, used_at) for key, one in received.items()}
        for key, (external_id, at) in sorted(used.items()):  # In one order, so that two callers cannot deadlock.
            if (alias := aliases.get(key)) is None:
                insert(ContactAlias(contact=contact, inbox=inbox, key=key, external_id=external_id, used_since=at))
            elif alias.used_since <= at:
                contact.aliases.filter(pk=alias.pk).update(external_id=external_id, used_since=at)
        if contacts:
            contact.known_ids = _known_ids(list(contact.aliases.values_list("external_id", flat=True)))
            contact.save(update_fields=["known_ids"])
        return contact.external_id


def _known_ids(ids: list[str]) -> str:
    return "\n".join(dict.fromkeys([*ids, *(spelling for one in ids for spelling in spellings(one))]))


def _find_contacts(inbox: Inbox, ids: list[str]) -> list[Contact]:
    """A contact that was stored by other means has no aliases yet."""
    aliased = ContactAlias.objects.filter(inbox=inbox, key__in=map(comparable_id, ids)).values_list("contact")
    written = [*ids, *(spelling for one in ids for spelling in spellings(one))]
    stored = inbox.contacts.filter(external_id__in=written).values_list("pk")
    return list(Contact.objects.filter(Q(pk__in=aliased.order_by().union(stored))).order_by("pk"))


@prepared
def _aliases_beside(inbox_id: int, key: str) -> QuerySet[ContactAlias]:
    """All the aliases of whoever has this one."""
    owner = ContactAlias.objects.filter(inbox=inbox_id, key=key).values("contact")
    return ContactAlias.objects.filter(contact__in=owner).select_related("contact")
