"""The panel above the composer, which the page's script asks for until the suggestion is finished."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from conversations.models import Attempt, Conversation, Message, TriageReason
from guardrails.reasons import explain
from guardrails.verdict_html import ORIGINS
from scenarios.tools.catalogue import tool_title
from workbench.desk.suggestions.jobs import is_outdated, start_suggestion
from workbench.desk.suggestions.result import SuggestionResult
from workbench.models.suggested_reply import SuggestedReply

_TEMPLATE = "admin/desk/suggestion.html"


def suggest_reply(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    try:
        suggestion = start_suggestion(conversation.pk, now=timezone.now())
    except Conversation.DoesNotExist:
        raise Http404 from None
    return TemplateResponse(request, _TEMPLATE, _describe(suggestion) if suggestion else {"state": "no_question"})


def show_suggestion(request: HttpRequest, conversation: Conversation) -> HttpResponse:
    suggestion = SuggestedReply.objects.filter(pk=conversation.pk).first()
    return TemplateResponse(request, _TEMPLATE, _describe(suggestion) if suggestion else {"state": "outdated"})


def _describe(suggestion: SuggestedReply) -> dict[str, Any]:
    if is_outdated(suggestion) or (suggestion.result is None and suggestion.trial_id is None):
        return {"state": "outdated"}
    if suggestion.result is None:
        held = Attempt.objects.filter(turn__conversation=suggestion.trial_id, status=Attempt.Status.HELD)
        return {"state": "writing", "is_correcting": held.exists()}
    result = SuggestionResult(**suggestion.result)
    return {
        "state": result.kind,
        "result": result,
        "last_message_id": suggestion.last_message_id,
        "question": " ".join(Message.objects.filter(pk__in=suggestion.asked_ids).values_list("text", flat=True)),
        "reason": result.reason and TriageReason(result.reason).label,
        "sources": [{**one, "title": one["title"] or ORIGINS.get(one["origin"], "")} for one in result.sources],
        "objections": list(dict.fromkeys(explain(one["code"], one["details"]) for one in result.objections)),
        "tools_not_run": ", ".join(map(tool_title, result.tools_not_run)),
    }
