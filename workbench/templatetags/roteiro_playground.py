from typing import Any

from django import template
from django.utils.module_loading import import_string

register = template.Library()


@register.simple_tag(takes_context=True)
def playground_form(context: Any, scenario: Any) -> Any:
    return import_string("workbench.playground.views.panel_form")(context["request"], scenario)
