"""A migration step for columns that have become encrypted. Migrations import it."""

from typing import Any

from django.db import migrations
from django.db.models import TextField, Value
from django.db.models.functions import Cast

from plumbing.fields import secret_fields


def encrypt_columns(*columns: tuple[str, str]) -> migrations.RunPython:
    """Each is a model's label and a field's name. Put it after the `AlterField`s, in the same migration."""

    def encrypt(apps: Any, schema_editor: Any) -> None:
        for model in apps.get_models():
            if names := secret_fields(model):  # Raises under a wrong key, with which nothing must be encrypted.
                list(model._base_manager.values_list(*names))
        for label, name in columns:
            rows = apps.get_model(label)._base_manager
            for pk, plain in list(rows.values_list("pk", Cast(name, TextField()))):
                rows.filter(pk=pk).update(**{name: plain})

    def decrypt(apps: Any, schema_editor: Any) -> None:
        for label, name in columns:
            rows = apps.get_model(label)._base_manager
            for pk, plain in list(rows.values_list("pk", name)):
                rows.filter(pk=pk).update(**{name: Value(plain, TextField())})

    return migrations.RunPython(encrypt, decrypt)
