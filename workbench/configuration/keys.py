"""The keys of an entry: how each kind is read from a file, and how it maps to a model's field."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db import models

from plumbing.fields import EncryptedField, EncryptedUrlField, TextListField
from plumbing.text import storable
from workbench.configuration.parser import ParsedMapping, Unquoted, is_null
from workbench.configuration.problems import BadValue, Place, did_you_mean, shown_key
from workbench.configuration.variables import expand

Values = dict[str, Any]  # An entry as plain data: every key present, variables expanded, related things by slug.

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(\.0*)?")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Key:
    parse: Callable[[Any, Place], Any]
    default: Any = None
    is_required: bool = False
    is_secret: bool = False
    is_url: bool = False
    is_credential: bool = False  # A URL whose whole path is secret.
    is_kept: bool = False  # Left out, it keeps the stored value instead of going to its default.
    refers_to: type[models.Model] | None = None
    item_keys: "dict[str, Key] | None" = None  # For a list of mappings.


def parse_text(raw: Any, place: Place) -> str:
    if isinstance(raw, dict):
        raise BadValue("Expected text, but found keys and values. Put quotes around text that holds “: ”.")
    if not isinstance(raw, str):
        raise _expected("text", raw)
    if storable(raw) != raw:
        raise BadValue("The text holds a NUL character or half of a surrogate pair.")
    return str(raw)


def parse_template(raw: Any, place: Place) -> str:
    return parse_text(expand(parse_text(raw, place)), place)


def parse_whole_number(raw: Any, place: Place) -> int:
    if not isinstance(raw, str) or not _WHOLE_NUMBER.fullmatch(raw):
        raise _expected("a whole number in digits alone, such as 30", raw)
    if re.search(r"\.000$", raw):
        raise BadValue("Write the number without a dot, which could also separate thousands.")
    return int(raw.partition(".")[0])


def parse_number(raw: Any, place: Place) -> float:
    if not isinstance(raw, str) or not _NUMBER.fullmatch(raw) or not math.isfinite(float(raw)):
        raise _expected("a number, such as 15 or 0.5", raw)
    return float(raw) + 0.0  # The sum turns -0.0 into 0.0, as SQLite would.


def parse_boolean(raw: Any, place: Place) -> bool:
    if isinstance(raw, bool):
        return raw
    if not isinstance(raw, str) or raw.lower() not in _BOOLEANS:
        raise _expected("true or false", raw)
    return _BOOLEANS[raw.lower()]


def parse_list(raw: Any, place: Place) -> list[Any]:
    if not isinstance(raw, list):
        raise _expected("a list, such as [one, two]", raw)
    return raw


def parse_texts(raw: Any, place: Place) -> list[str]:
    texts = []
    for index, item in enumerate(parse_list(raw, place)):
        try:
            text = parse_text(item, place)
            if not text.strip():
                raise BadValue("This item is empty.")
            texts.append(text)
        except BadValue as error:
            place.item(index).report(str(error))
    return texts


def parse_named_texts(raw: Any, place: Place) -> dict[str, str]:
    if not isinstance(raw, dict):
        raise _expected("a mapping of names to texts", raw)
    return {parse_text(name, place): parse_text(text, place).strip() for name, text in raw.items()}


def _parse_secret_headers(raw: Any, place: Place) -> str:
    lines = [f"{name}: {parse_template(value, place)}" for name, value in parse_named_texts(raw, place).items()]
    if any(len(line.splitlines()) > 1 for line in lines):
        raise BadValue("A header cannot hold a line break.")
    return "\n".join(lines)


SECRET_HEADERS = Key(_parse_secret_headers, "", is_secret=True)


def parse_named_booleans(raw: Any, place: Place) -> dict[str, bool]:
    if not isinstance(raw, dict):
        raise _expected("a mapping of names to true or false", raw)
    return {parse_text(name, place): parse_boolean(truth, place) for name, truth in raw.items()}


def parse_slugs(raw: Any, place: Place) -> list[str]:
    return sorted(set(parse_texts(raw, place)))


def _expected(wanted: str, raw: Any) -> BadValue:
    kinds = {ParsedMapping: "keys and values", list: "a list", bool: "true or false", type(None): "nothing"}
    found = kinds.get(type(raw)) or ("nothing" if raw == Unquoted() else "")
    return BadValue(f"Expected {wanted}, but found {found}." if found else f"Expected {wanted}.")


def parse_mapping(raw: Any, keys: dict[str, Key], place: Place) -> Values:
    """Reports what is wrong, and leaves out the keys that it could not read."""
    if not isinstance(raw, ParsedMapping):
        place.report(str(_expected("keys and values", raw)))
        return {}
    for name in raw.repeated_keys:
        place.at(shown_key(name)).report("This key appears more than once.")
    for name in raw:
        if name not in keys:
            hint = did_you_mean(shown_key(name), keys) or f" The keys here are: {', '.join(keys)}."
            place.at(shown_key(name)).report(f"Unknown key.{hint}")
    values = {}
    for name, key in keys.items():
        try:
            if not is_null(raw.get(name)):
                values[name] = key.parse(raw[name], place.at(name))
            elif key.is_required:
                raise BadValue("This key is required.")
            else:
                values[name] = key.default
        except BadValue as error:
            place.at(name).report(str(error))
    return values


def model_keys(model: type[models.Model], *, without: Iterable[str] = ()) -> dict[str, Key]:
    """A key for every field that staff can edit, so that a new field is in the file without further work."""
    fields = [*model._meta.fields, *model._meta.many_to_many]
    return {
        field.name: field_key(field)
        for field in fields
        if field.editable and not field.primary_key and field.name not in without
    }


def field_key(field: "models.Field[Any, Any]") -> Key:
    is_required = not field.blank and not field.has_default()
    if isinstance(field, models.ManyToManyField):
        return Key(parse_slugs, [], is_required, refers_to=field.related_model)
    if isinstance(field, models.ForeignKey):
        return Key(parse_text, None, is_required, refers_to=field.related_model)
    if isinstance(field, EncryptedField):
        return Key(parse_template, "", is_secret=True)
    if isinstance(field, EncryptedUrlField):
        return Key(parse_template, field.get_default(), is_required, is_url=True, is_credential=field.is_credential)
    choices = [str(choice) for choice, _title in field.flatchoices]
    parsers: list[tuple[Any, Callable[[Any, Place], Any]]] = [
        (TextListField, parse_texts),
        (models.JSONField, parse_named_texts),
        (models.BooleanField, parse_boolean),
        (models.IntegerField, parse_whole_number),
        (models.FloatField, parse_number),
        (models.CharField | models.TextField, choice_parser(choices) if choices else parse_text),
    ]
    for field_type, parse in parsers:
        if isinstance(field, field_type):
            return Key(parse, file_value(field.get_default()), is_required)
    raise TypeError(f"{field} has no form in the configuration file.")


def choice_parser(choices: list[str]) -> Callable[[Any, Place], str]:
    def parse_choice(raw: Any, place: Place) -> str:
        if (text := parse_text(raw, place)) not in choices:
            raise BadValue(f"Expected one of: {', '.join(choices)}.")
        return text

    return parse_choice


def file_value(value: Any) -> Any:
    """A field's value as the file has it."""
    if isinstance(value, models.Manager):
        return sorted(related.slug for related in value.all())
    if isinstance(value, models.Model):
        return value.slug  # type: ignore[attr-defined]
    return value.value if isinstance(value, models.Choices) else value
