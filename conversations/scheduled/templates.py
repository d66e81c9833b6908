"""Finds a channel's approved templates, and fills in their blanks."""

import re
from collections.abc import Mapping
from dataclasses import asdict

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from conversations.channels.base import MessageTemplate
from conversations.channels.parts import TemplatePart
from conversations.models import Inbox
from plumbing.text import storable

BLANK = re.compile(r"\{\{\s*(\w+)\s*\}\}")
LONGEST_TEMPLATE = 1024  # Once it is filled in.
_KEPT_SECONDS = 60


def list_templates(inbox: Inbox) -> list[MessageTemplate]:
    """Calls the channel, at most once a minute, so that a day's reminders cost few calls. Raises `OutboundError`."""
    if (fetch := inbox.channel_type.list_templates) is None:
        return []
    key = f"templates:{inbox.pk}"
    if (stored := cache.get(key)) is None:
        cache.set(key, stored := [asdict(template) for template in fetch(inbox)], _KEPT_SECONDS)
    return [MessageTemplate(**fields) for fields in stored]


def find_template(inbox: Inbox, name: str, language: str = "") -> MessageTemplate | None:
    """With no `language`, the inbox's is preferred."""
    named = [one for one in list_templates(inbox) if one.name == name and language in ("", one.language)]
    return min(named, key=lambda one: not one.language.startswith(inbox.language), default=None)


def fill_template(template: MessageTemplate, values: Mapping[str, str]) -> TemplatePart:
    """Each value becomes one line, since channels refuse line breaks there. Raises `ValidationError`."""
    filled = {name: " ".join(storable(values.get(name, "")).split()) for name in template.parameters}
    if values.keys() - filled.keys() or not all(filled.values()):
        message = _("Fill in each of this template's blanks, and no other: %(names)s.")
        raise ValidationError(message % {"names": ", ".join(filled) or "-"}, code="bad_parameters")
    text = BLANK.sub(lambda blank: filled.get(blank[1], blank[0]), template.text)
    if filled and len(text) > LONGEST_TEMPLATE:
        message = _("That is too long. The limit is %(limit)d characters.")
        raise ValidationError(message % {"limit": LONGEST_TEMPLATE}, code="max_length")
    return TemplatePart(template.name, template.language, filled, text)


def wrap_in_reminder_template(inbox: Inbox, text: str) -> TemplatePart | None:
    """`text` in the blank of the inbox's template for reminders. None if that template cannot take it."""
    template = find_template(inbox, inbox.reminder_template)
    if template is None or len(template.parameters) != 1:
        return None
    try:
        return fill_template(template, {template.parameters[0]: text})
    except ValidationError:
        return None
