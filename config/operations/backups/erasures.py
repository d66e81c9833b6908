"""Carries erasures, revoked API keys and used recovery codes over a restore, from the database that it replaces."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection
from django.db.models import QuerySet

from config.operations.backups.schema import our_tables
from conversations.models import Contact, Conversation, Inbox
from plumbing.models import ApiKey, StoredFile
from workbench.models.account import SecondFactor
from workbench.models.erasure import Erasure
from workbench.privacy.erasure import erase_contact, erase_conversation

Values = dict[str, Any]

_SUBJECTS: dict[str, tuple[Any, Any]] = {
    Erasure.Subject.CONTACT: (Contact, erase_contact),
    Erasure.Subject.CONVERSATION: (Conversation, erase_conversation),
}
# An erasure's links are carried by name, since a number may be another row's in the backup.
_LINKS: dict[str, tuple[Any, str]] = {"inbox": (Inbox, "slug"), "by": (User, "username"), "api_key": (ApiKey, "digest")}


@dataclass(frozen=True)
class ErasedAgain:
    count: int
    unsure: list[Contact | Conversation]  # Each has the number of one that 0.1.0 erased, and may be someone else.


def read_revoked_keys() -> list[Values]:
    return _read(ApiKey.objects.exclude(revoked_at=None))


def read_recovery_codes() -> list[Values]:
    """Not the seeds, which may be encrypted with a key that is lost."""
    if SecondFactor._meta.db_table not in our_tables():
        return []
    return [dict(row) for row in SecondFactor.objects.values("user__username", "user__date_joined", "recovery_digests")]


def read_erasures() -> list[Values]:
    return _read(Erasure.objects.all(), *(f"{name}__{key}" for name, (_model, key) in _LINKS.items()))


def read_stored_files() -> list[Values]:
    return _read(StoredFile.objects.all())


def revoke_again(keys: list[Values]) -> list[str]:
    """Returns the names of those that worked in the backup. One that it lacks is added, since a later one may not."""
    names = []
    for key in keys:
        stored = ApiKey.objects.filter(digest=key["digest"])
        if stored.filter(revoked_at=None).update(revoked_at=key["revoked_at"]):
            names.append(key["name"])
        elif not stored.exists():
            ApiKey.objects.create(**key | {"id": None})
            stored.update(created_at=key["created_at"])
    return names


def cancel_used_codes(unused: list[Values]) -> list[str]:
    """Keep only the recovery codes that both databases hold. Returns the usernames of those who lost some."""
    names = []
    for person in unused:
        name = person["user__username"]
        factors = SecondFactor.objects.filter(user__username=name, user__date_joined=person["user__date_joined"])
        restored = factors.values_list("recovery_digests", flat=True).first() or []
        if (kept := [digest for digest in restored if digest in person["recovery_digests"]]) != restored:
            factors.update(recovery_digests=kept)
            names.append(name)
    return names


def erase_again(erasures: list[Values], *, now: datetime) -> ErasedAgain:
    """Numbers are given anew after a restore, and in every installation, so the time of creation must match too."""
    recorded = set(Erasure.objects.values_list("subject", "subject_id", "at"))
    missing = [one for one in erasures if (one["subject"], one["subject_id"], one["at"]) not in recorded]
    count, unsure = 0, []
    for erasure in missing:
        model, erase = _SUBJECTS[erasure["subject"]]
        rows = model.objects.filter(pk=erasure["subject_id"])
        if not (created_at := erasure.get("subject_created_at")):
            unsure += rows.filter(created_at__lte=erasure["at"])
        elif row := rows.filter(created_at=created_at).first():
            erase(row, now=now, by=None).delete()  # The first record is kept instead.
            count += 1
    _store_records(missing)
    return ErasedAgain(count, unsure)


def _store_records(erasures: list[Values]) -> None:
    """Under their own numbers where those are free, since staff file each with the customer's request."""
    taken = set(Erasure.objects.values_list("pk", flat=True))
    highest = max([0, *taken, *(erasure["id"] for erasure in erasures)])
    for erasure in map(dict, erasures):
        for name, (model, key) in _LINKS.items():
            linked = model.objects.filter(**{key: erasure.pop(f"{name}__{key}")})
            erasure[f"{name}_id"] = linked.values_list("pk", flat=True).first()
        if erasure["id"] in taken:
            erasure["id"] = highest = highest + 1
        Erasure.objects.create(**erasure)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Erasure]):
            cursor.execute(statement)


def _read(rows: QuerySet[Any], *related: str) -> list[Values]:
    """Only the columns that the table has, since the database may be of another release."""
    if (table := rows.model._meta.db_table) not in our_tables():
        return []
    with connection.cursor() as cursor:
        present = {column.name for column in connection.introspection.get_table_description(cursor, table)}
    names = [field.attname for field in rows.model._meta.fields if field.column in present]
    return list(rows.order_by("pk").values(*names, *related))
