"""The page on which staff tick suggestions. Opening it changes nothing: it then posts the start by itself."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from conversations.models import Inbox
from plumbing.admin.display import page_url
from plumbing.jobs.workers import a_worker_is_alive
from scenarios.models import Scenario
from workbench.access import accessible_inboxes, get_scenario_or_404
from workbench.models.suggestion import Problem, SuggestionRequest
from workbench.triggers.jobs import current_request, request_suggestions
from workbench.triggers.suggestions import add_triggers, inboxes_to_preview, with_samples


@require_http_methods(["GET", "POST"])
def suggest_page(request: Any, pk: int) -> HttpResponse:
    scenario = _get_editable_scenario(request, pk)
    inboxes = inboxes_to_preview(scenario, accessible_inboxes(request.user))
    if request.method == "POST":
        inbox = _chosen_inbox(request, inboxes)
        request_suggestions(scenario, inbox=inbox, by=request.user, now=timezone.now())
        return redirect("workbench:suggest", pk)

    asked = current_request(scenario, by=request.user, now=timezone.now())
    context = {
        **admin.site.each_context(request),
        **_progress(asked),
        "title": _("Suggest triggers"),
        "scenario": scenario,
        "asked": asked,
        "inboxes": inboxes,
        "has_many_languages": len({inbox.language for inbox in inboxes}) > 1,
    }
    if asked and asked.stage == SuggestionRequest.Stage.DONE:
        may_read = request.user.has_perm("conversations.view_conversation")
        problem = asked.result["problem"]
        context |= {
            "found": with_samples(asked.result, accessible_inboxes(request.user) if may_read else Inbox.objects.none()),
            "problem": problem and Problem(problem),
        }
    return TemplateResponse(request, "admin/triggers/suggestions/page.html", context)


@require_GET
def progress(request: Any, pk: int) -> HttpResponse:
    context = _progress(current_request(_get_editable_scenario(request, pk), by=request.user, now=timezone.now()))
    if not context["is_working"]:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return TemplateResponse(request, "admin/triggers/suggestions/progress.html", context)


@require_POST
def add_suggestions(request: Any, pk: int) -> HttpResponse:
    scenario = _get_editable_scenario(request, pk)
    keywords, examples = request.POST.getlist("keywords"), request.POST.getlist("examples")
    if not keywords and not examples:
        messages.warning(request, _("Nothing was ticked, so nothing was added."))
        return redirect("workbench:suggest", pk)
    inbox = _chosen_inbox(request, inboxes_to_preview(scenario, accessible_inboxes(request.user)))
    language = inbox.language if inbox else ""
    if added := add_triggers(scenario, keywords, examples, language=language, by=request.user, now=timezone.now()):
        text = ngettext(
            "%(count)d suggestion was added to the draft. The bot uses it once the draft is published.",
            "%(count)d suggestions were added to the draft. The bot uses them once the draft is published.",
            added,
        )
        messages.success(request, text % {"count": added})
    else:
        messages.info(request, _("The draft already has everything that you ticked."))
    return redirect(page_url(scenario))


def _get_editable_scenario(request: HttpRequest, pk: int) -> Scenario:
    scenario = get_scenario_or_404(request, pk, "change")
    if not admin.site.get_model_admin(Scenario).has_change_permission(request, scenario):
        raise PermissionDenied
    return scenario


def _chosen_inbox(request: HttpRequest, inboxes: list[Inbox]) -> Inbox | None:
    return next((inbox for inbox in inboxes if str(inbox.pk) == request.POST.get("inbox")), next(iter(inboxes), None))


def _progress(asked: SuggestionRequest | None) -> dict[str, Any]:
    if asked is None or asked.stage == SuggestionRequest.Stage.DONE:
        return {"is_working": False}
    if a_worker_is_alive(now=timezone.now()):
        return {"is_working": True, "is_stalled": False, "status": asked.get_stage_display()}
    status = _("No worker is running, so the suggestions have to wait. Tell whoever looks after Roteiro.")
    return {"is_working": True, "is_stalled": True, "status": status}
