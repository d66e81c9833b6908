"""Which knowledge bases a person may see or change, and which changes they may undo."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from plumbing.access import allowed_inbox_ids, filter_accessible, may_affect
from scenarios.knowledge.changes import base_ids_of, verb_of
from scenarios.knowledge.edits import Edit
from scenarios.knowledge.price_conflicts import describe_conflicts, tables_read_with
from scenarios.models import KnowledgeBase, Table

# Inboxes belong to a package above this one, so they are reached through the relation.
_Use: Any = KnowledgeBase.inboxes.through


def visible_bases(user: Any) -> QuerySet[KnowledgeBase]:
    return filter_accessible(KnowledgeBase.objects.all(), user, ["inboxes"], or_unused=True)


def changeable_bases(user: Any) -> QuerySet[KnowledgeBase]:
    """Those that no inbox outside the person's limit uses."""
    if (allowed := allowed_inbox_ids(user)) is None:
        return KnowledgeBase.objects.all()
    return visible_bases(user).exclude(pk__in=_Use.objects.exclude(inbox__in=allowed).values("knowledgebase"))


def price_conflicts_of(table: Table, user: Any) -> list[str]:
    """In it, and between it and the other tables that its inboxes read and this person may see."""
    others = tables_read_with(table, among=visible_bases(user))
    return describe_conflicts([table], others=others, today=timezone.localdate())


def has_permissions_for(user: Any, edits: list[Edit]) -> bool:
    """Whoever may change these things, and could have made these edits, may take them back."""
    edits = [edit for edit in edits if edit["model"] != "knowledgesource"]
    needed = {f"scenarios.{verb}_{edit['model']}" for edit in edits for verb in ("change", verb_of(edit))}
    return user.has_perms(needed) if needed else may_import(user)


def may_import(user: Any) -> bool:
    """Each import also takes the permissions for the edits that it would make."""
    return any(user.has_perms([f"scenarios.add_{kind}", f"scenarios.change_{kind}"]) for kind in ("article", "table"))


def may_undo(user: Any, edits: list[Edit]) -> bool:
    using = _Use.objects.filter(knowledgebase__in=base_ids_of(edits)).values_list("inbox", flat=True)
    restored_to = [pk for edit in edits for pk in (edit["before"] or {}).get("inboxes", ())]
    return has_permissions_for(user, edits) and may_affect(user, [*using, *restored_to])
