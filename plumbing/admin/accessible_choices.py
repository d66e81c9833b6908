"""Keeps other inboxes' rows out of the choices in forms and filters. Each model's own admin says what is in reach."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest

from plumbing.access import is_limited


def accessible_rows(request: HttpRequest, model: type[Model]) -> QuerySet[Any]:
    return model._default_manager.filter(_accessible(request, model))


def with_accessible_choices(form_class: Any, request: HttpRequest) -> Any:
    class LimitedForm(form_class):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            for name, field in self.fields.items():
                rows = getattr(field, "queryset", None)
                if rows is not None and (in_reach := _accessible(request, rows.model)):
                    # What the row has already stays on offer, or saving the form would drop it.
                    field.queryset = rows.filter(in_reach | Q(pk__in=_chosen(self.instance, name)))

    return LimitedForm


class AccessibleFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(row.pk, str(row)) for row in accessible_rows(request, field.related_model)]


def _accessible(request: HttpRequest, model: type[Model]) -> Q:
    if not is_limited(request.user) or not admin.site.is_registered(model):
        return Q()
    return Q(pk__in=admin.site.get_model_admin(model).get_queryset(request).values("pk"))


def _chosen(row: Model, name: str) -> list[Any]:
    if row.pk is None or name not in {field.name for field in (*row._meta.fields, *row._meta.many_to_many)}:
        return []
    return [pk for pk in type(row)._base_manager.filter(pk=row.pk).values_list(name, flat=True) if pk is not None]
