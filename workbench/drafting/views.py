"""Fragments for the editor's panel. None saves a scenario: `drafting.js` adds the draft to the open form."""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from conversations.models import Inbox
from plumbing.access import allowed_inbox_ids, is_administrator, is_limited
from plumbing.admin.filters import as_id
from plumbing.jobs.workers import a_worker_is_alive
from plumbing.text import storable
from scenarios.models import Scenario
from scenarios.tools.catalogue import find_tools, tools_on_offer
from workbench.access import accessible_inboxes, accessible_scenarios, may_change_draft
from workbench.drafting.jobs import request_draft
from workbench.drafting.scenario_draft import write_from_starter
from workbench.improvements.proposals.cost import Cost, estimate_cost
from workbench.improvements.proposals.jobs import request_proposal
from workbench.improvements.proposals.material import material_for_wish
from workbench.model_requests import providers_for
from workbench.models.suggestion import DraftRequest, Problem
from workbench.starters.catalogue import all_starters, ui_language

LONGEST_SENTENCE = 1000


@require_POST
def write(request: Any) -> HttpResponse:
    _require_an_editor(request)
    sentence = " ".join(storable(request.POST.get("sentence", "")).split())
    if not sentence:
        return _render(request, error=_("First say, in a sentence, what the bot should do."))
    if len(sentence) > LONGEST_SENTENCE:
        text = _("That is over %(limit)d characters. Shorten it, or paste it straight into the instructions.")
        return _render(request, error=text % {"limit": LONGEST_SENTENCE})
    inboxes = _inboxes_of_form(request)
    inbox, language = _choose_inbox_and_language(request, inboxes)
    if not providers_for(inbox):
        return _render_result(request, asdict(write_from_starter(sentence, language, Problem.NO_PROVIDER)))
    if inbox and (scenario := _saved_scenario(request)):
        if not may_change_draft(request, scenario):
            raise PermissionDenied
        proposal = request_proposal(inbox, wish=sentence, scenario=scenario, by=request.user, now=timezone.now())
        return _render(request, proposal=proposal)
    offered = tools_on_offer([one.pk for one in inboxes] or allowed_inbox_ids(request.user), ())
    tools = [tool.name for tool in offered if not (tool.why_not_ready and tool.why_not_ready())]
    asked = request_draft(sentence, inbox=inbox, language=language, tools=tools, by=request.user, now=timezone.now())
    return _render(request, asked=asked)


@require_GET
def progress(request: Any) -> HttpResponse:
    _require_an_editor(request)
    asked = DraftRequest.objects.filter(user=request.user, pk=as_id(request.GET.get("request")) or 0).first()
    if asked is None:
        return _render(request, error=_("You have since asked for another draft, on another page. Ask again here."))
    if asked.stage == DraftRequest.Stage.DONE:
        return _render_result(request, asked.result)
    return _render(request, asked=asked, is_stalled=not a_worker_is_alive(now=timezone.now()))


@require_POST
def starter(request: Any) -> HttpResponse:
    _require_an_editor(request)
    _inbox, language = _choose_inbox_and_language(request, _inboxes_of_form(request))
    if (chosen := all_starters(language).get(request.POST.get("starter", ""))) is None:
        return _render(request)
    return _render(request, draft=chosen.content())


def wish_cost(request: HttpRequest, scenario: Scenario) -> Cost | None:
    """What a proposal for a saved scenario would cost. None where there is no model to write one."""
    inboxes = list(accessible_inboxes(request.user, using=scenario).order_by("pk"))
    inbox, _language = _choose_inbox_and_language(request, inboxes)
    return estimate_cost(material_for_wish(inbox, scenario, "")) if inbox and providers_for(inbox) else None


def _require_an_editor(request: HttpRequest) -> None:
    if not any(request.user.has_perm(f"scenarios.{verb}_scenario") for verb in ("add", "change")):
        raise PermissionDenied


def _saved_scenario(request: HttpRequest) -> Scenario | None:
    return accessible_scenarios(request).filter(pk=as_id(request.POST.get("scenario")) or 0).first()


def _inboxes_of_form(request: HttpRequest) -> list[Inbox]:
    """The person's own among those that are ticked, or whose default the scenario is."""
    ids = [pk for text in request.POST.getlist("inboxes") if (pk := as_id(text))]
    if scenario := _saved_scenario(request):
        ids += [inbox.pk for inbox in scenario.inboxes_using()]
    return list(accessible_inboxes(request.user).filter(pk__in=ids).order_by("pk"))


def _choose_inbox_and_language(request: HttpRequest, inboxes: list[Inbox]) -> tuple[Inbox | None, str]:
    """Keywords must be in the customers' language. Where that may be one of several, the page's own is preferred."""
    possible = inboxes or list(accessible_inboxes(request.user).order_by("pk"))
    inbox = min(possible, key=lambda one: one.language != ui_language(), default=None)
    return inbox, inbox.language if inbox else ui_language()


def _render_result(request: HttpRequest, result: dict[str, Any]) -> HttpResponse:
    tools = find_tools(result.get("draft", {}).get("tools", ()))
    shown = {
        "problem": result["problem"] and Problem(result["problem"]),
        "detail": is_administrator(request.user) and not is_limited(request.user) and result.get("detail"),
        "changing_tools": [tool.title for tool in tools if tool.changes_something and tool.name != "handoff"],
    }
    return _render(request, **result | shown)


def _render(request: HttpRequest, **context: Any) -> HttpResponse:
    return TemplateResponse(request, "admin/drafting/result.html", context)
