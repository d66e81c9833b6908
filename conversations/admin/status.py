"""One colour for each status, wherever it is shown."""

from typing import Any

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from plumbing.admin.display import Tone, badge

_STATUSES: dict[Tone, tuple[str, ...]] = {
    "good": ("bot", "sent", "answered", "accepted", "ok"),
    "warning": ("triage", "escalated", "held", "flagged", "handed_off", "refused"),
    "bad": ("failed",),
    "info": ("human", "waiting", "queued", "open", "running", "dispatched", "started"),
}


def tone_of(status: str) -> Tone:
    return next((tone for tone, statuses in _STATUSES.items() if status in statuses), "plain")


@admin.display(description=_("status"))
def status_badge(row: Any) -> str:
    return badge(row.get_status_display(), tone_of(row.status))
