"""Badges for statuses and labels, so that each has one colour wherever it is shown."""

from typing import Any

from django.contrib import admin
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from conversations.models import ConversationLabel, Label
from plumbing.admin.display import Tone, badge

_STATUSES: dict[Tone, tuple[str, ...]] = {
    "good": ("bot", "sent", "answered", "accepted", "ok"),
    "warning": ("triage", "escalated", "held", "flagged", "handed_off", "refused"),
    "bad": ("failed",),
    "info": ("human", "waiting", "queued", "open", "running", "dispatched", "started"),
}
# Who set a label: an icon, and the same in words.
_SETTERS = {
    ConversationLabel.Source.STAFF.value: ("person", _("Added by staff")),
    ConversationLabel.Source.AGENT.value: ("smart_toy", _("Added by the bot")),
    ConversationLabel.Source.TOOL.value: ("build", _("Added by a tool")),
    ConversationLabel.Source.GUARD.value: ("verified_user", _("Added by a check")),
    ConversationLabel.Source.API.value: ("cable", _("Added by another system")),
    ConversationLabel.Source.SYSTEM.value: ("signpost", _("Added by Roteiro")),
}


def tone_of(status: str) -> Tone:
    return next((tone for tone, statuses in _STATUSES.items() if status in statuses), "plain")


@admin.display(description=_("status"))
def status_badge(row: Any) -> str:
    return badge(row.get_status_display(), tone_of(row.status))


def label_badge(label: Label, source: str = "") -> SafeString:
    """With the `source` of a conversation's label, it also shows who set it."""
    setter = ""
    if source:
        icon, words = _SETTERS[source]
        setter = format_html('<i data-icon="{0}" role="img" aria-label="{1}" title="{1}"></i>', icon, words)
    return format_html(
        '<span class="r-badge r-label" data-colour="{}" title="{}"><bdi>{}</bdi>{}</span>',
        label.colour,
        label.description,
        label.name,
        setter,
    )
