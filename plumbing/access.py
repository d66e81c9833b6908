"""Which inboxes a person may reach. Their role says what they may do there."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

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


def within_reach(rows: QuerySet[Row], user: Any, paths: Sequence[str], *, or_unused: bool = False) -> QuerySet[Row]:
    """The rows from which any of `paths` leads to one of the person's inboxes; with `or_unused`, or all to none."""
    if (allowed := allowed_inbox_ids(user)) is None:
        return rows
    reachable, unused = Q(pk__in=[]), Q()
    for path in paths:
        unused &= ~Q(pk__in=rows.model._base_manager.filter(**{f"{path}__isnull": False}).values("pk"))
        unused &= ~Q(pk__in=_leading_to_orphans(rows.model, path))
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


def mark_orphans(inbox: Model) -> None:
    """Call this before deleting an inbox. What it alone used stays closed to everyone who is limited."""
    links = [
        field
        for field in inbox._meta.get_fields()
        if field.many_to_many or (field.many_to_one and field.concrete)  # What it uses, and not what it holds.
    ]
    inboxes = type(inbox)._base_manager.order_by()
    own: set[tuple[str, int]] = set()
    others: set[tuple[str, int]] = set()
    for link in links:
        label = link.related_model._meta.label_lower  # type: ignore[union-attr]
        for inbox_id, row_id in inboxes.filter(**{f"{link.name}__isnull": False}).values_list("pk", link.name):
            (own if inbox_id == inbox.pk else others).add((label, row_id))
    orphans = [OrphanedRow(model=label, row_id=row_id) for label, row_id in own - others]
    OrphanedRow.objects.bulk_create(orphans, ignore_conflicts=True)


def _leading_to_orphans(model: Any, path: str) -> QuerySet[Any]:
    """The rows for which the last step of `path`, to the inboxes, starts from an orphan."""
    steps, owner = path.split("__")[:-1], model
    for name in steps:
        owner = owner._meta.get_field(name).related_model
    orphans = OrphanedRow.objects.filter(model=owner._meta.label_lower).values("row_id")
    return model._base_manager.filter(**{"__".join([*steps, "pk", "in"]): orphans}).values("pk")


def _is_to_many(model: Any, path: str) -> bool:
    for name in [] if path == "pk" else path.split("__"):
        field = model._meta.get_field(name)
        if field.many_to_many or field.one_to_many:
            return True
        model = field.related_model
    return False
