"""The "Test connection" page. It posts each step on its own, so that it can show what it is waiting for."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from conversations.alarms import clear_alarm
from conversations.engine.trials import is_answering
from conversations.models import Agent, Conversation, Inbox
from plumbing.access import is_administrator
from plumbing.admin.filters import as_id
from plumbing.diagnostics.checks import Check, Level
from workbench.connection_tests.plans import PLANNERS, Plan
from workbench.connection_tests.readiness import check_workers
from workbench.connection_tests.trial import play_trial_turn, report_trial


@dataclass(frozen=True)
class Progress:
    checks: list[Check]
    doing: str = ""
    next: dict[str, int] = field(default_factory=dict)  # What the page posts to go on. Empty at the end.

    @property
    def has_failed(self) -> bool:
        return any(check.level == Level.FAILED for check in self.checks)


def run_step(plan: Plan, number: int, *, by: User, now: datetime) -> Progress:
    found = Progress(plan.steps[number].run())
    if found.has_failed:
        return found
    if number + 1 < len(plan.steps):
        return Progress(found.checks, plan.steps[number + 1].doing, {"step": number + 1})
    if plan.trial_inbox:
        trial = play_trial_turn(plan.trial_inbox, by=by, now=now)
        return Progress(found.checks, _("Playing a trial turn…"), {"trial": trial.pk})
    return found


def follow_trial(trial: Conversation, agent: Agent, *, now: datetime) -> Progress:
    # Asked first: an answer that lands while the rest is read then costs one more request, and is never missed.
    is_busy = is_answering(trial.pk)
    found = Progress(report_trial(trial, agent) + (check_workers(now=now) if is_busy else []))
    if found.has_failed or not is_busy:
        return found
    doing = _("Waiting for the agent, which has up to %(seconds)s s…") % {"seconds": agent.timeout_seconds}
    return Progress(found.checks, doing, {"trial": trial.pk})


@require_http_methods(["GET", "POST"])
def connection_test(request: Any, pk: int, model: type[Model]) -> HttpResponse:
    pages = admin.site.get_model_admin(model)
    if not is_administrator(request.user) or not pages.has_change_permission(request):
        raise PermissionDenied
    row: Any = get_object_or_404(pages.get_queryset(request), pk=pk)
    if not connection_test_url(request, row):
        raise PermissionDenied
    if request.method == "GET":
        context = {
            **admin.site.each_context(request),
            "title": _("Test connection"),
            "test": describe_test(request, row),
            "agent_test_url": isinstance(row, Inbox) and connection_test_url(request, row.agent),
        }
        return TemplateResponse(request, "admin/connections/page.html", context)

    plan = PLANNERS[model](row, request.user)
    progress = _advance(request, row, plan)
    if not progress.next and not progress.has_failed:
        clear_alarm(plan.alarm, row.slug, now=timezone.now())
    is_trial, has_warning = "trial" in request.POST, any(check.level == Level.WARNING for check in progress.checks)
    context = {
        **vars(progress),
        "is_trial": is_trial,
        "has_failed": progress.has_failed,
        "has_warning": has_warning,
        "was_warned": "warned" in request.POST or (has_warning and not is_trial),  # By a check that stays on the page.
    }
    return TemplateResponse(request, "admin/connections/step.html", context)


def describe_test(request: HttpRequest, row: Model) -> dict[str, Any]:
    """What `admin/connections/test.html` needs to run a row's test inside any page."""
    doing = PLANNERS[type(row)](row, request.user).steps[0].doing
    return {"row": row, "url": connection_test_url(request, row), "doing": doing, "next": {"step": 0}}


def connection_test_url(request: HttpRequest, row: Model | None) -> str:
    """Empty unless the row has a test and this person may run it. Its findings quote addresses and raw errors."""
    if row is None or type(row) not in PLANNERS or not is_administrator(request.user):
        return ""
    if not admin.site.get_model_admin(type(row)).has_change_permission(request, row):
        return ""
    return reverse(f"workbench:test-{row._meta.model_name}", args=[row.pk])


def _advance(request: Any, row: Any, plan: Plan) -> Progress:
    step, trial = request.POST.get("step"), as_id(request.POST.get("trial"))
    if step in map(str, range(len(plan.steps))):
        return run_step(plan, int(step), by=request.user, now=timezone.now())
    if plan.trial_inbox and trial is not None:
        own = Conversation.with_trials.filter(trial__by=request.user, inbox__agent=row)
        return follow_trial(get_object_or_404(own, pk=trial), row, now=timezone.now())
    raise BadRequest("The test has no such step.")
