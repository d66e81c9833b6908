from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from unfold.widgets import UnfoldAdminRadioSelectWidget

from guardrails.guards import GUARDS
from guardrails.rules import Mode
from plumbing.admin.inbox_choice import InboxChoiceForm

MODE_TITLES = {
    Mode.ENFORCE: pgettext_lazy("a check's mode", "On"),
    Mode.WATCH: pgettext_lazy("a check's mode", "Only record"),
    Mode.OFF: pgettext_lazy("a check's mode", "Off"),
}
MODE_FIELDS = {f"mode_{name}": guard for name, guard in GUARDS.items()}

# Declared, not added when a form is made, because the admin lays out only declared fields.
_ModesForm: Any = type(
    "_ModesForm",
    (InboxChoiceForm,),
    {
        name: forms.ChoiceField(
            label=guard.title,
            help_text=guard.summary,
            choices=[(mode.value, title) for mode, title in MODE_TITLES.items()],
            widget=UnfoldAdminRadioSelectWidget(radio_style=1),
        )
        for name, guard in MODE_FIELDS.items()
    },
)


class PolicyForm(_ModesForm):
    is_private = False  # One that is meant for a single scenario must not have to replace an inbox's.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, guard in MODE_FIELDS.items():
            self.initial[name] = self.instance.rules.mode_of(guard.name).value
        for field in self.fields.values():
            if "rows" in field.widget.attrs:
                field.widget.attrs["rows"] = 3
        if "inboxes" in self.fields:
            self.fields["inboxes"].help_text = _("An inbox has one policy, so this replaces any other that it has.")

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        self.instance.modes = {guard.name: cleaned[name] for name, guard in MODE_FIELDS.items() if name in cleaned}
        return cleaned
