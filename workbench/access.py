"""The scenarios and inboxes that a member of staff may reach, for every workbench page."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from conversations.models import Inbox
from plumbing.access import filter_accessible, may_affect
from scenarios.models import Scenario


def get_scenario_or_404(request: HttpRequest, pk: int, permission: str) -> Scenario:
    if not request.user.has_perm(f"scenarios.{permission}_scenario"):
        raise PermissionDenied
    return get_object_or_404(accessible_scenarios(request), pk=pk)


def accessible_scenarios(request: HttpRequest) -> QuerySet[Scenario]:
    return admin.site.get_model_admin(Scenario).get_queryset(request).prefetch_related(None)


def accessible_inboxes(user: Any, *, using: Scenario | None = None) -> QuerySet[Inbox]:
    inboxes = filter_accessible(Inbox.objects.all(), user, ["pk"])
    return inboxes.filter(pk__in=[inbox.pk for inbox in using.inboxes_using()]) if using else inboxes


def may_see(request: HttpRequest, model: type[Model]) -> bool:
    return admin.site.get_model_admin(model).has_view_or_change_permission(request)


def may_change_draft(request: HttpRequest, scenario: Scenario) -> bool:
    return admin.site.get_model_admin(Scenario).has_change_permission(request, scenario)


def may_change_what_is_live(user: Any, scenario: Scenario) -> bool:
    inbox_ids = [inbox.pk for inbox in scenario.inboxes_using()]
    return user.has_perm("scenarios.publish_scenario") and may_affect(user, inbox_ids)
