from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import get_template
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from plumbing.access import is_limited, may_affect
from plumbing.admin.base import PostAction, folded, without_fields
from plumbing.admin.deletion import PlainDeletionAdmin, join_names
from plumbing.admin.display import badge, list_url, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin, inbox_names, used_in_column
from scenarios.editing import clone_scenario, save_draft, set_enabled
from scenarios.history import Kind, record_change, snapshot, with_differences
from scenarios.models import Scenario
from scenarios.tools.catalogue import missing_tools_warning
from scenarios.under_test import UnderTest
from workbench.access import may_change_what_is_live
from workbench.experiments.serving import is_served
from workbench.experiments.under_test import (
    apply_experiment_answer,
    experiment_question,
    experiments_involving,
    open_experiments,
)
from workbench.scenario_editor import actions
from workbench.scenario_editor.form import ScenarioForm
from workbench.scenario_editor.versions import READ_ONLY_CONTENT, ReadsContent, with_was_live
from workbench.starters.catalogue import starter_choices, ui_language

_VERSIONS_SHOWN = 5
_CHANGES_A_PAGE = 20


@admin.register(Scenario)
class ScenarioAdmin(ReadsContent, InboxChoiceAdmin, PlainDeletionAdmin):
    introduction = _(
        "A scenario tells the bot how to handle one subject. Its keywords and examples decide which messages it gets."
    )
    deletion_effect = _("Its draft and all its versions will be deleted.")
    when_empty = _("Add one for a subject that customers often ask about, such as bookings.")
    when_unused = ""  # The editor says so for as long as it is true.
    form = ScenarioForm
    change_form_template = "admin/scenario_editor/change_form.html"
    compressed_fields = False  # Labels above the fields, which leaves the instructions the whole column.
    warn_unsaved_form = True
    inbox_paths = ("inboxes", "default_in")
    shows_unused_to_all = True
    search_fields = ["name", "description", "instructions"]
    fieldsets = [
        (None, {"fields": ["name", "instructions", "tools"]}),
        (_("Which messages come here"), {"classes": ["r-triggers"], "fields": ["keywords", "exclusions", "examples"]}),
        (_("Where it is used"), {"fields": ["enabled", "inboxes"]}),
        folded(_("If the customer goes quiet"), ["follow_up_minutes", "follow_up_text"]),
        folded(_("Advanced"), ["description", "priority", "policy", "slug"]),
    ]
    post_actions = (
        PostAction("enable", actions.enable, "publish"),
        PostAction("disable", actions.disable, "publish"),
        PostAction("restore", actions.restore_version, "publish"),
        PostAction("bring_back", actions.bring_draft_back),
    )

    class Media:
        css = {"all": ["roteiro/editor.css"]}

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.clone_view))
        return [path("<int:pk>/clone/", view, name="scenarios_scenario_clone"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Scenario]:
        experiments = experiments_involving(OuterRef("pk"))
        return (
            super()
            .get_queryset(request)
            .select_related("policy", "live_version__policy")
            .prefetch_related("inboxes", "default_in")
            .annotate(is_under_test=Exists(experiments.filter(ended_at=None)))
        )

    def get_list_display(self, request: HttpRequest) -> Any:
        return columns_for(request)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            hidden = () if may_change_what_is_live(request.user, obj or Scenario()) else ("enabled",)
            return without_fields(super().get_fieldsets(request, obj), hidden)
        return [(None, {"fields": READ_ONLY_CONTENT})]

    def may_choose_inboxes(self, request: HttpRequest, obj: Any) -> bool:
        """Until its first publication, routing passes over a scenario, so no customer feels the choice."""
        return self.may(request, "publish") or obj is None or obj.live_version_id is None

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # The switch is no part of the draft: customers feel it at once.
        may_switch = may_change_what_is_live(request.user, obj or Scenario())
        return [*self.content_lists, *([] if may_switch else ["enabled"])]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and may_change_what_is_live(request.user, obj or Scenario())

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"].form
        # A form with errors has written what was typed onto its instance.
        saved: Any = context["original"] and self.get_queryset(request).get(pk=context["original"].pk)
        context["may_publish"] = may_change_what_is_live(request.user, saved or Scenario())
        context["starters"] = [] if saved else starter_choices(ui_language())
        if saved:
            versions = with_was_live(saved.versions.select_related("published_by").defer("instructions"))
            context |= {"saved": saved, "versions": versions[:_VERSIONS_SHOWN], "used_in": saved.inboxes_using()}
            own = [inbox for inbox in context["used_in"] if may_affect(request.user, [inbox.pk])]
            context["default_in"] = inbox_names(request.user, saved.default_in.all())
            context["without_a_model"] = [inbox for inbox in own if inbox.agent.kind == "faq"]
            context["tool_warnings"] = [text for inbox in own if (text := missing_tools_warning(inbox, saved.tools))]
            context["under_test"] = saved.is_under_test and experiment_question(request, open_experiments(saved))
            context["question"] = experiment_question(request, getattr(form, "experiments_cut_off", []))
        return super().render_change_form(request, context, *args, **kwargs)

    def authors_since(self, row: Any, moment: datetime) -> list[str]:
        changes = row.changes.filter(made_at__gt=moment).select_related("by").defer("content")
        return [change.author for change in changes]

    def save_model(self, request: Any, obj: Scenario, form: Any, change: bool) -> None:
        if apply_experiment_answer(request, form.experiments_cut_off):
            set_enabled(obj, on=obj.enabled, now=timezone.now(), by=request.user, despite_experiments=True)
        save_draft(obj, now=timezone.now(), by=request.user)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        inboxes = form.instance.inboxes.order_by("name")
        before = list(inboxes.all())
        super().save_related(request, form, formsets, change)
        if change and list(inboxes.all()) != before:
            note = join_names(form.instance.inboxes_using())
            record_change(form.instance, Kind.MOVED, now=timezone.now(), by=request.user, note=note)

    def response_add(self, request: HttpRequest, obj: Scenario, post_url_continue: Any = None) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Scenario) -> HttpResponse:
        if "_publish" in request.POST:
            return HttpResponseRedirect(reverse("workbench:publish", args=[obj.pk]))
        if "_experiment" in request.POST:
            return HttpResponseRedirect(reverse("workbench:start-experiment", args=[obj.pk]))
        if obj.has_unpublished_changes:
            messages.success(request, gettext("Draft saved. Customers will not see it until it is published."))
        else:
            messages.success(request, gettext("Saved."))
        if "_suggest" in request.POST:
            return HttpResponseRedirect(reverse("workbench:suggest", args=[obj.pk]))
        if not self.has_view_or_change_permission(request, obj):
            return HttpResponseRedirect(list_url(Scenario, "add"))
        return HttpResponseRedirect(page_url(obj) + ("#playground" if "_try" in request.POST else ""))

    def clone_view(self, request: Any, pk: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        source = self._readable(request, str(pk))
        copy = clone_scenario(source, now=timezone.now(), by=request.user)
        messages.success(
            request, gettext("This is the copy. Give it its own name and keywords before it is published.")
        )
        return HttpResponseRedirect(page_url(copy))

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        scenario: Any = self._readable(request, object_id)
        changes = scenario.changes.select_related("by", "version").defer("version__instructions")
        page = Paginator(changes, _CHANGES_A_PAGE).get_page(request.GET.get("page"))
        context = {
            **self.admin_site.each_context(request),
            "title": gettext("History"),
            "opts": self.opts,
            "original": scenario,
            "draft": snapshot(scenario),
            "page": page,
            "is_limited": is_limited(request.user),
            "entries": with_differences(list(page)),
            "may_publish": may_change_what_is_live(request.user, scenario),
        }
        return TemplateResponse(request, "admin/scenario_editor/history.html", context)

    def why_not_delete(self, row: Any) -> str:
        if inboxes := join_names(row.default_in.all()):
            return gettext("It is the default scenario of %(names)s. Choose another there first.") % {"names": inboxes}
        if row.versions.filter(turns__isnull=False).exists():
            return gettext("It has answered customers, and their conversations refer to it. Switch it off instead.")
        if experiments_involving(row).exists():
            return gettext("An experiment refers to it. End and delete the experiment first, or switch it off instead.")
        return ""

    def _action_view(self, action: PostAction) -> Callable[..., HttpResponse]:
        act = super()._action_view(action)

        def view(request: HttpRequest, pk: int) -> HttpResponse:
            try:
                return act(request, pk=pk)
            except UnderTest as refusal:
                context = {
                    **self.admin_site.each_context(request),
                    "title": gettext("Being tested"),
                    "opts": self.opts,
                    "original": self.get_object(request, str(pk)),
                    "question": experiment_question(request, refusal.experiments),
                    "posted": {name: request.POST.get(name, "") for name in ("number", "next")},
                    "is_stopping": action.name == "disable",
                }
                return TemplateResponse(request, "admin/scenario_editor/under_test.html", context)

        return view

    def _readable(self, request: HttpRequest, pk: str) -> Scenario:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (scenario := self.get_object(request, pk)) is None:
            raise Http404
        return scenario


@admin.display(description=_("live version"))
def live(scenario: Any) -> str:
    under_test = badge(_("Being tested"), "info") if scenario.is_under_test else ""
    return format_html("{} {}", _live_badge(scenario), under_test)


def _live_badge(scenario: Any) -> str:
    if scenario.live_version is None:
        return badge(_("Never published"))
    if not scenario.enabled:
        return badge(_("Switched off"))
    if scenario.is_under_test and not is_served(scenario):
        return badge(gettext("Version %(number)s, not in use") % {"number": scenario.live_version.number}, "warning")
    return badge(gettext("Version %(number)s") % {"number": scenario.live_version.number}, "good")


@admin.display(description=_("draft"))
def draft(scenario: Scenario) -> str:
    return badge(_("Unpublished changes"), "warning") if scenario.has_unpublished_changes else gettext("No changes")


@admin.display(description=_("keywords"))
def keyword_list(scenario: Scenario) -> str:
    return Truncator(join_names(scenario.keywords[:40])).chars(80) or "-"


def columns_for(request: Any) -> list[str | Callable[[Scenario], str]]:
    user, template = request.user, get_template("admin/scenario_editor/row_buttons.html")
    may = {verb: user.has_perm(f"scenarios.{verb}_scenario") for verb in ("add", "change", "publish")}

    @admin.display(description=_("actions"))
    def buttons(scenario: Scenario) -> str:
        context = {"scenario": scenario, "may": may, "may_switch": may_change_what_is_live(user, scenario)}
        return template.render(context | {"here": request.get_full_path()})

    used_in = used_in_column(user, Scenario.inboxes_using)
    return ["name", live, draft, keyword_list, used_in, *([buttons] if any(may.values()) else [])]
