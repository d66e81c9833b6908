from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.alarms import clear_alarm
from conversations.models import Alarm
from plumbing.admin.base import PostAction, RecordAdmin


def dismiss(request: HttpRequest, alarm: Alarm) -> None:
    if alarm.cleared_at is None:  # Or an old page would dismiss a newer alarm about the same thing.
        clear_alarm(alarm.kind, alarm.subject, now=timezone.now())


@admin.register(Alarm)
class AlarmAdmin(RecordAdmin):
    introduction = _("Faults that someone has to fix. An alarm clears itself when the thing works again.")
    list_display = ["kind", "subject", "raised_at", "seen_at", "cleared_at"]
    list_filter = ["kind"]
    fields = ["kind", "subject", "detail", "raised_at", "seen_at", "cleared_at"]
    post_actions = (PostAction("dismiss", dismiss),)
