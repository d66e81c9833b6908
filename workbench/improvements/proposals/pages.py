"""A proposal's pages. Opening one never calls a model, and none changes an article or a scenario."""

from contextlib import suppress
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from conversations.models import Conversation
from plumbing.access import filter_accessible, is_administrator, is_limited
from plumbing.database import write_transaction
from plumbing.diff import FieldChange, compare_items, compare_texts
from plumbing.jobs.workers import a_worker_is_alive
from scenarios.models import Article, KnowledgeBase, Scenario
from workbench.access import accessible_inboxes, accessible_scenarios, may_change_draft, may_see
from workbench.improvements.cases import Cause
from workbench.improvements.causes import find_cause
from workbench.improvements.changes import OutOfDate, fit_article, fit_fields
from workbench.improvements.proposals.cost import Cost, estimate_cost
from workbench.improvements.proposals.forms import ProposalForm
from workbench.improvements.proposals.jobs import propose_staff_answer, request_proposal
from workbench.improvements.proposals.material import FIXABLE_KINDS, material_for_cause, material_for_wish
from workbench.improvements.proposals.notes import WARNINGS, group_notes
from workbench.model_requests import providers_for
from workbench.models.proposal import Proposal
from workbench.models.suggestion import Problem
from workbench.teaching.view_helpers import posted_data

State = Proposal.State
_MOST_LISTED = 5


def proposal_offer(request: HttpRequest, cause: Cause) -> dict[str, Any] | None:
    """For a cause's page: its open proposals, and the ways to get one."""
    if cause.kind not in FIXABLE_KINDS or not may_propose(request):
        return None
    material = material_for_cause(cause, now=timezone.now())
    proposals = Proposal.objects.filter(inbox=cause.inbox, cause_key__in=cause.keys).order_by("-pk")
    return {
        "proposals": proposals.exclude(state__in=[State.EMPTY, State.DISCARDED])[:_MOST_LISTED],
        "cost": estimate_cost(material) if providers_for(cause.inbox) else None,
        "has_staff_answer": bool(material.staff_sentences) and not material.is_about_routing,
    }


@require_POST
def propose(request: Any, inbox_id: int) -> HttpResponse:
    if not may_propose(request):
        raise PermissionDenied
    inbox, now = get_object_or_404(accessible_inboxes(request.user), pk=inbox_id), timezone.now()
    cause = find_cause(inbox, request.POST.get("cause", ""), now=now)
    if cause is None or cause.kind not in FIXABLE_KINDS:
        messages.info(request, _("These conversations are no longer among what to improve."))
        return redirect("workbench:improvements")
    if "staff_answer" in request.POST:
        return redirect(propose_staff_answer(cause, by=request.user, now=now))
    return redirect(request_proposal(inbox, cause_key=cause.key, by=request.user, now=now))


@require_GET
def show(request: HttpRequest, pk: int) -> HttpResponse:
    proposal = get_proposal_or_404(request, pk)
    is_open = proposal.state in (State.READY, State.EMPTY)
    context = {
        **_describe(request, proposal),
        "may_edit": proposal.state == State.READY and _may_edit(request, proposal),
        "cost": _cost_of_asking_again(proposal) if is_open and _may_edit(request, proposal) else None,
        "is_shared": _is_shared(proposal),
        "back": _origin_url(proposal),
    }
    return _render_page(request, "proposal", title=_("Proposal"), **context)


@require_GET
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    proposal, is_in_editor = get_proposal_or_404(request, pk), "editor" in request.GET
    if not (proposal.is_under_way or is_in_editor):
        return HttpResponse(headers={"HX-Refresh": "true"})
    context = {**_describe(request, proposal), "is_in_editor": is_in_editor}
    return TemplateResponse(request, "admin/improvements/proposal_progress.html", context)


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    proposal = _get_editable(request, pk)
    if proposal.state != State.READY:
        return redirect(proposal)
    form = ProposalForm(posted_data(request), proposal=proposal)
    if not form.is_valid():
        return _render_page(request, "proposal_edit", title=_("Edit the proposal"), proposal=proposal, form=form)
    with write_transaction():
        is_ready = Proposal.objects.select_for_update(no_key=True).filter(pk=pk, state=State.READY).first()
        if is_ready and form.change != proposal.change:
            proposal.change, proposal.updated_at = form.change, timezone.now()
            proposal.model = proposal.reason = ""  # It is now staff's own.
            proposal.save()
    return redirect(proposal)


@require_POST
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    proposal = _get_editable(request, pk)
    with write_transaction():
        if Proposal.objects.filter(pk=pk).exclude(state=State.ACCEPTED).update(state=State.DISCARDED):
            messages.success(request, _("The proposal was discarded. Nothing has changed."))
    return redirect(_origin_url(proposal))


@require_POST
def ask_again(request: Any, pk: int) -> HttpResponse:
    old = _get_editable(request, pk)
    if not (old.wish or old.cause_key):
        return redirect(old)
    wanted: dict[str, Any] = {"wish": old.wish, "scenario": old.scenario} if old.wish else {"cause_key": old.cause_key}
    return redirect(request_proposal(old.inbox, **wanted, by=request.user, now=timezone.now()))


def get_proposal_or_404(request: HttpRequest, pk: int) -> Proposal:
    if not may_see(request, Scenario):
        raise PermissionDenied
    proposals = filter_accessible(Proposal.objects.select_related("inbox", "scenario"), request.user, ["inbox"])
    proposal = get_object_or_404(proposals, pk=pk)
    if not (proposal.wish or (may_see(request, Conversation) and may_see(request, Article))):
        raise PermissionDenied
    if proposal.scenario_id and not accessible_scenarios(request).filter(pk=proposal.scenario_id).exists():
        raise Http404
    return proposal


def _get_editable(request: HttpRequest, pk: int) -> Proposal:
    proposal = get_proposal_or_404(request, pk)
    if not _may_edit(request, proposal):
        raise PermissionDenied
    return proposal


def may_propose(request: HttpRequest) -> bool:
    may_read = all(may_see(request, model) for model in (Conversation, Article))
    return may_read and request.user.has_perm("scenarios.change_scenario")


def _may_edit(request: HttpRequest, proposal: Proposal) -> bool:
    """Accepting one takes more: the right to change what it changes."""
    return may_change_draft(request, proposal.scenario) if proposal.wish and proposal.scenario else may_propose(request)


def _describe(request: HttpRequest, proposal: Proposal) -> dict[str, Any]:
    notes = group_notes(proposal.notes)
    return {
        "proposal": proposal,
        "changes": _compare(proposal),
        "warnings": [note for note in notes if note[0] in WARNINGS],
        "refusals": [note for note in notes if note[0] not in WARNINGS],
        "problem": proposal.problem and Problem(proposal.problem).label,
        "detail": is_administrator(request.user) and not is_limited(request.user) and proposal.detail,
        "is_stalled": proposal.is_under_way and not a_worker_is_alive(now=timezone.now()),
    }


def _compare(proposal: Proposal) -> list[FieldChange]:
    """An open proposal is compared with what is there now. If it no longer fits, the replay's panel says so."""
    change = proposal.change
    model: type[Model] = Article if change.article else Scenario
    before, after = proposal.article_before or change.fields_before, proposal.article or change.fields
    with suppress(OutOfDate):
        if proposal.state == State.READY and change.article_before:
            article = Article.objects.filter(pk=change.article_before.article_id or 0).first()
            after, before = vars(fit_article(change, article)), vars(article)
        elif proposal.state == State.READY and change.fields:
            after, before = fit_fields(change, proposal.scenario), vars(proposal.scenario)
    fields = (field for field in model._meta.fields if field.name in after)
    return [one for field in fields if (one := _compare_field(field, before.get(field.name), after[field.name]))]


def _compare_field(field: Any, before: Any, after: Any) -> FieldChange | None:
    is_list = not isinstance(after, str)
    pieces = compare_items(before or (), after) if is_list else compare_texts(before or "", after)
    is_shown = field.name in ("question", "answer") or any(piece.kind in ("added", "removed") for piece in pieces)
    return FieldChange(field.name, field.verbose_name, pieces, is_list) if is_shown else None


def _cost_of_asking_again(proposal: Proposal) -> Cost | None:
    if not providers_for(proposal.inbox):
        return None
    if proposal.wish and proposal.scenario:
        return estimate_cost(material_for_wish(proposal.inbox, proposal.scenario, proposal.wish))
    cause = find_cause(proposal.inbox, proposal.cause_key, now=timezone.now()) if proposal.cause_key else None
    return estimate_cost(material_for_cause(cause, now=timezone.now())) if cause else None


def _is_shared(proposal: Proposal) -> bool:
    if article := proposal.change.article:
        return KnowledgeBase.objects.filter(pk=article.base_id or 0, inboxes__isnull=False).count() > 1
    return bool(proposal.fields and proposal.scenario and len(proposal.scenario.inboxes_using()) > 1)


def _origin_url(proposal: Proposal) -> str:
    if proposal.wish:
        return reverse("admin:scenarios_scenario_change", args=[proposal.scenario_id])
    if proposal.cause_key and proposal.state != State.ACCEPTED:
        return reverse("workbench:cause", args=[proposal.inbox_id, proposal.cause_key])
    return f"{reverse('workbench:improvements')}?inbox={proposal.inbox_id}"


def _render_page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return TemplateResponse(request, f"admin/improvements/{name}.html", {**admin.site.each_context(request), **context})
