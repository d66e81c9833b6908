"""The pages before an experiment: which scenario, against what, and for which goal."""

from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import formats, timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from conversations.models import Experiment, Inbox, Label
from plumbing.access import may_affect
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.display import page_url
from plumbing.database import write_transaction
from scenarios.editing import lock_scenario
from scenarios.models import Scenario, ScenarioVersion
from scenarios.publishing import content_digest, freeze_candidate
from workbench.access import accessible_scenarios, get_scenario_or_404
from workbench.experiments.challengers import Challenger, compare_arms, list_challengers
from workbench.experiments.control import create_experiment, start
from workbench.experiments.forms import StartForm
from workbench.experiments.under_test import open_experiments
from workbench.rehearsals.drafts import DraftChanged, ReasonNeeded, rehearse_draft
from workbench.rehearsals.reports import build_run_report
from workbench.rehearsals.results_page import results_context

_MOST_LABELS_OFFERED = 100


def choose_scenario_page(request: Any) -> HttpResponse:
    live = accessible_scenarios(request).filter(enabled=True).exclude(live_version=None)
    context = {
        **admin.site.each_context(request),
        "title": _("New experiment"),
        "scenarios": live.filter(
            Q(pk__in=Inbox.objects.values("scenarios")) | Q(pk__in=Inbox.objects.values("default_scenario"))
        ),
    }
    return TemplateResponse(request, "admin/experiments/choose.html", context)


def start_page(request: Any, pk: int) -> HttpResponse:
    scenario = get_scenario_or_404(request, pk, "publish")
    own = [inbox for inbox in scenario.inboxes_using() if may_affect(request.user, [inbox.pk])]
    rivals = [one for one in open_experiments(scenario) if one.inbox in own]
    free = [inbox for inbox in own if inbox.pk not in {one.inbox_id for one in rivals}]
    context = {
        **admin.site.each_context(request),
        "title": _("Test “%(name)s”") % {"name": scenario},
        "scenario": scenario,
        "rivals": rivals,
        "is_in_use": bool(scenario.live_version and scenario.enabled and own),
    }
    if context["is_in_use"] and free:
        challengers = list_challengers(scenario, accessible_scenarios(request))
        chosen = next((one for one in challengers if one.key == request.GET.get("against", "draft")), None)
        context |= {"has_room": True, "challengers": challengers, "chosen": chosen}
        if chosen:
            form = _form(request, scenario, chosen, free)
            if "_rehearse" not in request.POST and form.is_valid() and _start(request, form, chosen):
                return redirect(page_url(form.instance))
            context |= {"form": form, **_preview(request, scenario, chosen, free)}
    return TemplateResponse(request, "admin/experiments/start.html", context)


def _form(request: Any, scenario: Scenario, chosen: Challenger, inboxes: list[Inbox]) -> StartForm:
    today = formats.date_format(timezone.localdate(), "SHORT_DATE_FORMAT")
    return StartForm(
        request.POST if request.method == "POST" else None,
        instance=Experiment(scenario_a=scenario, scenario_b=chosen.scenario),
        initial={"name": f"{Truncator(scenario.name).chars(150)}, {today}"},
        inboxes=inboxes,
    )


def _start(request: Any, form: StartForm, chosen: Challenger) -> bool:
    experiment = form.instance
    experiment.weight_a, experiment.weight_b = form.weights()
    seen = {"digest": request.POST.get("digest", ""), "reason": form.cleaned_data["reason"]}
    try:
        create_and_start(experiment, chosen.version, **seen, now=timezone.now(), by=request.user)
    except DraftChanged:
        form.add_error(None, _("Nothing was started: B was edited after you opened this page. Check it again below."))
    except ReasonNeeded:
        form.add_error(None, _("Nothing was started: the rehearsals have not all passed. To go ahead, give a reason."))
    except ValidationError as error:
        form.add_error(None, error.messages)
    else:
        messages.success(request, _("The experiment is running."))
    return not form.errors


def _preview(request: Any, scenario: Scenario, chosen: Challenger, inboxes: list[Inbox]) -> dict[str, Any]:
    preview = {
        "digest": content_digest(chosen.content),
        "differences": compare_arms(scenario.live_version, chosen.content),
        "without_a_model": [inbox for inbox in inboxes if inbox.agent.kind == "faq"],
        "known_labels": accessible_rows(request, Label)[:_MOST_LABELS_OFFERED],
    }
    if chosen.version:
        return preview
    now = timezone.now()
    run = rehearse_draft(chosen.scenario, now=now, by=request.user, afresh="_rehearse" in request.POST)
    return preview | results_context(request, build_run_report(run, now=now))


def create_and_start(
    experiment: Experiment,
    version_b: ScenarioVersion | None,
    *,
    digest: str,
    reason: str,
    now: datetime,
    by: User,
) -> None:
    """Create and start it. Without `version_b`, B is a draft, which must pass its rehearsals as for publishing."""
    excuse = ""
    if version_b is None:
        report = build_run_report(rehearse_draft(experiment.scenario_b, now=now, by=by), now=now)
        if not report.has_passed:
            if not reason:
                raise ReasonNeeded(report)
            excuse = _("Started without passing the rehearsals: %(reason)s") % {"reason": reason}
    with write_transaction():
        held = {pk: lock_scenario(pk) for pk in sorted({experiment.scenario_a_id, experiment.scenario_b_id})}
        draft = held[experiment.scenario_b_id]
        if content_digest(version_b or draft) != digest:
            raise DraftChanged
        if excuse and draft.has_unpublished_changes:
            version_b = freeze_candidate(draft, now=now, by=by, note=excuse)
        create_experiment(experiment, version_b=version_b, now=now, by=by)
        start(experiment, now=now, by=by)
