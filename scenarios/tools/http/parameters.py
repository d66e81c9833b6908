"""An HTTP tool's parameters: who gives each, and where in the request it goes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,63}"  # What model providers take as the name of an argument.
DATE_HINT = "(YYYY-MM-DD)"  # Many models take no notice of a schema's `format`.


class Type(models.TextChoices):
    TEXT = "text", _("Text")
    INTEGER = "integer", _("Whole number")
    NUMBER = "number", _("Number")
    BOOLEAN = "boolean", _("Yes or no")
    DATE = "date", _("Date")
    # Each of these is named after a field of `Caller`.
    CUSTOMER_ID = "customer_id", _("Automatic: the customer's number or id")
    CONVERSATION_ID = "conversation_id", _("Automatic: the conversation's id")
    INBOX = "inbox", _("Automatic: the inbox's short name")


class Location(models.TextChoices):
    QUERY = "query", _("In the query string")
    URL = "url", _("In the address, at {name}")
    BODY = "body", _("In the JSON body")


_SCHEMAS: dict[str, dict[str, Any]] = {
    Type.TEXT: {"type": "string"},
    Type.INTEGER: {"type": "integer"},
    Type.NUMBER: {"type": "number"},
    Type.BOOLEAN: {"type": "boolean"},
    Type.DATE: {"type": "string", "format": "date"},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str = Type.TEXT.value
    description: str = ""
    required: bool = True
    location: str = Location.QUERY.value
    choices: list[str] = field(default_factory=list)

    @property
    def is_automatic(self) -> bool:
        """Roteiro fills it in, and the agent neither sees nor sets it."""
        return self.type not in _SCHEMAS

    def schema(self) -> dict[str, Any]:
        description = f"{self.description} {DATE_HINT}".strip() if self.type == Type.DATE else self.description
        stated = {"description": description, "enum": self.choices}
        return _SCHEMAS[self.type] | {key: value for key, value in stated.items() if value}


def schema_of(parameters: Iterable[Parameter]) -> dict[str, Any]:
    given = [parameter for parameter in parameters if not parameter.is_automatic]
    return {
        "type": "object",
        "properties": {parameter.name: parameter.schema() for parameter in given},
        "required": [parameter.name for parameter in given if parameter.required],
        "additionalProperties": False,
    }


def parameter_problems(parameters: list[Parameter], *, method: str) -> Iterator[str]:
    seen = set()
    for parameter in parameters:
        if problem := gettext("“%(name)s” is there twice.") if parameter.name in seen else _problem(parameter, method):
            yield problem % {"name": parameter.name[:80]}
        seen.add(parameter.name)


def _problem(parameter: Parameter, method: str) -> str:
    if not re.fullmatch(NAME, parameter.name):
        return gettext("“%(name)s” cannot be a name. Start with a letter, and use no spaces or accents: check_in.")
    if parameter.type not in Type.values or parameter.location not in Location.values:
        return gettext("Choose a type and a place for “%(name)s”.")
    if parameter.location == Location.BODY and method == "GET":
        return gettext("A GET request has no body. Put “%(name)s” elsewhere, or choose another method.")
    if parameter.location == Location.URL and not parameter.required:
        return gettext("“%(name)s” is part of the address, so it must be required.")
    if parameter.choices and parameter.type != Type.TEXT:
        return gettext("Only text can have allowed values, and “%(name)s” is not text.")
    if any("," in choice for choice in parameter.choices):
        return gettext("An allowed value of “%(name)s” has a comma in it.")
    return ""
