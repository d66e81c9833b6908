from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.widgets import UnfoldAdminRadioSelectWidget


class TickBoxes(forms.CheckboxSelectMultiple):
    """Large enough for a thumb, and with room for a description under each name."""

    template_name = "roteiro/widgets/tick_boxes.html"


class FoldedRadios(forms.RadioSelect):
    """Keeps the choices that few people need under `title`, which starts open if one of them is chosen."""

    template_name = "roteiro/widgets/folded_radios.html"

    def __init__(self, title: StrOrPromise, folded: Collection[str]) -> None:
        super().__init__()
        self.title, self.folded = title, folded

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        options = [option for _group, members, _index in context["widget"]["optgroups"] for option in members]
        return context | {
            "title": self.title,
            "usual": [option for option in options if option["value"] not in self.folded],
            "folded": [option for option in options if option["value"] in self.folded],
            "is_open": value in self.folded,
        }


def all_or_some_field(label: StrOrPromise) -> forms.ChoiceField:
    """Asked apart from the list of inboxes, so that an empty list never comes to mean all of them."""
    choices = [("all", _("All the inboxes")), ("some", _("Only some inboxes"))]
    return forms.ChoiceField(label=label, choices=choices, initial="all", widget=UnfoldAdminRadioSelectWidget)


def show_only_for(form: forms.BaseForm, switch: str, fields_by_choice: Mapping[str, Iterable[str]]) -> None:
    """Have the browser show each of these fields only while `switch` is set to a choice that lists it."""
    for choice, names in fields_by_choice.items():
        for name in set(names) & set(form.fields):
            attrs = form.fields[name].widget.attrs
            attrs["data-switch"] = switch
            attrs["data-shown-for"] = f"{attrs.get('data-shown-for', '')} {choice}".strip()
