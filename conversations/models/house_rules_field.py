from typing import Any

from django import forms
from django.db import models

from conversations.house_rules import STANDARD_HOUSE_RULES


class HouseRulesWidget(forms.Textarea):
    """Shows the standard rules under the box, with a button that copies them into it."""

    template_name = "roteiro/widgets/house_rules.html"

    language = ""  # For a form that has no choice of language.

    class Media:
        js = ["roteiro/house_rules.js"]
        css = {"all": ["roteiro/house_rules.css"]}

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        standard = {code: rules for code, rules in STANDARD_HOUSE_RULES.items() if self.language in ("", code)}
        return super().get_context(name, value, attrs) | {"standard": standard}


class HouseRulesFormField(forms.CharField):
    def get_bound_field(self, form: Any, field_name: str) -> forms.BoundField:
        if "language" not in form.fields:
            self.widget.language = form.instance.language
        return super().get_bound_field(form, field_name)


class HouseRulesField(models.TextField):
    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        field: Any = super().formfield(*args, **{"form_class": HouseRulesFormField, **kwargs})
        field.widget = HouseRulesWidget(field.widget.attrs)  # With the classes that the admin's theme chose.
        return field
