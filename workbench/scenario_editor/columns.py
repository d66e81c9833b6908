"""The columns of the list of scenarios."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.template.loader import get_template
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from plumbing.admin.deletion import join_names
from plumbing.admin.display import badge
from plumbing.admin.inbox_choice import used_in_column
from scenarios.models import Scenario
from workbench.access import may_change_what_is_live
from workbench.experiments.serving import is_served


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
