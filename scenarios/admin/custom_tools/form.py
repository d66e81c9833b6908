from typing import Any

from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget, UnfoldAdminTextareaWidget

from plumbing.admin.inbox_choice import InboxChoiceForm
from scenarios.admin.custom_tools.parameter_rows import ParametersField
from scenarios.admin.key_form import SecretHeadersForm


class CustomToolForm(InboxChoiceForm, SecretHeadersForm):
    address_field = "url"
    parameters = ParametersField(
        label=_("Parameters"),
        required=False,
        help_text=_("Roteiro fills in the automatic types itself, so no customer can pass for another."),
    )

    class Meta:
        widgets = {"changes_something": UnfoldAdminRadioSelectWidget}
        help_texts = {"slug": _("What the bot calls it, such as check_rooms. Empty, it is made from the name.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in {"description", "headers", "response_fields"} & self.fields.keys():
            self.fields[name].widget = UnfoldAdminTextareaWidget(attrs={"rows": 3})
        if "url" in self.fields:
            self.fields["url"].required = True
