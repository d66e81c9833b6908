"""Signal handlers that update an alarm when its subject, named by slug, is renamed, and clear it when that is gone."""

from typing import Any

from django.db.models import Exists, Q
from django.db.models.signals import post_delete, post_save, pre_save
from django.utils import timezone

from conversations.alarms import clear_alarm
from conversations.models import Agent, Alarm, Inbox
from scenarios.models import KnowledgeBase, Provider

_ALARMS_ABOUT: dict[Any, Q] = {
    Provider: Q(kind__in=Alarm.ABOUT_A_PROVIDER),
    Agent: Q(kind=Alarm.Kind.AGENT),
    KnowledgeBase: Q(kind=Alarm.Kind.SOURCE),
    Inbox: ~Q(kind__in=Alarm.NOT_ABOUT_AN_INBOX),
}


def watch_alarm_subjects() -> None:
    for model in _ALARMS_ABOUT:
        pre_save.connect(_follow_rename, sender=model)
        post_save.connect(_clear_orphaned_alarms, sender=model)
        post_delete.connect(_clear_orphaned_alarms, sender=model)


def _follow_rename(sender: Any, instance: Any, update_fields: Any, **signal: Any) -> None:
    if instance.pk is None or (update_fields and "slug" not in update_fields):
        return
    renamed = sender.objects.filter(pk=instance.pk).exclude(slug=instance.slug)
    if old_slug := renamed.values_list("slug", flat=True).first():
        _clear_orphaned_alarms()  # One may be standing under the new slug.
        Alarm.objects.filter(_ALARMS_ABOUT[sender], subject=old_slug).update(subject=instance.slug)


def _clear_orphaned_alarms(**signal: Any) -> None:
    """Nothing would ever clear them by working again. As dismissals, they tell nobody that something was fixed."""
    providers = Provider.objects.all()
    subjects = [
        (_ALARMS_ABOUT[Agent], Agent.objects.all()),
        (_ALARMS_ABOUT[Inbox], Inbox.objects.all()),
        (_ALARMS_ABOUT[KnowledgeBase], KnowledgeBase.objects.all()),
        (Q(kind=Alarm.Kind.EMBEDDING), providers.exclude(embedding_model="")),
        (_ALARMS_ABOUT[Provider] & ~Q(kind=Alarm.Kind.EMBEDDING), providers.with_chat_model()),
    ]
    orphaned = Q(~Exists(providers.exclude(transcription_model="")), kind=Alarm.Kind.TRANSCRIPTION)
    for about, rows in subjects:
        orphaned |= about & ~Q(subject__in=rows.values("slug"))
    for kind, subject in Alarm.objects.filter(orphaned, cleared_at=None).values_list("kind", "subject"):
        clear_alarm(kind, subject, now=timezone.now(), is_dismissal=True)
