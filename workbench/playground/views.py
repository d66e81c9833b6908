"""The panel beside the editor. Its script posts what is typed and fetches the chat again until the bot has answered."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from conversations.alarms import work_problem
from conversations.engine.trials import is_answering
from conversations.models import Conversation
from plumbing.access import filter_accessible
from scenarios.models import Scenario
from workbench.access import get_scenario_or_404
from workbench.desk.speakers import latest_speakers, profile_of
from workbench.playground.chat import form_values, send_to_draft
from workbench.playground.forms import PlaygroundForm
from workbench.playground.transcript import read_transcript, waiting_lines

_MOST_SPEAKERS = 20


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
