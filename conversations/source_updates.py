"""The job that keeps a knowledge source in step with its address, and the alarm for when it cannot."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models.signals import post_save
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, Inbox
from plumbing.clock import is_in_the_future
from plumbing.database import write_transaction
from plumbing.jobs.queue import JOB_KINDS, JobKind, Lease, schedule
from scenarios.knowledge.changes import lock_bases
from scenarios.knowledge.importing.sources import record_result
from scenarios.knowledge.importing.updates import update_source
from scenarios.models import KnowledgeSource

UPDATE_JOB = "update_source"
INTERVAL = timedelta(days=1)


def register_update_job() -> None:
    JOB_KINDS.register(UPDATE_JOB, JobKind("imports", _run, _record_bug, KnowledgeSource))
    post_save.connect(_wake, sender=KnowledgeSource)


def _wake(instance: KnowledgeSource, created: bool, **signal: Any) -> None:
    """The job finds out for itself whether anything is due."""
    if instance.url and (instance.keep_in_step or not created):
        schedule(UPDATE_JOB, instance.pk, at=timezone.now())


def _run(lease: Lease) -> None:
    now = timezone.now()
    if (source := _kept_source(lease.subject_id)) and _next_update(source, now) <= now:
        with translation.override(_locale(source)):
            update_source(source, now=now)
    _settle(lease.subject_id)


def _record_bug(lease: Lease, error: Exception) -> None:
    if source := _kept_source(lease.subject_id):
        with translation.override(_locale(source)), write_transaction():
            record_result(source, error=_("Roteiro had an internal error") + ".", now=timezone.now())
    _settle(lease.subject_id)


def _settle(source_id: int) -> None:
    """Schedules the next update, and has the base's alarm stand for as long as any of its sources has an error."""
    now = timezone.now()
    if not (source := KnowledgeSource.objects.select_related("knowledge_base").filter(pk=source_id).first()):
        return
    base = source.knowledge_base
    with write_transaction():
        lock_bases([base.pk])
        if kept := _kept_source(source_id):
            schedule(UPDATE_JOB, source_id, at=_next_update(kept, now))
        if failing := [f"{each}: {each.error}" for each in base.sources.failing()]:
            raise_alarm(Alarm.Kind.SOURCE, base.slug, "\n".join(failing), now=now)
        else:
            clear_alarm(Alarm.Kind.SOURCE, base.slug, now=now, is_dismissal=kept is None)


def _kept_source(source_id: int) -> KnowledgeSource | None:
    return KnowledgeSource.objects.in_use().filter(pk=source_id, keep_in_step=True).first()


def _next_update(source: KnowledgeSource, now: datetime) -> datetime:
    if source.checked_at is None or is_in_the_future(source.checked_at, now=now):
        return now
    return source.checked_at + INTERVAL


def _locale(source: KnowledgeSource) -> str | None:
    """The error is stored as text, so it is written in the language of the business."""
    inbox = Inbox.objects.filter(knowledge=source.knowledge_base_id).first()
    return inbox.locale if inbox else translation.get_language()
