"""Tells staff of a safety stop. An inbox has one alarm, which stands while any of its stops awaits them."""

from datetime import datetime

from django.db.models import OuterRef, Subquery
from django.utils import translation

from conversations.alarms import clear_alarm, raise_alarm
from conversations.models import Alarm, ExperimentChange, Inbox


def update_alarm(inbox: Inbox, *, now: datetime, is_new_stop: bool) -> None:
    latest = ExperimentChange.objects.filter(experiment=OuterRef("experiment")).order_by("-pk").values("pk")[:1]
    unanswered = ExperimentChange.objects.filter(
        experiment__inbox=inbox, action=ExperimentChange.Action.SAFETY_STOP, pk=Subquery(latest)
    )
    with translation.override(inbox.locale):
        lines = [
            f"{stop.experiment}: {stop.get_status_display()}. {stop.get_harm_display()}."
            for stop in unanswered.select_related("experiment")
        ]
    if is_new_stop:
        raise_alarm(Alarm.Kind.EXPERIMENT, inbox.slug, "\n".join(lines), now=now)
    elif not lines:
        clear_alarm(Alarm.Kind.EXPERIMENT, inbox.slug, now=now, is_dismissal=True)
