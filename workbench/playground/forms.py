from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from plumbing.access import within_reach
from scenarios.models import Scenario
from scenarios.tools import find_tools
from workbench.access import inboxes_of, inboxes_using


class PlaygroundForm(forms.Form):
    prefix = "play"

    text = forms.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS)
    inbox: Any = forms.ModelChoiceField(None, label=_("Inbox"), empty_label=None)
    customer_name = forms.CharField(label=_("The customer's name"), required=False, max_length=200)
    uses_routing = forms.BooleanField(
        label=_("Let other scenarios answer, as they would for a customer"), required=False
    )
    may_change_things = forms.BooleanField(
        label=_("Really run the tools that change something, such as making a booking"), required=False
    )

    def __init__(self, data: Any = None, *, scenario: Scenario, user: Any, initial: Any = None) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        own = within_reach(inboxes_using(scenario), user, ["pk"])
        self.inboxes = own if own.exists() else inboxes_of(user)
        field: Any = self.fields["inbox"]
        field.queryset = self.inboxes
        acts = any(tool.changes_something and not tool.echoes_input for tool in find_tools(scenario.tools))
        if not (acts and user.has_perm("scenarios.publish_scenario")):  # An editor changes nothing that is real.
            del self.fields["may_change_things"]
