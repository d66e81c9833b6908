"""Shows a run: on a page of its own, inside other pages, and again as it progresses."""

from itertools import zip_longest
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.models import TriageReason
from plumbing.access import is_administrator, may_affect
from workbench.access import accessible_scenarios, may_see
from workbench.models.rehearsal import Rehearsal, RehearsalPlay, RehearsalRun
from workbench.rehearsals.exchanges import Exchange
from workbench.rehearsals.reports import RehearsalResult, RunReport, build_run_report

TONES: dict[str, Any] = {"passed": "good", "failed": "bad", "not_run": "warning", "stalled": "warning"}


@require_safe
def run_page(request: HttpRequest, pk: int) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": _("Rehearsal results"), **_open_run(request, pk)}
    return TemplateResponse(request, "admin/rehearsals/run.html", context)


@require_safe
def run_progress(request: HttpRequest, pk: int) -> HttpResponse:
    return TemplateResponse(request, "admin/rehearsals/results.html", _open_run(request, pk))


def results_context(request: HttpRequest, report: RunReport) -> dict[str, Any]:
    """The template's context. Totals cover the whole run, and conversations only this person's inboxes."""
    shown = [result for result in report.results if may_affect(request.user, [result.play.rehearsal.inbox_id])]
    shown.sort(key=lambda result: (result.play.status != RehearsalPlay.Status.FAILED, not result.problems))
    return {
        "report": report,
        "tone": TONES.get(report.status, "info"),
        "cards": [_card(result) for result in shown],
        "hidden_count": len(report.results) - len(shown),
        "shows_inboxes": len({result.play.rehearsal.inbox_id for result in shown}) > 1,
        "shows_errors": is_administrator(request.user),  # An error may quote an address.
    }


def _open_run(request: HttpRequest, pk: int) -> dict[str, Any]:
    may_publish_or_edit = any(request.user.has_perm(f"scenarios.{verb}_scenario") for verb in ("change", "publish"))
    if not may_publish_or_edit and not may_see(request, Rehearsal):
        raise PermissionDenied
    run = get_object_or_404(RehearsalRun, pk=pk)
    context = results_context(request, build_run_report(run, now=timezone.now()))
    is_in_reach = run.scenario and accessible_scenarios(request).filter(pk=run.scenario.pk).exists()
    if not is_in_reach and not (context["cards"] and may_see(request, Rehearsal)):
        raise Http404
    return context


def _card(result: RehearsalResult) -> dict[str, Any]:
    sides = [result.baseline, result] if result.baseline else [result]
    rows = [
        {"customer": next(filter(None, answers)).customer, "answers": list(map(_answer, sides, answers))}
        for answers in zip_longest(*(side.exchanges for side in sides))
    ]
    return {"result": result, "play": result.play, "tone": TONES.get(result.play.status, "plain"), "rows": rows}


def _answer(side: RehearsalResult, exchange: Exchange | None) -> dict[str, Any]:
    return {
        "play": side.play,
        "is_proposed": side.play.run.is_for_proposal and not side.play.is_baseline,
        "exchange": exchange,
        "handoff": TriageReason(exchange.handoff).label if exchange and exchange.handoff else "",
    }
