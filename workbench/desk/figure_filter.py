"""Narrows the list of conversations to those behind one of the dashboard's figures."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from conversations.models import Conversation, Inbox
from plumbing.access import filter_accessible
from workbench.dashboard.figures import PARAMETER, FigureSelection
from workbench.dashboard.query_plans import as_subquery


class FigureFilter(admin.SimpleListFilter):
    """Only the dashboard's links set it, so its one choice is the figure that was followed."""

    title = _("figure from the home page")
    parameter_name = PARAMETER
    ids: set[int] | None = None

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        if not (text := self.value()):
            return []
        try:
            selection = FigureSelection.read(text, list(filter_accessible(Inbox.objects.all(), request.user, ["pk"])))
        except ValueError as error:
            raise IncorrectLookupParameters(error) from error
        if not selection.figure.is_for(request.user):
            raise PermissionDenied
        self.ids = selection.conversation_ids()
        count = ngettext("%(count)s conversation", "%(count)s conversations", len(self.ids)) % {"count": len(self.ids)}
        return [(text, f"{selection.title} · {count}")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        return queryset if self.ids is None else queryset.filter(pk__in=as_subquery(self.ids))
