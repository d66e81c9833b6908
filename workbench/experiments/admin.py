"""The admin of experiments: the list, the buttons, and the URLs of each one's pages."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.models import Experiment
from plumbing.admin.base import PostAction
from plumbing.admin.deletion import PlainDeletionAdmin
from plumbing.admin.display import badge, page_url
from workbench.access import may_change_what_is_live
from workbench.experiments import control
from workbench.experiments.forms import SharesForm
from workbench.experiments.promote_page import promote_page
from workbench.experiments.results_page import results_page
from workbench.experiments.start_page import choose_scenario_page
from workbench.experiments.status import status_badge, with_safety_stops


def _button(name: str, verb: Callable[..., None], done: StrOrPromise) -> PostAction:
    return PostAction(name, lambda request, experiment: _run_action(request, done, verb, experiment), "publish")


def _run_action(request: Any, done: StrOrPromise, verb: Callable[..., None], *arguments: Any) -> None:
    try:
        verb(*arguments, now=timezone.now(), by=request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, str(done))


def _back_to_a(request: Any, experiment: Experiment) -> None:
    if not (experiment.is_a_published or may_change_what_is_live(request.user, experiment.scenario_a)):
        raise PermissionDenied  # It would publish A in inboxes that are not theirs.
    _run_action(request, _("The experiment has ended. Everyone gets A."), control.back_to_a, experiment)


def _change_shares(request: Any, experiment: Experiment) -> None:
    form = SharesForm(request.POST)
    if form.is_valid():
        done = _("The shares are changed for new customers. Whoever already has a version keeps it.")
        _run_action(request, done, control.change_shares, experiment, *form.weights())
    else:
        messages.error(request, str(form.errors["percent_b"][0]))


_BUTTONS = (
    _button("start", control.start, _("The experiment is running.")),
    _button("pause", control.pause, _("The experiment is paused. Everyone gets A from their next message.")),
    _button("switch_to_b", control.switch_to_b, _("Everyone gets B from their next message.")),
    PostAction("back_to_a", _back_to_a, "publish"),
    _button("end", control.end, _("The experiment has ended. Everyone gets the published version.")),
    PostAction("shares", _change_shares, "publish"),
)


@admin.register(Experiment)
class ExperimentAdmin(PlainDeletionAdmin):
    introduction = _(
        "An experiment gives some customers version A of a scenario and others version B, and tells you which does "
        "better."
    )
    when_empty = _("Change a scenario's draft, then press “Test this draft against the live version” in its editor.")
    deletion_effect = _("Its results and its log will be deleted. The scenario and the conversations stay as they are.")
    inbox_paths = ("inbox",)
    list_display = ["name", "standing", "scenario", "inbox", "customers", "started_at"]
    list_select_related = ["inbox", "scenario_a"]
    ordering = ["-pk"]
    search_fields = ["name", "scenario_a__name"]
    post_actions = _BUTTONS

    def may(self, request: HttpRequest, permission: str) -> bool:
        """Running an experiment decides what customers meet, as publishing does."""
        may_publish = request.user.has_perm("scenarios.publish_scenario")
        return may_publish or (permission == "view" and super().may(request, "view"))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # Its goal and its versions are fixed before the start.

    def get_queryset(self, request: HttpRequest) -> QuerySet[Experiment]:
        return with_safety_stops(super().get_queryset(request)).annotate(customer_count=Count("assignments"))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.promote_view)
        return [path("<int:pk>/promote/", view, name="conversations_experiment_promote"), *super().get_urls()]

    @admin.display(description=_("status"))
    def standing(self, experiment: Experiment) -> str:
        status = status_badge(experiment)
        return status + badge(_("Simulated"), "info") if experiment.is_simulated else status

    @admin.display(description=_("scenario"))
    def scenario(self, experiment: Experiment) -> str:
        return experiment.scenario_a.name

    @admin.display(description=_("customers"))
    def customers(self, experiment: Any) -> int:
        return experiment.customer_count

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return choose_scenario_page(request)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.method not in ("GET", "HEAD"):
            return HttpResponseNotAllowed(["GET", "HEAD"])
        if (experiment := self.get_object(request, object_id)) is None:
            return self._get_obj_does_not_exist_redirect(request, self.opts, object_id)
        return results_page(request, experiment)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect(page_url(self._open(request, object_id, "view")) + "#log")

    def promote_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return promote_page(request, self._open(request, str(pk), "publish"))

    def why_not_delete(self, row: Experiment) -> str:
        return "" if row.ended_at else gettext("It has not ended. Press “Back to A” on its page first.")

    def _open(self, request: HttpRequest, pk: str, permission: str) -> Experiment:
        if not self.may(request, permission):
            raise PermissionDenied
        if (experiment := self.get_object(request, pk)) is None:
            raise Http404
        return experiment
