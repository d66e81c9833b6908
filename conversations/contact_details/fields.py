"""An inbox's list of contact fields: the column that holds it, and the rows in which staff edit it."""

import re
from collections.abc import Collection
from itertools import count
from typing import Any, TypedDict

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import slugify
from django.utils.translation import gettext as _

from conversations.contact_details.kinds import KINDS
from plumbing.text import fold, storable

MOST_FIELDS = 12
LONGEST_KEY, LONGEST_TITLE = 40, 60

_KEY = re.compile(rf"[a-z][a-z0-9_]{{0,{LONGEST_KEY - 1}}}")
_RESERVED_KEYS = ("turn_token",)  # An MCP client passes it beside a tool's own arguments.


class ContactField(TypedDict):
    key: str  # Values are stored under it, so it stays when the title changes.
    title: str
    kind: str


def validate_contact_fields(fields: list[ContactField]) -> None:
    if len(fields) > MOST_FIELDS:
        raise ValidationError(_("Ask for at most %(most)d details.") % {"most": MOST_FIELDS})
    for index, field in enumerate(fields):
        key, title = field["key"], field["title"]
        if not _KEY.fullmatch(key) or key in _RESERVED_KEYS:
            raise ValidationError(_("“%(key)s” cannot be a key. Use one such as birth_date.") % {"key": key[:80]})
        if not 0 < len(title.strip()) <= LONGEST_TITLE or field["kind"] not in KINDS:
            message = _("Give each detail a kind, and a title of at most %(most)d characters.")
            raise ValidationError(message % {"most": LONGEST_TITLE})
        for earlier in fields[:index]:
            if key == earlier["key"] or fold(title) == fold(earlier["title"]):
                raise ValidationError(_("“%(name)s” is there twice.") % {"name": title})


def make_key(title: str, taken: Collection[str]) -> str:
    """The same title gives the same key, so a field that is added again finds its values."""
    stem = slugify(title).replace("-", "_").lstrip("0123456789_")[: LONGEST_KEY - 3] or "detail"
    keys = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(key for key in keys if key not in taken and key not in _RESERVED_KEYS)


class ContactFieldsWidget(forms.Widget):
    template_name = "roteiro/widgets/contact_fields.html"
    use_fieldset = True

    class Media:
        js = ["roteiro/contact_fields.js"]
        css = {"all": ["roteiro/hours.css", "roteiro/contact_fields.css"]}

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows = list(value or [])
        spare = [ContactField(key="", title="", kind="")] * (MOST_FIELDS - len(rows))
        kinds = [(kind_name, kind.title) for kind_name, kind in KINDS.items()]
        return super().get_context(name, value, attrs) | {
            "rows": rows + spare,
            "kinds": kinds,
            "longest": LONGEST_TITLE,
        }

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, str]]:
        prefixes = [key.removesuffix("title") for key in data if re.fullmatch(rf"{name}-[0-9]+-title", key)]
        rows = (
            {part: " ".join(storable(data.get(prefix + part, "")).split()) for part in ("key", "title", "kind")}
            for prefix in prefixes
        )
        # A new row with only a kind is called by that kind. A stored one with no title has been removed.
        return [row for row in rows if row["title"] or (row["kind"] and not row["key"])]

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return not any(key.startswith(f"{name}-") for key in data)


class ContactFieldsFormField(forms.Field):
    widget = ContactFieldsWidget

    def to_python(self, value: Any) -> list[ContactField]:
        fields, taken = [], {row["key"] for row in value}
        for row in value:
            title = row["title"] or (str(KINDS[row["kind"]].title) if row["kind"] in KINDS else "")
            taken.add(key := row["key"] or make_key(title, taken))
            fields.append(ContactField(key=key, title=title, kind=row["kind"]))
        return fields

    def as_text(self, fields: list[ContactField]) -> str:
        return "\n".join(describe_fields(fields or []))


def describe_fields(fields: list[ContactField]) -> list[str]:
    return [f"{one['title']} ({KINDS[one['kind']].title})" if one["kind"] in KINDS else one["title"] for one in fields]


class ContactFieldsField(models.JSONField):
    """Such as [{"key": "birth_date", "title": "Date of birth", "kind": "date"}]."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": list, "blank": True, **kwargs})

    def validate(self, value: Any, model_instance: models.Model | None) -> None:
        validate_contact_fields(value)

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        options: dict[str, Any] = {
            **kwargs,
            "form_class": ContactFieldsFormField,
            "widget": None,
            "show_hidden_initial": False,
        }
        return models.Field.formfield(self, **options)
