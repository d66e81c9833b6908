from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import RecordAdmin
from plumbing.admin.deletion import join_names
from plumbing.admin.display import badge, readable_field
from scenarios.models import ScenarioVersion
from scenarios.models.history import ScenarioChange
from scenarios.models.scenario import ScenarioContent
from scenarios.tools.catalogue import tool_title
from workbench.access import may_change_what_is_live

_LISTS = ["keyword_list", "exclusion_list", "example_list", "tool_list"]
READ_ONLY_CONTENT = [
    "name",
    "description",
    "instructions",
    *_LISTS,
    "follow_up_minutes",
    "follow_up_text",
    "priority",
    "policy",
]


def with_was_live(versions: QuerySet[ScenarioVersion]) -> QuerySet[Any]:
    """A version that was frozen for an experiment has a number, but no publication in the history."""
    return versions.annotate(was_live=Exists(ScenarioChange.objects.filter(version=OuterRef("pk"))))


class ReadsContent:
    """Shows the lists of a scenario or a version, which the admin would show as JSON."""

    content_lists = _LISTS
    example_list = readable_field(ScenarioVersion, "examples")

    @admin.display(description=_("keywords"))
    def keyword_list(self, content: ScenarioContent) -> str:
        return join_names(content.keywords) or "-"

    @admin.display(description=_("words that rule it out"))
    def exclusion_list(self, content: ScenarioContent) -> str:
        return join_names(content.exclusions) or "-"

    @admin.display(description=_("tools"))
    def tool_list(self, content: ScenarioContent) -> str:
        waiting = gettext("%(tool)s (only when the customer asks)")
        titles = {name: tool_title(name) for name in content.tools}
        shown = (waiting % {"tool": t} if content.waits_to_be_asked(name) else t for name, t in titles.items())
        return join_names(shown) or "-"


@admin.register(ScenarioVersion)
class ScenarioVersionAdmin(ReadsContent, RecordAdmin):
    introduction = _("Each time a scenario is published, a copy is kept here. Open one to read it or to restore it.")
    when_empty = _("Publish a scenario, and its first version will show here.")
    inbox_paths = ("scenario__inboxes", "scenario__default_in")
    shows_unused_to_all = True
    list_display = ["__str__", "published", "author", "shown_note"]
    list_select_related = ["published_by"]
    list_filter = ["scenario"]
    fields = ["scenario", "number", "published", "author", "shown_note", *READ_ONLY_CONTENT]
    change_form_outer_before_template = "admin/scenario_editor/version_status.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return with_was_live(super().get_queryset(request))

    @admin.display(description=_("published"))
    def published(self, version: Any) -> str:
        if version.was_live:
            return date_format(localtime(version.published_at), "DATETIME_FORMAT")
        return badge(_("Only for an experiment"), "info")

    @admin.display(description=_("author"))
    def author(self, version: ScenarioVersion) -> object:
        return version.published_by or "-"

    @admin.display(description=_("note"))
    def shown_note(self, version: ScenarioVersion) -> str:
        return version.shown_note or "-"

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        context["may_publish"] = may_change_what_is_live(request.user, context["original"].scenario)
        return super().render_change_form(request, context, *args, **kwargs)
