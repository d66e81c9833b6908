from typing import Any

from django import forms
from django.db import models

from conversations.house_rules import STANDARD_HOUSE_RULES


class HouseRulesWidget(forms.Textarea):
    """Shows the standard rules under the box, with a button that copies them into it."""

    template_name = "roteiro/widgets/house_rules.html"

    class Media:
        js = ["roteiro/house_rules.js"]
        css = {"all": ["roteiro/house_rules.css"]}

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        return super().get_context(name, value, attrs) | {"standard": STANDARD_HOUSE_RULES}


class HouseRulesField(models.TextField):
    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        field: Any = super().formfield(*args, **kwargs)
        field.widget = HouseRulesWidget(field.widget.attrs)  # With the classes that the admin's theme chose.
        return field
