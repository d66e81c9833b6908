"""Model fields, and an index, shared by every package."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from plumbing.encryption import decrypt, encrypt


class _Encrypted(models.Field):
    """Plain in Python, encrypted in the database, and left out of `dumpdata`. It cannot be filtered or sorted by."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "serialize": False})

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> Any:
        return encrypt(value) if value else value

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> str | None:
        return decrypt(value) if value else value


class EncryptedField(_Encrypted, models.TextField):
    """A secret, which is never shown again."""


class EncryptedUrlField(_Encrypted, models.CharField):
    """An address to call, which may hold a token. Administrators see it, and `dump` masks it."""

    def __init__(self, *args: Any, is_credential: bool = False, **kwargs: Any) -> None:
        self.is_credential = is_credential  # Knowing its path is enough to use it, however plain that looks.
        super().__init__(*args, **kwargs)


def encrypted_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, _Encrypted)]


def secret_fields(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, EncryptedField)]


class LinesFormField(forms.CharField):
    """A list of strings, typed one to a line."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return _lines(super().clean(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(initial or []) != _lines(data or "")


def _lines(text: str) -> list[str]:
    return list(dict.fromkeys(line.strip() for line in text.splitlines() if line.strip()))


class TextListField(models.JSONField):
    """A list of strings that staff edit as lines, never as JSON."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": list, "blank": True, **kwargs})
        # Django would put "Value must be valid JSON" in place of any validator's message with this code.
        del self.error_messages["invalid"]

    def validate(self, value: Any, model_instance: models.Model | None) -> None:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValidationError(_("This must be a list of texts."), code="invalid")

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return models.Field.formfield(self, **{"form_class": LinesFormField, "show_hidden_initial": False, **kwargs})


class NamedTextsFormField(forms.CharField):
    """Names and their texts, typed as "name = value", one to a line."""

    widget = forms.Textarea

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name} = {text}" for name, text in value.items()) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, str]:
        named: dict[str, str] = {}
        for line in _lines(super().clean(value)):
            sign = next((character for character in line if character in "=:"), "=")
            name, equals, text = (part.strip() for part in line.partition(sign))
            name = name.strip("{} ")
            if not (name and equals):
                raise ValidationError(_("Write “%(line)s” as: name = value"), params={"line": line[:80]})
            if name in named:
                raise ValidationError(_("“%(name)s” is there twice."), params={"name": name})
            named[name] = text
        return named

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(self.prepare_value(initial or {})) != _lines(data or "")


class NamedTextsField(models.JSONField):
    """A mapping of names to texts that staff edit as lines, never as JSON."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": dict, "blank": True, **kwargs})
        del self.error_messages["invalid"]  # As in TextListField.

    def validate(self, value: Any, model_instance: models.Model | None) -> None:
        if not isinstance(value, dict) or not all(isinstance(text, str) for text in [*value, *value.values()]):
            raise ValidationError(_("This must be names, each with a text."), code="invalid")

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        options = {"form_class": NamedTextsFormField, "show_hidden_initial": False, **kwargs}
        return models.Field.formfield(self, **options)


def validate_http_url(url: str) -> None:
    """Unlike Django's validator, this takes dotless hosts, such as a container's name."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url:
        raise ValidationError(_("Enter a full address that starts with http:// or https://."), code="invalid")
    if parts.username or parts.password:
        raise ValidationError(_("The address must not contain a user name or password."), code="invalid")


def sparse_index(field: str, *, name: str) -> models.Index:
    """A partial index for a foreign key that is nearly always empty. Every insert would pay for Django's own.

    It serves the deletion of the row that is pointed at.
    """
    return models.Index(fields=[field], condition=models.Q(**{f"{field}__isnull": False}), name=name)
