"""List filters that take a fixed number of queries, and never ignore what the address asks for."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


def as_id(text: str | None) -> int | None:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) <= 18 else None


class ChoiceFilter(admin.SimpleListFilter):
    request: HttpRequest
    options: list[tuple[str, Any]] = []

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return self.options

    def condition(self, value: str) -> Q:
        raise NotImplementedError

    def has_output(self) -> bool:
        return bool(self.lookup_choices or self.value())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (value := self.value()):
            return queryset
        if value in dict(self.lookup_choices):
            return queryset.filter(self.condition(value))
        if as_id(value) is None:
            raise IncorrectLookupParameters
        return queryset.none()  # Its row has been deleted, or is out of reach.


class RowFilter(ChoiceFilter):
    """Chooses one row of another model by its name."""

    most_listed = 100  # The bot can invent labels without end. A link can still choose one of the rest.

    def rows(self, request: HttpRequest) -> QuerySet[Any]:
        raise NotImplementedError

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        rows = self.rows(request)
        order = list(rows.model._meta.ordering or ["name"])
        if chosen := as_id(self.value()):
            order.insert(0, Case(When(pk=chosen, then=0), default=1))
        return [(str(pk), name) for pk, name in rows.order_by(*order).values_list("pk", "name")[: self.most_listed]]


class StartedFilter(ChoiceFilter):
    title = _("period")
    parameter_name = "period"
    options = [
        ("today", _("Today")),
        ("yesterday", _("Yesterday")),
        ("week", _("Last 7 days")),
        ("month", _("Last 30 days")),
    ]

    def condition(self, value: str) -> Q:
        midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        days_back = {"today": 0, "yesterday": 1, "week": 6, "month": 29}[value]
        since = Q(started_at__gte=midnight - timedelta(days=days_back))
        return since & Q(started_at__lt=midnight) if value == "yesterday" else since
