"""Whether the secret key fits what is stored. Loading a row through its model would stop at the first that does not."""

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


def name_secret(model: type[Model], slug: object, column: str) -> str:
    return " ".join(str(word) for word in (model._meta.verbose_name, slug, f"({column})") if word)


def unreadable_secrets(models: Iterable[type[Model]]) -> list[str]:
    return [
        name_secret(model, slug, column)
        for model in models
        for column in encrypted_fields(model)
        for slug, stored in model._base_manager.values_list(
            "slug" if hasattr(model, "slug") else "pk", Cast(column, TextField())
        )
        if stored and not can_decrypt(stored)
    ]
