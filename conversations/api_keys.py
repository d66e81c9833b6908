"""Creates, finds and revokes API keys, which may be limited to some inboxes."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from conversations.models import ApiKeyLimit, Inbox
from plumbing.database import write_transaction
from plumbing.models import ApiKey
from plumbing.scopes import SHARED_BY_INBOXES, Scope

_SHOWN_CHARACTERS = 12


def create_api_key(*, name: str, scopes: Collection[str] = (Scope.ALL,), inboxes: Collection[Inbox] = ()) -> str:
    """Store a new key and return it; it cannot be read again. With no inboxes it reaches all, later ones included."""
    check_limit(scopes, inboxes)
    key = "rot_" + secrets.token_hex(24)
    row = ApiKey(name=name, prefix=key[:_SHOWN_CHARACTERS], digest=_digest(key), scopes=sorted({*map(str, scopes)}))
    with write_transaction():
        row.full_clean()
        row.save()
        if inboxes:
            ApiKeyLimit.objects.create(api_key=row).inboxes.set(inboxes)
    return key


def check_limit(scopes: Collection[str], inboxes: Collection[Inbox]) -> None:
    for scope in SHARED_BY_INBOXES:
        if inboxes and scope in scopes:
            message = _("“%(scope)s” concerns every inbox, so a key that has it cannot be limited to some.")
            raise ValidationError({"inboxes": message % {"scope": scope.label}})


def revoke_api_key(api_key: ApiKey, *, now: datetime) -> None:
    ApiKey.objects.filter(pk=api_key.pk, revoked_at=None).update(revoked_at=now)


def find_api_key(key: str) -> ApiKey | None:
    return ApiKey.objects.select_related("inbox_limit").filter(digest=_digest(key), revoked_at=None).first()


def inboxes_of_key(api_key: ApiKey) -> QuerySet[Inbox] | None:
    """None if it is not limited."""
    limit = getattr(api_key, "inbox_limit", None)
    return limit.inboxes.all() if limit else None


def _digest(key: str) -> str:
    # Keys are long and random, so a fast hash is enough.
    return hashlib.sha256(key.encode()).hexdigest()
