"""The part of a proposal's page that tries it and accepts it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from conversations.models import TriageReason
from plumbing.access import is_administrator
from plumbing.admin.display import page_url
from scenarios.admin.knowledge.undoable import with_undo_button
from workbench.access import accessible_inboxes
from workbench.improvements.acceptance import Acceptance, AlreadySettled, Way, accept_proposal, find_offer
from workbench.improvements.changes import OutOfDate
from workbench.improvements.replay.cost import estimate_plan_tokens
from workbench.improvements.replay.plan import plan_replay, replays_conversations
from workbench.improvements.replay.report import ReplayReport, TurnComparison, Verdict, build_replay_report
from workbench.improvements.replay.runs import start_replay
from workbench.improvements.replay.target import Target, find_target
from workbench.models.proposal import Proposal
from workbench.rehearsals.reports import RunReport, RunStatus
from workbench.rehearsals.results_page import results_context

_BADGES = {
    Verdict.WORSE: ("bad", gettext_lazy("Got worse")),
    Verdict.UNKNOWN: ("warning", gettext_lazy("Cannot tell")),
    Verdict.UNSOLVED: ("plain", gettext_lazy("Still needs a person")),
    Verdict.BETTER: ("good", gettext_lazy("No longer needs a person")),
    Verdict.CHANGED: ("info", gettext_lazy("The reply changed")),
    Verdict.SAME: ("plain", gettext_lazy("As before")),
}


@require_safe
def replay_panel(request: Any, pk: int) -> HttpResponse:
    proposal, now = _get_proposal_or_404(request, pk), timezone.now()
    context: dict[str, Any] = {"proposal": proposal, "is_ready": proposal.state == Proposal.State.READY}
    try:
        target = find_target(proposal) if context["is_ready"] else None
    except OutOfDate as error:
        return TemplateResponse(request, "admin/improvements/replay_panel.html", context | {"out_of_date": error})
    report = context["report"] = build_replay_report(proposal, target, now=now)
    if report and report.run.finished_at and not report.is_stale:
        context["results"] = _results(request, report)
    if target and not (report and report.is_open):
        plan = plan_replay(proposal, target, now=now)
        context |= {
            "target": target,
            "plan": plan,
            "estimate": estimate_plan_tokens(plan),
            "caveats": _caveats(target),
            "offer": find_offer(target, request.user),
        }
    return TemplateResponse(request, "admin/improvements/replay_panel.html", context)


@require_POST
def try_proposal(request: Any, pk: int) -> HttpResponse:
    proposal = _get_proposal_or_404(request, pk)
    try:
        if proposal.state == Proposal.State.READY:
            start_replay(proposal, now=timezone.now(), by=request.user)
    except OutOfDate as error:
        messages.error(request, str(error))
    return redirect(f"{proposal.get_absolute_url()}#replay")


@require_POST
def accept(request: Any, pk: int) -> HttpResponse:
    proposal = _get_proposal_or_404(request, pk)
    if request.POST.get("way") not in list(Way):
        return HttpResponseBadRequest()
    way = Way(request.POST["way"])
    seen = {"digest": request.POST.get("digest", ""), "is_deliberate": "anyway" in request.POST}
    try:
        accepted = accept_proposal(proposal, way, **seen, now=timezone.now(), by=request.user)
    except AlreadySettled:
        messages.info(request, _("This proposal has already been dealt with."))
    except (OutOfDate, ValidationError) as error:
        why = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
        messages.error(request, _("Nothing was changed. %(reason)s") % {"reason": why})
    else:
        return _report_acceptance(request, proposal, way, accepted)
    return redirect(proposal)


def _get_proposal_or_404(request: Any, pk: int) -> Proposal:
    if not request.user.has_perms(["scenarios.view_scenario", "conversations.view_conversation"]):
        raise PermissionDenied
    proposals = Proposal.objects.filter(inbox__in=accessible_inboxes(request.user))
    return get_object_or_404(proposals.select_related("inbox__agent"), pk=pk)


def _report_acceptance(request: Any, proposal: Proposal, asked: Way, accepted: Acceptance) -> HttpResponse:
    if accepted.scenario is None:
        saved = _("Published. The bot now uses this answer.")
        messages.success(request, with_undo_button(request, saved, accepted.knowledge_change))
    elif accepted.experiment:
        messages.success(request, _("The experiment is running."))
        return redirect(page_url(accepted.experiment))
    elif accepted.way != asked:
        messages.warning(request, _("Saved as a draft. It is not live yet, since its rehearsals must pass first."))
        page = "workbench:publish" if asked == Way.PUBLISH else "workbench:start-experiment"
        return redirect(page, accepted.scenario.pk)
    elif asked == Way.PUBLISH:
        messages.success(request, _("Published. Customers now meet this change."))
    else:
        messages.success(request, _("Saved as a draft. Customers do not see it yet."))
        return redirect(page_url(accepted.scenario))
    return redirect(proposal)


def _caveats(target: Target) -> list[str]:
    caveats = []
    if not replays_conversations(target.inbox):
        caveats.append(
            _(
                "An outside agent answers in this inbox, and it might act on a real request a second time. So no "
                "real conversation is replayed, and Roteiro cannot tell whether this change would have helped."
            )
        )
    if target.inbox.agent.kind == "faq" and "instructions" in target.change.fields:
        caveats.append(_("This inbox answers without a model, so instructions change none of its replies."))
    if target.includes_draft:
        caveats.append(_("It is tried together with the scenario's other unpublished changes."))
    return caveats


def _results(request: Any, report: ReplayReport) -> dict[str, Any]:
    """What got worse comes first, whether it is a conversation or a rehearsal."""
    turns = list(map(_turn_card, report.comparisons))
    broken, others = report.broken_rehearsals, [one for one in report.rehearsals if one not in report.broken_rehearsals]
    first, rest = (results_context(request, RunReport(report.run, RunStatus.PASSED, some)) for some in (broken, others))
    return {
        "worse_turns": [card for card in turns if card["comparison"].harm],
        "broken_rehearsals": first["cards"],
        "behind": [card for card in turns if not (card["comparison"].harm or card["comparison"].play.went_well)],
        "went_well": [card for card in turns if not card["comparison"].harm and card["comparison"].play.went_well],
        "rehearsals": rest["cards"],
        "hidden_count": first["hidden_count"] + rest["hidden_count"],
        "shows_errors": is_administrator(request.user),  # An error may quote an address.
    }


def _turn_card(comparison: TurnComparison) -> dict[str, Any]:
    tone, label = _BADGES[comparison.verdict]
    before = _("Without the change, today") if comparison.baseline else _("What happened")
    sides = [
        {"title": title, "outcome": outcome, "handoff": outcome.handoff and TriageReason(outcome.handoff).label}
        for title, outcome in ((before, comparison.before), (_("With the change"), comparison.after))
    ]
    return {"comparison": comparison, "tone": tone, "label": label, "sides": [] if comparison.failed_play else sides}
