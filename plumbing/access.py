"""A staff member's name, and which inboxes they may reach. Their role says what they may do there."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import Model, Q, QuerySet

from plumbing.models import OrphanedRow

Row = TypeVar("Row", bound=Model)


def is_administrator(user: Any) -> bool:
    """Only they see or set addresses and secrets, or read the raw errors and prompts that may quote them."""
    return user.has_perm("conversations.administer")


def is_limited(user: Any) -> bool:
    return allowed_inbox_ids(user) is not None


def allowed_inbox_ids(user: Any) -> frozenset[int] | None:
    """None for someone who is not limited. Inboxes belong to a package above, so they are reached by the relation."""
    if not hasattr(user, "_allowed_inbox_ids"):
        limit = None if user.is_superuser else getattr(user, "inbox_limit", None)
        user._allowed_inbox_ids = limit and frozenset(limit.inboxes.values_list("pk", flat=True))
    return user._allowed_inbox_ids


def filter_accessible(
    rows: QuerySet[Row], user: Any, paths: Sequence[str], *, or_unused: bool = False
) -> QuerySet[Row]:
    """The rows from which any of `paths` leads to one of the person's inboxes; with `or_unused`, or all to none."""
    if (allowed := allowed_inbox_ids(user)) is None:
        return rows
    reachable, unused = Q(pk__in=[]), Q()
    for path in paths:
        unused &= ~Q(pk__in=rows.model._base_manager.filter(**{f"{path}__isnull": False}).values("pk"))
        unused &= ~Q(pk__in=_reserved_for_others(rows.model, path, allowed))
        leads_there = Q(**{f"{path}__in": allowed})
        if _is_to_many(rows.model, path):  # A join would repeat rows.
            leads_there = Q(pk__in=rows.model._base_manager.filter(leads_there).values("pk"))
        reachable |= leads_there
    return rows.filter(reachable | unused if or_unused else reachable)


def inbox_ids_of(row: Model, paths: Sequence[str]) -> set[int]:
    itself = type(row)._base_manager.filter(pk=row.pk).order_by()
    return {pk for path in paths for pk in itself.values_list(path, flat=True).distinct() if pk is not None}


def may_affect(user: Any, inbox_ids: Iterable[int]) -> bool:
    """Whether a change that customers of all these inboxes would feel is this person's to make."""
    allowed = allowed_inbox_ids(user)
    return allowed is None or allowed.issuperset(inbox_ids)


def reserve_rows(model: Any, row_ids: Iterable[int], inbox_ids: Iterable[int | None]) -> None:
    """While no inbox uses these rows, they are shown to no limited person but the staff of these inboxes."""
    label, rows, inboxes = model._meta.label_lower, set(row_ids), set(inbox_ids)
    if rows and inboxes:
        OrphanedRow.objects.filter(model=label, row_id__in=rows).delete()
        OrphanedRow.objects.bulk_create(
            OrphanedRow(model=label, row_id=row_id, inbox_id=inbox_id) for row_id in rows for inbox_id in inboxes
        )


def reserved_for(row: Model) -> set[int | None]:
    marks = OrphanedRow.objects.filter(model=row._meta.label_lower, row_id=row.pk)
    return set(marks.values_list("inbox_id", flat=True))


def _reserved_for_others(model: Any, path: str, allowed: frozenset[int]) -> QuerySet[Any]:
    """The rows for which the last step of `path`, to the inboxes, starts from a row that is reserved for others."""
    steps, owner = path.split("__")[:-1], model
    for name in steps:
        owner = owner._meta.get_field(name).related_model
    marks = OrphanedRow.objects.filter(model=owner._meta.label_lower)
    orphans = marks.exclude(row_id__in=marks.filter(inbox_id__in=allowed).values("row_id")).values("row_id")
    return model._base_manager.filter(**{"__".join([*steps, "pk", "in"]): orphans}).values("pk")


def _is_to_many(model: Any, path: str) -> bool:
    for name in [] if path == "pk" else path.split("__"):
        field = model._meta.get_field(name)
        if field.many_to_many or field.one_to_many:
            return True
        model = field.related_model
    return False


def display_name(user: User) -> str:
    return user.get_full_name() or user.get_username()
