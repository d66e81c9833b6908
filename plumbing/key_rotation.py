"""Rotation of the secret key: encrypts the stored secrets again, and keeps one key for digests that must last."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from plumbing.database import write_transaction
from plumbing.fields import encrypted_fields
from plumbing.models import KeyRotation


def lasting_key() -> str:
    """For digests that are kept, and cannot be made again under a new key. It must never guard access.

    It comes from the installation's first secret key, and the first rotation stores it.
    """
    return _lasting_key(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)


def lasting_digest(purpose: str, text: str) -> str:
    return salted_hmac(purpose, text, lasting_key(), algorithm="sha256").hexdigest()


def begin_rotation(*, now: datetime) -> None:
    with write_transaction():
        _stored_secrets()  # Raises under a wrong key, from which no lasting key must be kept.
        KeyRotation.objects.create(began_at=now, lasting_key=lasting_key())


def reencrypt_secrets(*, now: datetime) -> None:
    """Put every stored secret under the key in use, all or none."""
    with write_transaction():
        if not _stored_lasting_key():  # The keys were changed by hand.
            begin_rotation(now=now)
        for row, secrets in _stored_secrets():
            row.update(**secrets)


def _stored_secrets() -> list[tuple[QuerySet[Any], dict[str, str]]]:
    """Each row that can hold one, locked so that nobody's new secret is written over."""
    return [
        (model._base_manager.filter(pk=pk), dict(zip(names, secrets, strict=True)))
        for model in apps.get_models()
        if (names := encrypted_fields(model))
        for pk, *secrets in model._base_manager.select_for_update(no_key=True).order_by("pk").values_list("pk", *names)
    ]


@lru_cache(maxsize=1)
def _lasting_key(*secret_keys: str) -> str:
    return _stored_lasting_key() or salted_hmac("roteiro.lasting", "", secret_keys[-1], algorithm="sha256").hexdigest()


def _stored_lasting_key() -> str | None:
    """A restore that forgets secrets leaves blank ones."""
    return KeyRotation.objects.exclude(lasting_key="").order_by("pk").values_list("lasting_key", flat=True).first()
