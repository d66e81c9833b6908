"""The panel beside the editor. Its script posts what is typed and fetches the chat again until the bot has answered."""

import dataclasses
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from conversations.alarms import work_problem
from conversations.engine.trials import is_answering
from conversations.models import Conversation
from plumbing.access import filter_accessible
from scenarios.models import Scenario
from scenarios.tools.catalogue import find_tools
from workbench.access import accessible_inboxes, get_scenario_or_404
from workbench.desk.speakers import latest_speakers, profile_of
from workbench.playground.chat import ChatOptions, GroupMessageOptions, form_values, send_to_draft
from workbench.playground.transcript import read_transcript, waiting_lines

_MOST_SPEAKERS = 20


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


@require_http_methods(["GET", "POST"])
def playground(request: Any, pk: int) -> HttpResponse:
    scenario = get_scenario_or_404(request, pk, "change")
    conversation, problems = _current_chat(request, scenario), []
    if "start_over" in request.POST:
        conversation = None
        request.session.pop(_session_key(scenario), None)
    elif request.method == "POST":
        form = PlaygroundForm(request.POST, scenario=scenario, user=request.user)
        if form.is_valid():
            text = form.cleaned_data["text"].replace("\r\n", "\n")
            in_group = form.group_options_in(conversation)
            conversation = send_to_draft(
                scenario, text, form.options, in_group, after=conversation, by=request.user, now=timezone.now()
            )
            request.session[_session_key(scenario)] = conversation.pk
        problems = [error for field in form for error in field.errors]

    context: dict[str, Any] = {"scenario": scenario, "problems": problems}
    if conversation:
        # Asked first: an answer that lands while the rest is read then costs one more fetch, and is never missed.
        is_busy = is_answering(conversation.pk)
        conversation.refresh_from_db(fields=["state"])
        context |= {
            "conversation": conversation,
            "is_answering": is_busy,
            "work_problem": is_busy and work_problem(now=timezone.now()),
            "exchanges": read_transcript(conversation),
            "unanswered": waiting_lines(conversation),
            **_group_context(conversation),
        }
    return TemplateResponse(request, "admin/playground/chat.html", context, status=400 if problems else 200)


def panel_form(request: HttpRequest, scenario: Scenario) -> PlaygroundForm:
    return PlaygroundForm(scenario=scenario, user=request.user, initial=form_values(_current_chat(request, scenario)))


def _group_context(conversation: Conversation) -> dict[str, Any]:
    if not conversation.is_group:
        return {}
    inbox, speakers = conversation.inbox, list(latest_speakers(conversation)[:_MOST_SPEAKERS])
    return {
        "profiles": [profile_of(speaker, conversation) for speaker in speakers],
        "bot_name": inbox.bot_names[0] if inbox.bot_names else "bot",  # Which it answers to in every language.
    }


def _current_chat(request: HttpRequest, scenario: Scenario) -> Conversation | None:
    own = Conversation.with_trials.filter(pk=request.session.get(_session_key(scenario), 0), trial__by=request.user.pk)
    return filter_accessible(own, request.user, ["inbox"]).select_related("inbox", "contact", "trial").first()


def _session_key(scenario: Scenario) -> str:
    return f"playground-{scenario.pk}"
