"""The dashboard's largest causes. They are slow to find, so the page asks for them once it has loaded."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from workbench.access import accessible_inboxes
from workbench.dashboard.overview import read_scope
from workbench.reports.summary import Summary
from workbench.teaching.view_helpers import require_permissions


def largest_causes(request: HttpRequest) -> HttpResponse:
    user, now = require_permissions(request, "scenarios.view_article"), timezone.now()
    if not (inboxes := list(accessible_inboxes(user))):
        raise Http404
    scope, _problems = read_scope(request.GET, inboxes, now=now)
    return render(request, "admin/reports/causes.html", {"summary": Summary(scope, now)})
