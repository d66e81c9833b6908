"""A manager and an `on_delete` that keep trials apart from real customers."""

from typing import Any, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)


class RealManager(models.Manager[Row]):
    """The default manager, so that no list, count or route shows a trial unless it asks to."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(is_trial=False)


def protect_real(collector: Any, field: Any, sub_objs: Any, using: str) -> None:
    """An `on_delete` by which a customer's conversation blocks the deletion, and a trial is deleted too."""
    flag = "is_trial" if hasattr(field.model, "is_trial") else "conversation__is_trial"
    if real := sub_objs.filter(**{flag: False}):
        models.PROTECT(collector, field, real, using)
    models.CASCADE(collector, field, sub_objs, using)
