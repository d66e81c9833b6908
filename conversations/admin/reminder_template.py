"""Offers an inbox's approved templates in place of the box in which the one for reminders is typed."""

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from unfold.widgets import UnfoldAdminSelectWidget

from conversations.models import Inbox
from conversations.scheduled.templates import BLANK, list_templates
from plumbing.access import is_administrator
from plumbing.admin.display import page_url
from plumbing.http import OutboundError

FIELD = "reminder_template"


def chooser_attributes(inbox: Inbox) -> dict[str, str]:
    """The channel is asked only when the box comes into view, so the page never waits for it."""
    return {"hx-get": page_url(inbox, "templates"), "hx-trigger": "intersect once", "hx-swap": "outerHTML"}


@require_safe
def template_chooser(request: HttpRequest, pk: int) -> HttpResponse:
    """With nothing to offer, it answers 204, which leaves the box as it is."""
    if not is_administrator(request.user):
        raise PermissionDenied
    if (inbox := admin.site.get_model_admin(Inbox).get_object(request, str(pk))) is None:
        raise Http404
    try:
        usable = [template for template in list_templates(inbox) if len(template.parameters) == 1]
    except OutboundError:
        usable = []
    if not usable:
        return HttpResponse(status=204)
    usable.sort(key=lambda template: template.language.startswith(inbox.language))  # The last of a name is shown.
    chosen = request.GET.get(FIELD, "")
    choices = {chosen: chosen, "": _("None: pass them to staff")}
    choices |= {template.name: Truncator(BLANK.sub("____", template.text)).chars(80) for template in usable}
    select = UnfoldAdminSelectWidget(choices=list(choices.items()))
    return HttpResponse(select.render(FIELD, chosen, {"id": f"id_{FIELD}"}))
