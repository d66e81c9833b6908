import dataclasses
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from scenarios.models import Scenario
from scenarios.tools.catalogue import find_tools
from workbench.access import accessible_inboxes
from workbench.playground.chat import ChatOptions, GroupMessageOptions


class PlaygroundForm(forms.Form):
    prefix = "play"

    text = forms.CharField(max_length=settings.MAX_MESSAGE_CHARACTERS)
    inbox: Any = forms.ModelChoiceField(None, label=_("Inbox"), empty_label=None)
    customer_name = forms.CharField(label=_("The customer's name"), required=False, max_length=200)
    is_group = forms.BooleanField(label=_("Group chat: speak as several people"), required=False)
    uses_routing = forms.BooleanField(
        label=_("Let other scenarios answer, as they would for a customer"), required=False
    )
    may_change_things = forms.BooleanField(
        label=_("Really run the tools that change something, such as making a booking"), required=False
    )

    # In a group. The ids may be left over from a chat that has ended, which is no reason to refuse the message.
    speaker = forms.IntegerField(label=_("Who is speaking"), required=False, widget=forms.Select)
    new_name = forms.CharField(label=_("Their name"), required=False, max_length=60)
    mentions_bot = forms.BooleanField(label=_("Mention the bot"), required=False)
    reply_to = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, scenario: Scenario, user: Any, initial: Any = None) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        own = accessible_inboxes(user, using=scenario)
        self.inboxes = own if own.exists() else accessible_inboxes(user)
        field: Any = self.fields["inbox"]
        field.queryset = self.inboxes
        acts = any(tool.changes_something and not tool.echoes_input for tool in find_tools(scenario.tools))
        if not (acts and user.has_perm("scenarios.publish_scenario")):  # An editor changes nothing that is real.
            del self.fields["may_change_things"]

    @property
    def options(self) -> ChatOptions:
        chosen = {field.name for field in dataclasses.fields(ChatOptions)} & self.cleaned_data.keys()
        return ChatOptions(**{name: self.cleaned_data[name] for name in chosen})

    def group_options_in(self, conversation: Conversation | None) -> GroupMessageOptions:
        given = self.cleaned_data
        return GroupMessageOptions(
            speaker=conversation.speakers.filter(pk=given["speaker"] or 0).first() if conversation else None,
            new_name=given["new_name"],
            mentions_bot=given["mentions_bot"],
            reply_to=conversation.messages.filter(pk=given["reply_to"] or 0).first() if conversation else None,
        )
