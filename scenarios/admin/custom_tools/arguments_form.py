"""A form made from a tool's parameters, whatever its kind."""

import uuid
from collections.abc import Mapping
from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from plumbing.fields import LinesFormField
from plumbing.json_input import BadJSON, read_json
from scenarios.models import CustomTool
from scenarios.tools.arguments import argument_problem
from scenarios.tools.custom import TOOL_KINDS
from scenarios.tools.definitions import Caller
from scenarios.tools.http.parameters import DATE_HINT, Type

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
