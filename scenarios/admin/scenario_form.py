from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from plumbing.admin.inbox_choice import InboxChoiceForm
from plumbing.admin.widgets import TickBoxes
from scenarios.tools import TOOLS

_ROWS = {"description": 2, "instructions": 14, "keywords": 5, "examples": 3}
_USUAL_TOOLS = ["faq_lookup", "handoff"]


def tool_choices() -> list[tuple[str, str]]:
    """With each tool's own name, since instructions refer to it by that."""
    label = "{}<small>{} ({})</small>"
    return [(name, format_html(label, tool.title, tool.summary, name)) for name, tool in TOOLS.items()]


class ScenarioForm(InboxChoiceForm):
    tools = forms.MultipleChoiceField(
        label=_("What the bot may do"), choices=tool_choices, required=False, widget=TickBoxes
    )

    class Meta:
        help_texts = {
            "keywords": _(
                "A message with one of these words or phrases comes here. Type one to a line, or paste a list with "
                "commas. Capitals, accents and plurals do not matter."
            ),
            "enabled": _("Switch it off to stop using this scenario. This takes effect as soon as you save."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in _ROWS.keys() & self.fields.keys():
            self.fields[name].widget.attrs["rows"] = _ROWS[name]
        if not self.instance.pk:
            self.initial["tools"] = _USUAL_TOOLS
        elif "inboxes" in self.fields and self.instance.default_in.exists():
            # An inbox always uses its default scenario, so a tick-box for it would decide nothing.
            field: Any = self.fields["inboxes"]
            field.label, field.queryset = _("Also used in"), field.queryset.exclude(default_scenario=self.instance)

    def clean_tools(self) -> list[str]:
        """In the stored order, or saving an untouched form would count as an unpublished change."""
        ticked = self.cleaned_data["tools"]
        return list(dict.fromkeys([*(name for name in self.instance.tools if name in ticked), *ticked]))
