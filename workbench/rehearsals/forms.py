from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldBooleanWidget

from plumbing.admin.widgets import TickBoxes
from plumbing.fields import LinesFormField
from scenarios.tools.catalogue import tools_on_offer
from workbench.personal_details import PersonalDetails

_ROWS = {"messages": 4, "says": 3, "never_says": 2}


class MessagesField(LinesFormField):
    """Keeps repeated lines, since a customer may say “yes” twice."""

    def clean(self, value: Any) -> list[str]:
        """Check for personal details when `is_private` is unticked: it is then dumped, and outlives retention."""
        super().clean(value)
        return [line.strip() for line in value.splitlines() if line.strip()]


class RehearsalForm(forms.ModelForm):
    allowed_inbox_ids: frozenset[int] | None = None
    tools = forms.MultipleChoiceField(label=_("Uses these tools"), required=False, widget=TickBoxes)
    is_not_personal = forms.BooleanField(
        label=_("I have checked: this is not personal"), required=False, widget=UnfoldBooleanWidget
    )

    class Meta:
        field_classes = {"messages": MessagesField}
        widgets = {name: UnfoldAdminTextareaWidget(attrs={"rows": rows}) for name, rows in _ROWS.items()}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["tools"]
        field.choices = [
            (tool.name, format_html("{}<small>{}</small>", tool.title, tool.summary))
            for tool in tools_on_offer(self.allowed_inbox_ids, self.instance.tools)
        ]

    def clean(self) -> dict[str, Any]:
        """Without its mark, a rehearsal is dumped and outlives retention."""
        super().clean()
        cleaned, stored = self.cleaned_data, self.instance
        is_becoming_public = stored.is_private and not cleaned.get("is_private")
        if is_becoming_public and stored.source_conversation and not cleaned.get("is_not_personal"):
            personal = PersonalDetails(stored.source_conversation.inbox, [stored.source_conversation_id])
            lines = [line for name in _ROWS for line in cleaned.get(name, ())]
            if found := personal.found_in(cleaned.get("name", ""), *lines, cleaned.get("customer_name", "")):
                message = gettext("This looks personal: %(details)s. Take it out of the rehearsal, or tick this box.")
                self.add_error("is_not_personal", message % {"details": ", ".join(found)})
        return cleaned
