"""Deletes a stored file, and its bytes, once no row has a foreign key to it."""

from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Exists, ForeignKey, Model, OuterRef, QuerySet
from django.db.models.signals import post_delete, pre_save
from django.utils import timezone

from plumbing.database import write_transaction
from plumbing.file_storage import delete_bytes, require_marker
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from plumbing.models import StoredFile

FILE_SWEEP_JOB = "sweep_file"
LINK_WITHIN = timedelta(hours=1)


def register_file_sweep() -> None:
    JOB_KINDS.register(FILE_SWEEP_JOB, JobKind("deliveries", sweep_file))
    for key in _foreign_keys():
        post_delete.connect(_sweep_files_of_deleted_row, sender=key.model)
        pre_save.connect(_sweep_replaced_files, sender=key.model)


def schedule_file_sweep(file_id: int, *, at: datetime) -> None:
    schedule(FILE_SWEEP_JOB, file_id, at=at)


def sweep_file(lease: Lease) -> None:
    """The row goes last, so a failure or a crash leaves the job something to try again."""
    unused = unused_files().filter(pk=lease.subject_id)
    if file := unused.first():
        require_marker(file.storage_id)
        delete_bytes(file.uid)
        with write_transaction():
            unused.delete()


def sweep_forgotten_files(*, now: datetime) -> None:
    """Those whose last row was changed by a query, which sends no signal."""
    for file_id in list(unused_files().filter(created_at__lt=now - LINK_WITHIN).values_list("pk", flat=True)):
        with write_transaction():
            schedule_file_sweep(file_id, at=now)


def unused_files() -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(*(~use for use in _uses()))


def files_in_use() -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(reduce(or_, _uses()))


def _uses() -> list[Exists]:
    return [Exists(key.model._base_manager.filter(**{key.name: OuterRef("pk")})) for key in _foreign_keys()]


def _foreign_keys() -> list[ForeignKey]:
    relations: Any = StoredFile._meta.get_fields(include_hidden=True)
    return [relation.field for relation in relations if relation.one_to_many or relation.one_to_one]


def _file_columns(model: type[Model]) -> list[str]:
    return [key.attname for key in _foreign_keys() if key.model is model]


def _sweep_files_of_deleted_row(sender: type[Model], instance: Model, **signal: Any) -> None:
    for column in _file_columns(sender):
        if file_id := getattr(instance, column):
            schedule_file_sweep(file_id, at=timezone.now())


def _sweep_replaced_files(sender: type[Model], instance: Model, **signal: Any) -> None:
    if instance._state.adding:
        return
    for before in sender._base_manager.filter(pk=instance.pk).values(*_file_columns(sender)):
        for column, file_id in before.items():
            if file_id and file_id != getattr(instance, column):
                # Not at once: outside a transaction, the job could run before the row has changed.
                schedule_file_sweep(file_id, at=timezone.now() + timedelta(minutes=1))
