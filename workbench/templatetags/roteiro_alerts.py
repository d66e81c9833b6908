"""Admin code is imported when it is used: see `roteiro_admin`."""

from typing import Any

from django import template
from django.utils.module_loading import import_string

register = template.Library()


@register.simple_tag(takes_context=True)
def mode_switches(context: Any) -> Any:
    return import_string("conversations.admin.modes.switches_of")(context["request"].user)


@register.simple_tag(takes_context=True)
def inboxes_not_live(context: Any) -> Any:
    return import_string("conversations.admin.modes.not_live")(context["request"].user)
