"""The figures for the inbox and the period that the address asks for."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from conversations.models import Inbox
from workbench.dashboard.counting import count_figures
from workbench.dashboard.figures import Scope
from workbench.dashboard.panels import lay_out

_PERIODS = ("1", "7", "30", "90")
_USUAL_PERIOD = "7"


def overview(request: HttpRequest, inboxes: Sequence[Inbox], *, now: datetime) -> dict[str, Any]:
    """`inboxes` are all those in the person's reach."""
    days, inbox_id = request.GET.get("days") or _USUAL_PERIOD, request.GET.get("inbox", "")
    if days not in _PERIODS:
        messages.warning(request, _("The figures cover 1, 7, 30 or 90 days. These are for the last 7."))
        days = _USUAL_PERIOD
    chosen = [inbox for inbox in inboxes if str(inbox.pk) == inbox_id]
    if inbox_id and not chosen:
        messages.warning(request, _("That inbox doesn’t exist any more, or is not yours. These are all of yours."))
    scope = Scope.last_days(int(days), chosen or inboxes, now=now)
    return {
        "days": days,
        "periods": [(each, _("Today") if each == "1" else _("%(count)s days") % {"count": each}) for each in _PERIODS],
        "inbox_id": chosen[0].pk if chosen else "",
        "inboxes": inboxes,
        "scope": scope,
        "panels": lay_out(count_figures(scope, request.user)),
    }
