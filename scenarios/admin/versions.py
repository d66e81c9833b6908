from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from plumbing.admin.base import RecordAdmin
from plumbing.admin.deleting import names
from plumbing.admin.display import readable_field
from scenarios.models import ScenarioVersion
from scenarios.tools import TOOLS


def tool_title(name: str) -> str:
    """A record may name a tool that no longer exists, or that an agent made up."""
    return str(TOOLS[name].title) if name in TOOLS else name


def tool_titles(tools: list[str]) -> str:
    return names(map(tool_title, tools)) or "-"


@admin.register(ScenarioVersion)
class ScenarioVersionAdmin(RecordAdmin):
    introduction = _("Each time a scenario is published, a copy is kept here. Open one to read it or to restore it.")
    list_display = ["__str__", "published_at", "published_by", "note"]
    list_select_related = ["published_by"]
    list_filter = ["scenario"]
    fields = [
        "scenario",
        "number",
        "published_at",
        "published_by",
        "note",
        "name",
        "description",
        "instructions",
        "keyword_list",
        "example_list",
        "tool_list",
        "priority",
        "policy",
    ]
    change_form_outer_before_template = "admin/scenarios/scenarioversion/status.html"

    example_list = readable_field(ScenarioVersion, "examples")

    @admin.display(description=_("keywords"))
    def keyword_list(self, version: ScenarioVersion) -> str:
        return names(version.keywords) or "-"

    @admin.display(description=_("tools"))
    def tool_list(self, version: ScenarioVersion) -> str:
        return tool_titles(version.tools)
