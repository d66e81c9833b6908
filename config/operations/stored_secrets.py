"""Finds the stored secrets that the secret key cannot decrypt. Loading rows as models would stop at the first."""

from collections.abc import Iterable

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, TextField
from django.db.models.functions import Cast

from plumbing.encryption import decrypt
from plumbing.fields import encrypted_fields


def can_decrypt(stored: str) -> bool:
    try:
        decrypt(stored)
    except ImproperlyConfigured:
        return False
    return True


def describe_secret(model: type[Model], slug: object, column: str) -> str:
    return " ".join(str(word) for word in (model._meta.verbose_name, slug, f"({column})") if word)


def unreadable_secrets(models: Iterable[type[Model]]) -> list[str]:
    return [
        describe_secret(model, slug, column)
        for model in models
        for column in encrypted_fields(model)
        for slug, stored in model._base_manager.values_list(
            "slug" if hasattr(model, "slug") else "pk", Cast(column, TextField())
        )
        if stored and not can_decrypt(stored)
    ]
