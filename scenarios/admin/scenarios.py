from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import PostAction
from plumbing.admin.deleting import PlainDeletionAdmin, names
from plumbing.admin.display import badge, list_url, page_url
from plumbing.admin.inbox_choice import InboxChoiceAdmin
from scenarios.admin.scenario_form import ScenarioForm
from scenarios.admin.versions import tool_titles
from scenarios.models import CONTENT_FIELDS, Scenario
from scenarios.publishing import publish, restore

_VERSIONS_SHOWN = 10


def publish_draft(request: Any, scenario: Scenario) -> None:
    was_live = scenario.live_version
    version = publish(scenario, now=timezone.now(), by=request.user)
    if version == was_live:
        messages.info(request, gettext("Saved. This text is already live, so there was nothing new to publish."))
    else:
        messages.success(request, gettext("Published as version %(number)d.") % {"number": version.number})


def restore_version(request: Any, scenario: Scenario) -> None:
    number = request.POST.get("number", "")
    old = scenario.versions.filter(number=number).first() if number.isdecimal() and len(number) < 10 else None
    if old is None:
        messages.error(request, gettext("This scenario has no such version."))
        return
    new = restore(old, now=timezone.now(), by=request.user)
    text = gettext("Version %(old)d is back, and is live as version %(new)d.")
    messages.success(request, text % {"old": old.number, "new": new.number})


def inboxes_using(scenario: Any) -> list[Any]:
    return list(dict.fromkeys([*scenario.default_in.all(), *scenario.inboxes.all()]))


@admin.register(Scenario)
class ScenarioAdmin(InboxChoiceAdmin, PlainDeletionAdmin):
    introduction = _("A scenario tells the bot how to handle one subject. Its keywords decide which messages it gets.")
    deletion_effect = _("Its draft and all its versions will be deleted.")
    form = ScenarioForm
    warn_unsaved_form = True
    inbox_choice_permission = "publish"
    list_display = ["name", "live", "draft", "keyword_list", "used_in"]
    search_fields = ["name", "description", "instructions"]
    readonly_fields = ["keyword_list", "example_list", "tool_list"]
    fieldsets = [
        (None, {"fields": ["name", "instructions", "keywords", "tools"]}),
        (_("Where it is used"), {"fields": ["enabled", "inboxes"]}),
        (_("Advanced"), {"classes": ["collapse"], "fields": ["description", "examples", "priority", "policy", "slug"]}),
    ]
    post_actions = (PostAction("publish", publish_draft, "publish"), PostAction("restore", restore_version, "publish"))

    @admin.display(description=_("live version"))
    def live(self, scenario: Scenario) -> str:
        if scenario.live_version is None:
            return badge(_("Never published"))
        if not scenario.enabled:
            return badge(_("Switched off"))
        return badge(gettext("Version %(number)s") % {"number": scenario.live_version.number}, "good")

    @admin.display(description=_("draft"))
    def draft(self, scenario: Scenario) -> str:
        return badge(_("Unpublished changes"), "warning") if scenario.has_unpublished_changes else gettext("No changes")

    @admin.display(description=_("keywords"))
    def keyword_list(self, scenario: Scenario) -> str:
        return Truncator(names(scenario.keywords)).chars(80) or "-"

    @admin.display(description=_("example messages"))
    def example_list(self, scenario: Scenario) -> str:
        return "\n".join(scenario.examples)

    @admin.display(description=_("tools"))
    def tool_list(self, scenario: Scenario) -> str:
        return tool_titles(scenario.tools)

    @admin.display(description=_("Used in"))
    def used_in(self, scenario: Scenario) -> str:
        return names(inboxes_using(scenario)) or badge(_("No inbox"), "warning")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Scenario]:
        return (
            super()
            .get_queryset(request)
            .select_related("policy", "live_version__policy")
            .prefetch_related("inboxes", "default_in")
        )

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            return super().get_fieldsets(request, obj)
        shown = [
            "name",
            "description",
            "instructions",
            "keyword_list",
            "example_list",
            "tool_list",
            "priority",
            "policy",
        ]
        return [(None, {"fields": shown})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # The switch is no part of the draft: customers feel it at once.
        return [*self.readonly_fields, *([] if self.may(request, "publish") else ["enabled"])]

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if scenario := context["original"]:
            # A form with errors has written what was typed onto its instance.
            saved = self.get_queryset(request).get(pk=scenario.pk)
            versions = saved.versions.select_related("published_by").defer("instructions")[:_VERSIONS_SHOWN]
            context |= {"saved": saved, "versions": versions, "used_in": inboxes_using(saved)}
            context["without_a_model"] = [inbox for inbox in context["used_in"] if inbox.agent.kind == "faq"]
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Scenario, form: Any, change: bool) -> None:
        if "_publish" in request.POST and not self.may(request, "publish"):
            raise PermissionDenied
        # Never `live_version`: a colleague may have published since this row was read.
        obj.save(update_fields=[*CONTENT_FIELDS, "slug", "enabled", "updated_at"] if change else None)

    def response_add(self, request: HttpRequest, obj: Scenario, post_url_continue: Any = None) -> HttpResponse:
        return self.response_change(request, obj)

    def response_change(self, request: HttpRequest, obj: Scenario) -> HttpResponse:
        if "_publish" in request.POST:
            publish_draft(request, obj)
        elif obj.has_unpublished_changes:
            messages.success(request, gettext("Draft saved. Customers will not see it until it is published."))
        else:
            messages.success(request, gettext("Saved."))
        may_see = self.has_view_or_change_permission(request, obj)
        return HttpResponseRedirect(page_url(obj) if may_see else list_url(Scenario, "add"))

    def why_not_delete(self, row: Any) -> str:
        if inboxes := names(row.default_in.all()):
            return gettext("It is the default scenario of %(names)s. Choose another there first.") % {"names": inboxes}
        if row.versions.filter(turns__isnull=False).exists():
            return gettext("It has answered customers, and their conversations refer to it. Switch it off instead.")
        return ""
