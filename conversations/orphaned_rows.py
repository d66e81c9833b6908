"""Signal handlers that reserve for an inbox what it stops using, so that other inboxes' staff do not get to see it."""

from typing import Any

from django.db.models.signals import m2m_changed, pre_delete, pre_save

from conversations.models import Inbox
from plumbing.access import reserve_rows
from plumbing.models import OrphanedRow


def watch_inbox_links() -> None:
    pre_save.connect(_reserve_replaced, sender=Inbox)
    pre_delete.connect(_reserve_everything, sender=Inbox)
    for field in Inbox._meta.many_to_many:
        m2m_changed.connect(_reserve_removed, sender=field.remote_field.through)


def _reserve_replaced(instance: Inbox, update_fields: Any, raw: bool, **signal: Any) -> None:
    """Its agent, default scenario or policy."""
    links = [field for field in Inbox._meta.fields if field.many_to_one]
    if update_fields is not None:
        links = [field for field in links if {field.name, field.attname} & update_fields]
    if raw or instance.pk is None or not links:
        return
    stored = Inbox.objects.filter(pk=instance.pk).values(*(field.attname for field in links)).first() or {}
    for field in links:
        if (row_id := stored.get(field.attname)) not in (None, getattr(instance, field.attname)):
            reserve_rows(field.related_model, [row_id], [instance.pk])


def _reserve_removed(instance: Any, action: str, reverse: bool, model: Any, pk_set: Any, **signal: Any) -> None:
    if action not in ("pre_remove", "pre_clear"):
        return
    linked = instance.inboxes if reverse else model._base_manager.filter(inboxes=instance)
    ids = (linked.all() if pk_set is None else linked.filter(pk__in=pk_set)).values_list("pk", flat=True)
    if reverse:
        reserve_rows(type(instance), [instance.pk], ids)
    else:
        reserve_rows(model, ids, [instance.pk])


def _reserve_everything(instance: Inbox, **signal: Any) -> None:
    OrphanedRow.objects.filter(inbox_id=instance.pk).update(inbox_id=None)
    itself = Inbox.objects.filter(pk=instance.pk).order_by()
    for link in Inbox._meta.get_fields():
        if link.many_to_many or (link.many_to_one and link.concrete):  # What it uses, and not what it holds.
            reserve_rows(link.related_model, filter(None, itself.values_list(link.name, flat=True)), [None])
