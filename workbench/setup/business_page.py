"""Step 1: the business's name, kind, language, time zone and hours."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from conversations.models import Inbox
from workbench.setup.business_form import BusinessForm
from workbench.setup.businesses import can_discard, create_business, discard_business, started_by, update_business
from workbench.setup.pages import get_inbox_or_404, may_set_up, render_step, require_setup_permissions, step_url
from workbench.teaching.view_helpers import int_parameter, posted_data


def home_or_setup(request: Any) -> HttpResponse:
    """An empty installation has nothing to show on its home page."""
    if may_set_up(request) and not Inbox.objects.exists():
        return redirect("workbench:setup")
    return admin.site.index(request)


def new_business(request: Any) -> HttpResponse:
    """The address holds the newest inbox's id, by which Back and a second tab find what this form has made."""
    require_setup_permissions(request)
    after = int_parameter(request, "after")
    if "after" not in request.GET:
        after = Inbox.objects.aggregate(newest=Max("pk", default=0))["newest"]
        if request.method != "POST":
            return redirect(f"{request.path}?after={after}")
    elif request.method != "POST" and (started := started_by(request.user, after=after).first()):
        return redirect(step_url("business", started))
    form = BusinessForm(posted_data(request), inbox=None)
    if form.is_valid():
        choices = {name: form.cleaned_data[name] for name in ("kind", "language")}
        try:
            inbox = create_business(form.details, **choices, after=after, by=request.user, now=timezone.now())
        except ValidationError as error:
            form.add_error("name", error.messages)
        else:
            return redirect(step_url("model", inbox))
    return render_step(request, "business", None, form=form, is_first=not Inbox.objects.exists())


def edit_business(request: Any, pk: int) -> HttpResponse:
    inbox = get_inbox_or_404(request, pk)
    form = BusinessForm(posted_data(request), inbox=inbox)
    if form.is_valid():
        try:
            if form.has_changed():
                update_business(inbox, form.details, by=request.user, now=timezone.now())
        except ValidationError as error:
            form.add_error("name", error.messages)
        else:
            return redirect(step_url("model", inbox))
    return render_step(request, "business", inbox, form=form, can_discard=_may_discard(request, inbox))


@require_POST
def discard(request: Any, pk: int) -> HttpResponse:
    inbox = get_inbox_or_404(request, pk)
    if not _may_delete(request):
        raise PermissionDenied
    if not can_discard(inbox):
        messages.error(request, _("This business has gone live, so it is not discarded here."))
        return redirect(step_url("business", inbox))
    discard_business(inbox, by=request.user, now=timezone.now())
    messages.success(request, _("“%(name)s” was discarded.") % {"name": inbox.name})
    return redirect("admin:index")


def _may_delete(request: Any) -> bool:
    models = ("conversations.inbox", "conversations.agent", "scenarios.scenario", "scenarios.knowledgebase")
    return request.user.has_perms([model.replace(".", ".delete_") for model in models])


def _may_discard(request: Any, inbox: Inbox) -> bool:
    return _may_delete(request) and can_discard(inbox)
