"""Clears the admin's log and alarms, which may quote a conversation and have no foreign key to it."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet

from conversations.models import Alarm, Attempt, Conversation
from workbench.privacy.redaction import GAP

_LONGEST_CALL = timedelta(minutes=2)
_STATUS = re.compile(r"HTTP \d+\. ")


def history_of(model: type[Model], ids: Iterable[int]) -> QuerySet[LogEntry]:
    """The admin's log, which names each row as it was called at the time."""
    kind = ContentType.objects.get_for_model(model)
    return LogEntry.objects.filter(content_type=kind, object_id__in=[str(pk) for pk in ids])


def delete_history(model: type[Model], ids: Iterable[int]) -> None:
    history_of(model, ids).delete()


def blank_alarms(conversation: Conversation, attempts: QuerySet[Attempt], deliveries: Any, now: datetime) -> None:
    """Blank the details of alarms last seen during these calls, since an error may quote any of the request."""
    quoting_nobody = (
        Alarm.Kind.BUG,
        Alarm.Kind.BUDGET,
        Alarm.Kind.DISCONNECTED,
        Alarm.Kind.EXPERIMENT,
        Alarm.Kind.FILES,
        Alarm.Kind.SOURCE,
        Alarm.Kind.UNNAMED_TURN,
        Alarm.Kind.STRAY_REPLY,
    )
    alarms = Alarm.objects.filter(seen_at__gte=conversation.created_at).exclude(kind__in=quoting_nobody)
    if not (suspects := [alarm for alarm in alarms.exclude(detail="") if not alarm.detail.endswith(GAP)]):
        return
    runs = [(start, end or now) for start, end in attempts.values_list("created_at", "finished_at")]
    sends = list(deliveries.exclude(tried_at=None).exclude(message=None).values_list("message__created_at", "tried_at"))
    for alarm in suspects:
        periods = runs
        if alarm.kind == Alarm.Kind.CHANNEL:
            periods = sends if alarm.subject == conversation.inbox.slug else []
        elif alarm.kind == Alarm.Kind.TRANSCRIPTION:
            arrivals = conversation.messages.exclude(attachments=[]).values_list("created_at", flat=True)
            periods = [(at, at + _LONGEST_CALL) for at in arrivals] if alarm.subject == conversation.inbox.slug else []
        if any(start <= alarm.seen_at <= end + _LONGEST_CALL for start, end in periods):
            status = _STATUS.match(alarm.detail)
            Alarm.objects.filter(pk=alarm.pk, seen_at=alarm.seen_at).update(detail=(status[0] if status else "") + GAP)
