from collections.abc import Callable
from typing import Any

from django import template
from django.utils import timezone
from django.utils.module_loading import import_string

from conversations.alarms import work_problem
from plumbing.outages import disk_warning

_FILTERS = {
    "elapsed": "plumbing.admin.display",
    "is_served": "scenarios.serving",
    "label_badge": "conversations.admin.badges",
    "page_url": "plumbing.admin.display",
    "readable": "plumbing.admin.display",
    "source_list": "guardrails.admin.verdicts",
    "status_badge": "conversations.admin.badges",
    "tool_title": "scenarios.tools.catalogue",
    "why_not_served": "scenarios.serving",
    "with_faults": "guardrails.admin.verdicts",
}

register = template.Library()


def _imported_when_used(path: str) -> Callable[..., Any]:
    """Importing the theme loads every tag library, so a library that imported admin code would make a cycle."""

    def apply(value: Any, argument: Any = None) -> Any:
        return import_string(path)(value) if argument is None else import_string(path)(value, argument)

    return apply


for _name, _module in _FILTERS.items():
    register.filter(_name, _imported_when_used(f"{_module}.{_name}"))


@register.simple_tag(takes_context=True)
def trial_form(context: Any) -> Any:
    return import_string("workbench.admin.try_a_reply.TrialForm")(user=context["request"].user)


@register.simple_tag(takes_context=True)
def standing_problems(context: Any) -> dict[str, Any]:
    alarms = import_string("conversations.admin.alarms.banner_alarms")(context["request"])
    work = work_problem(now=timezone.now()) or disk_warning()
    return {"work": work, "alarms": alarms, "count": len(alarms) + bool(work)}


@register.simple_tag(takes_context=True)
def mode_switches(context: Any) -> Any:
    return import_string("conversations.admin.modes.switches_of")(context["request"].user)


@register.simple_tag(takes_context=True)
def inboxes_not_live(context: Any) -> Any:
    return import_string("conversations.admin.modes.not_live")(context["request"].user)


@register.simple_tag(takes_context=True)
def playground_form(context: Any, scenario: Any) -> Any:
    return import_string("workbench.playground.views.panel_form")(context["request"], scenario)


@register.simple_tag
def trigger_warnings(scenario: Any, user: Any) -> list[str]:
    return import_string("workbench.triggers.warnings.trigger_warnings")(scenario, user)


@register.simple_tag(takes_context=True)
def address_of_test(context: Any, row: Any) -> Any:
    return import_string("workbench.connection_tests.views.connection_test_url")(context["request"], row)
