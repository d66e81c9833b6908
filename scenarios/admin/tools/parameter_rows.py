"""A tool's parameters as rows of a plain form."""

from dataclasses import asdict
from itertools import count, takewhile
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from plumbing.text import storable
from scenarios.tools.http.parameters import Location, Parameter, Type

_NEW_ROW = asdict(Parameter(""))


class RowForm(forms.Form):
    """Only draws a row. The model checks the rows, together with the address that they belong to."""

    name = forms.CharField(label=_("Name"), widget=UnfoldAdminTextInputWidget(attrs={"autocapitalize": "none"}))
    type = forms.ChoiceField(label=_("Type"), choices=Type.choices, widget=UnfoldAdminSelectWidget)
    location = forms.ChoiceField(label=_("Where it goes"), choices=Location.choices, widget=UnfoldAdminSelectWidget)
    description = forms.CharField(label=_("What the bot should put here"), widget=UnfoldAdminTextInputWidget)
    choices = forms.CharField(label=_("Allowed values, if any, with commas"), widget=UnfoldAdminTextInputWidget)
    required = forms.BooleanField(label=_("Required"))

    use_required_attribute = False


class ParameterRows(forms.Widget):
    template_name = "roteiro/widgets/parameter_rows.html"

    class Media:
        js = ["roteiro/parameter_rows.js"]
        css = {"all": ["roteiro/custom_tools.css"]}

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        def drawn(index: object, row: dict[str, Any]) -> RowForm:
            return RowForm(prefix=f"{name}-{index}", initial=row | {"choices": ", ".join(row["choices"])})

        rows = [drawn(index, _NEW_ROW | row) for index, row in enumerate(value or [])]
        return super().get_context(name, None, attrs) | {"rows": rows, "new_row": drawn("NEW", _NEW_ROW)}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[dict[str, Any]]:
        prefixes = takewhile(lambda prefix: f"{prefix}name" in data, (f"{name}-{index}-" for index in count()))
        rows = (_row(data, prefix) for prefix in prefixes)
        return [row for row in rows if row["name"] or row["description"]]

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False  # No rows means no parameters.


def _row(data: Any, prefix: str) -> dict[str, Any]:
    typed = {key: storable(data.get(prefix + key, "")).strip() for key in _NEW_ROW}
    if typed["type"] != Type.TEXT:
        typed["choices"] = ""  # The page hides them.
    choices = [choice.strip() for choice in typed["choices"].split(",") if choice.strip()]
    return typed | {"required": bool(typed["required"]), "choices": list(dict.fromkeys(choices))}


class ParametersField(forms.Field):
    widget = ParameterRows

    def as_text(self, rows: list[dict[str, Any]]) -> str:
        labels = dict([*Type.choices, *Location.choices])

        def described(row: Parameter) -> list[Any]:
            kind = [labels.get(row.type), labels.get(row.location), row.required and _("Required")]
            return [row.name, *kind, row.description, *row.choices]

        return "\n".join(" | ".join(str(part) for part in described(Parameter(**row)) if part) for row in rows)
