"""Keeps one contact for a person whom a channel knows by several ids.

An id is bare digits for a phone number, and anything else as it came.
"""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import IntegrityError
from django.db.models import QuerySet

from conversations.engine.contact_merge import ContactBusy, merge_contacts
from conversations.models import Contact, ContactAlias, Conversation, Inbox
from plumbing.database import write_transaction
from plumbing.phone_numbers import comparable_id, spellings
from plumbing.prepared import first, insert, prepared

_PAUSES_SECONDS = (0, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1)
_CLOCK_STEP = timedelta(seconds=1)  # Of a channel's clock. Within one, the last to arrive is the latest.


def resolve_contact_id(inbox: Inbox, ids: Sequence[str], *, now: datetime, sent_at: datetime | None = None) -> str:
    """The id under which the person's contact and direct conversation are stored.

    It makes the contact if there is none, and merges them if there are several.
    `ids` are all one person's, and empty ones are skipped. `sent_at` keeps a late message's ids from becoming the
    latest. Call it outside any conversation's lock.
    """
    received = _by_key(ids)
    known = _aliases_beside(inbox.pk, next(iter(received)))
    if {alias.external_id for alias in known[: len(received)]} == set(received.values()):
        return known[0].contact.external_id
    used_at = min(sent_at or now, now)
    # Someone else may make, merge or erase this contact at this very moment.
    for pause in _PAUSES_SECONDS:
        with suppress(IntegrityError, ContactBusy, Contact.DoesNotExist, Conversation.DoesNotExist):
            return _record_ids(inbox, received, used_at, now)
        time.sleep(random.uniform(0, pause))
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


def is_new_person(inbox: Inbox, ids: Sequence[str]) -> bool:
    return not _find_contact_pks(inbox, list(_by_key(ids).values()))


def choose_stored_id(ids: Sequence[str]) -> str:
    """For a new person. A phone number is preferred."""
    return min(_by_key(ids).values(), key=lambda one: (not one.isdigit(), one))


def insert_contact(inbox: Inbox, ids: Sequence[str], *, name: str = "", used_at: datetime, now: datetime) -> Contact:
    """Store a new person, inside a transaction. Raises `IntegrityError` if one of the ids is somebody's already."""
    received = dict(sorted(_by_key(ids).items()))  # In one order, so that two callers cannot deadlock.
    known_ids = _known_ids(list(received.values()))
    contact = Contact(inbox=inbox, external_id=choose_stored_id(ids), name=name, known_ids=known_ids, created_at=now)
    insert(contact)
    for key, external_id in received.items():
        insert(ContactAlias(contact=contact, inbox=inbox, key=key, external_id=external_id, used_since=used_at))
    return contact


def _by_key(ids: Sequence[str]) -> dict[str, str]:
    if not (received := {comparable_id(one): one for one in reversed(ids) if one}):
        raise ValueError("A contact needs at least one id.")
    return received


def _record_ids(inbox: Inbox, received: dict[str, str], used_at: datetime, now: datetime) -> str:
    with write_transaction():
        if not (contacts := _find_contacts(inbox, list(received.values()))):
            return insert_contact(inbox, list(received.values()), used_at=used_at, now=now).external_id
        if len(contacts) > 1:
            contact = merge_contacts(contacts, now=now)
        else:
            contact = Contact.objects.select_for_update(no_key=True).get(pk=contacts[0].pk)
        aliases = {alias.key: alias for alias in contact.aliases.all()}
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
        contact.known_ids = _known_ids(list(contact.aliases.values_list("external_id", flat=True)))
        contact.save(update_fields=["known_ids"])
        return contact.external_id


def _known_ids(ids: list[str]) -> str:
    return "\n".join(dict.fromkeys([*ids, *(spelling for one in ids for spelling in spellings(one))]))


def _find_contacts(inbox: Inbox, ids: list[str]) -> list[Contact]:
    pks = _find_contact_pks(inbox, ids)
    return list(Contact.objects.filter(pk__in=pks).order_by("pk")) if pks else []


def _find_contact_pks(inbox: Inbox, ids: list[str]) -> list[int]:
    """A contact that was stored by other means has no aliases yet, and may be under any spelling."""
    written = list(dict.fromkeys([*ids, *(spelling for one in ids for spelling in spellings(one))]))
    written += written[:1] * (-len(written) % 3)  # The query takes three: a number's two spellings and a second id.
    return [pk for start in range(0, len(written), 3) for (pk,) in _owners(inbox.pk, *written[start : start + 3])]


@prepared
def _owners(inbox_id: int, one: str, two: str, three: str) -> QuerySet[ContactAlias, tuple[int]]:
    """A look-up for each id. Given a list while the tables are small, PostgreSQL keeps a plan that reads them whole."""
    aliases = ContactAlias.objects.filter(inbox=inbox_id).order_by().values_list("contact")
    contacts = Contact.objects.filter(inbox=inbox_id).order_by().values_list("pk")
    by_alias = [aliases.filter(key=key) for key in (one, two, three)]
    return by_alias[0].union(*by_alias[1:], *(contacts.filter(external_id=key) for key in (one, two, three)), all=True)


@prepared
def _aliases_beside(inbox_id: int, key: str) -> QuerySet[ContactAlias]:
    """All the aliases of whoever has this one."""
    owner = ContactAlias.objects.filter(inbox=inbox_id, key=key).values("contact")
    return ContactAlias.objects.filter(contact__in=owner).select_related("contact")
