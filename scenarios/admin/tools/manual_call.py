"""A tool's test page: a form made from its parameters, one call, and what an agent would have got."""

import json
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from plumbing.fields import LinesFormField
from plumbing.json_input import BadJSON, read_json
from plumbing.text import storable, storable_json
from scenarios.models import CustomTool
from scenarios.tools.arguments import argument_problem
from scenarios.tools.custom import TOOL_KINDS, trim_result
from scenarios.tools.definitions import Caller, ToolError
from scenarios.tools.http.parameters import DATE_HINT, Type
from scenarios.tools.response_fields import fields_in

_MOST_FIELDS = 200
_ARGUMENT = "argument-"
_AUTOMATIC = {
    Type.CUSTOMER_ID.value: _("Customer's number or id"),
    Type.CONVERSATION_ID.value: _("Conversation's id"),
    Type.INBOX.value: _("Inbox's short name"),
}


class ArgumentsForm(forms.Form):
    def __init__(self, tool: CustomTool, data: Any = None) -> None:
        super().__init__(data)
        self._schema = TOOL_KINDS[tool.kind].parameters(tool)
        for name, schema in self._schema.get("properties", {}).items():
            schema = _without_null(schema)
            field = self.fields[_ARGUMENT + name] = _field(schema)
            field.label, field.required = name, name in self._schema.get("required", [])
            description = str(schema.get("description", "")).removesuffix(DATE_HINT)
            field.help_text = f"{description} {field.help_text}".strip()
        for parameter in tool.http_parameters:
            if parameter.is_automatic:
                self.fields[parameter.type] = forms.CharField(
                    label=_AUTOMATIC[parameter.type],
                    help_text=_("In a conversation, Roteiro fills this in."),
                    required=parameter.required,
                    widget=UnfoldAdminTextInputWidget,
                )
        if tool.may_change_something:
            self.fields["is_meant"] = forms.BooleanField(label=_("I know that this really does it"))

    def clean(self) -> None:
        if not self.errors and (problem := argument_problem(self._schema, self.arguments)):
            self.add_error(None, gettext("The tool does not take these values: %(problem)s") % {"problem": problem})

    @property
    def arguments(self) -> dict[str, Any]:
        return {
            name.removeprefix(_ARGUMENT): value.isoformat() if isinstance(value, date) else value
            for name, value in self.cleaned_data.items()
            if name.startswith(_ARGUMENT) and self.data.get(name, "").strip()
        }

    @property
    def caller(self) -> Caller:
        stated = {name: self.cleaned_data.get(name, "") for name in _AUTOMATIC}
        return Caller(idempotency_key=str(uuid.uuid4()), is_trial=True, **stated)


class _JsonField(forms.CharField):
    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return read_json(text) if text else None
        except BadJSON:
            raise forms.ValidationError(gettext("This is not valid JSON.")) from None


def _without_null(schema: Any) -> Mapping[str, Any]:
    """An optional value is often declared as "this, or null"."""
    if not isinstance(schema, dict):
        return {}
    options = [option for option in schema.get("anyOf", []) if option != {"type": "null"}]
    if len(options) == 1 and isinstance(options[0], dict):
        schema = options[0] | schema
    if isinstance(kinds := schema.get("type"), list) and len(kinds := [one for one in kinds if one != "null"]) == 1:
        schema = schema | {"type": kinds[0]}
    return schema


def _field(schema: Mapping[str, Any]) -> forms.Field:
    kind, lines = schema.get("type"), UnfoldAdminTextareaWidget(attrs={"rows": 3})
    if "enum" in schema:
        return _choice([(value, str(value)) for value in schema["enum"]])
    if kind == "boolean":
        return _choice([(True, gettext("Yes")), (False, gettext("No"))])
    if kind == "integer":
        return forms.IntegerField(widget=UnfoldAdminTextInputWidget(attrs={"type": "number"}))
    if kind == "number":
        return forms.FloatField(widget=UnfoldAdminTextInputWidget(attrs={"type": "number", "step": "any"}))
    if kind == "string" and schema.get("format") == "date":
        return forms.DateField(widget=UnfoldAdminTextInputWidget(attrs={"type": "date"}))
    if kind == "string":
        return forms.CharField(widget=UnfoldAdminTextInputWidget)
    if kind == "array" and _without_null(schema.get("items")).get("type") == "string":
        return LinesFormField(widget=lines, help_text=gettext("One to a line."))
    return _JsonField(widget=lines, help_text=gettext("Write it as JSON."))


def _choice(options: list[tuple[Any, str]]) -> forms.Field:
    return forms.TypedChoiceField(
        choices=[("", ""), *((str(index), title) for index, (_value, title) in enumerate(options))],
        coerce=lambda index: options[int(index)][0],
        widget=UnfoldAdminSelectWidget,
    )


@dataclass(frozen=True)
class Field:
    path: str
    example: str
    is_picked: bool


@dataclass
class CallReport:
    milliseconds: int = 0
    result: str = ""
    error: ToolError | None = None
    warning: str = ""
    fields: list[Field] = field(default_factory=list)


def call_manually(tool: CustomTool, arguments: dict[str, Any], caller: Caller) -> CallReport:
    tried, began = CallReport(), time.monotonic()
    try:
        whole = storable_json(TOOL_KINDS[tool.kind].call(tool, arguments, caller))
        tried.fields, tried.warning = _fields(tool, whole), _warning(tool, whole)
        tried.result = storable(json.dumps(trim_result(tool, whole), ensure_ascii=False, indent=2))
    except ToolError as error:
        tried.error = error
    tried.milliseconds = round((time.monotonic() - began) * 1000)
    return tried


def _fields(tool: CustomTool, whole: Any) -> list[Field]:
    """Those already picked stay on offer, since another answer may have them."""
    found = list(fields_in(whole).items())[:_MOST_FIELDS]
    examples = {path: Truncator(json.dumps(value, ensure_ascii=False)).chars(80) for path, value in found}
    paths = dict.fromkeys([*examples, *tool.response_fields])
    return [Field(path, examples.get(path, ""), path in tool.response_fields) for path in paths]


def _warning(tool: CustomTool, whole: Any) -> str:
    if isinstance(whole, str) and whole.lower().startswith(("<!doctype html", "<html")):
        return gettext("This is a web page, not data. Check that the address is the API's.")
    found = fields_in(whole)
    missing = [path for path in tool.response_fields if not any(f"{one}.".startswith(f"{path}.") for one in found)]
    if missing:
        return gettext("This answer lacks some of the fields picked: %(names)s.") % {"names": ", ".join(missing)}
    return ""
