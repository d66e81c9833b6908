"""Finds what a workbench page is about, for someone who may reach it."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from conversations.models import Inbox
from plumbing.access import within_reach
from scenarios.models import Scenario


def get_scenario_or_404(request: HttpRequest, pk: int, permission: str) -> Scenario:
    if not request.user.has_perm(f"scenarios.{permission}_scenario"):
        raise PermissionDenied
    return get_object_or_404(reachable_scenarios(request), pk=pk)


def reachable_scenarios(request: HttpRequest) -> QuerySet[Scenario]:
    return admin.site.get_model_admin(Scenario).get_queryset(request).prefetch_related(None)


def reachable_inboxes(user: Any) -> QuerySet[Inbox]:
    return within_reach(Inbox.objects.all(), user, ["pk"])


def inboxes_using(scenario: Scenario) -> QuerySet[Inbox]:
    """`Scenario.inboxes_using`, as a query that can be narrowed."""
    return Inbox.objects.filter(pk__in=[inbox.pk for inbox in scenario.inboxes_using()])
