from typing import Any

from django import template
from django.utils.module_loading import import_string

register = template.Library()


@register.simple_tag
def trigger_warnings(scenario: Any, user: Any) -> list[str]:
    """Imported when used, because the theme loads every tag library while the admin is still being imported."""
    return import_string("workbench.triggers.warnings.trigger_warnings")(scenario, user)
