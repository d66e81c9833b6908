from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.alarms import alarms_affecting, clear_alarm, with_subject_names
from conversations.models import Alarm, Inbox
from plumbing.access import allowed_inbox_ids, is_limited, may_affect
from plumbing.admin.base import PostAction, RecordAdmin
from scenarios.admin.knowledge.access import changeable_bases, may_import
from scenarios.models import KnowledgeSource

_MOST_IN_THE_BANNER = 5


def alarms_for(user: Any) -> QuerySet[Alarm]:
    return with_subject_names(alarms_affecting(allowed_inbox_ids(user)))


def is_theirs_to_fix(user: Any, alarm: Alarm) -> bool:
    """The details of a fault in something shared may quote another inbox's customers."""
    if not is_limited(user):
        return True
    if alarm.kind == Alarm.Kind.AGENT:
        inboxes = Inbox.objects.filter(agent__slug=alarm.subject)
    elif alarm.kind == Alarm.Kind.SOURCE:
        inboxes = Inbox.objects.filter(knowledge__slug=alarm.subject)
    elif alarm.kind in Alarm.NOT_ABOUT_AN_INBOX:
        return False
    else:
        inboxes = Inbox.objects.filter(slug=alarm.subject)
    return may_affect(user, inboxes.values_list("pk", flat=True))


def banner_alarms(request: HttpRequest) -> list[dict[str, Any]]:
    pages: Any = admin.site.get_model_admin(Alarm)
    shown = []
    for alarm in alarms_for(request.user).filter(cleared_at=None)[:_MOST_IN_THE_BANNER]:
        may_open = pages.has_view_permission(request) and is_theirs_to_fix(request.user, alarm)
        may_dismiss = may_open and pages.may(request, "change")
        shown.append({"alarm": alarm, "cause": _explain_cause(alarm), "may_open": may_open, "may_dismiss": may_dismiss})
        if alarm.kind == Alarm.Kind.SOURCE and may_import(request.user):
            bases = changeable_bases(request.user).filter(slug=alarm.subject)
            shown[-1]["source"] = KnowledgeSource.objects.failing().filter(knowledge_base__in=bases).first()
    return shown


def _explain_cause(alarm: Alarm) -> str:
    """In our own words, which any staff may read, unlike the details."""
    inbox = Inbox.objects.filter(slug=alarm.subject).first() if alarm.kind == Alarm.Kind.CHANNEL else None
    return inbox.channel_type.explain_failure(alarm.detail) if inbox else ""


def dismiss(request: HttpRequest, alarm: Alarm) -> None:
    if not is_theirs_to_fix(request.user, alarm):
        raise PermissionDenied
    if alarm.cleared_at is None:  # Or an old page would dismiss a newer alarm about the same thing.
        clear_alarm(alarm.kind, alarm.subject, now=timezone.now(), is_dismissal=True)


@admin.register(Alarm)
class AlarmAdmin(RecordAdmin):
    introduction = _("Faults that someone has to fix. An alarm clears itself when the thing works again.")
    when_empty = _("Nothing has gone wrong. If something does, a notice appears at the top of every page.")
    for_administrators = True
    administrator_fields = ("detail",)
    list_display = ["kind", "where", "raised_at", "seen_at", "cleared_at"]
    list_filter = ["kind"]
    fields = ["kind", "where", "detail", "raised_at", "seen_at", "cleared_at"]
    post_actions = (PostAction("dismiss", dismiss),)

    @admin.display(description=_("where"))
    def where(self, alarm: Alarm) -> str:
        return alarm.subject_title

    def get_queryset(self, request: HttpRequest) -> QuerySet[Alarm]:
        return alarms_for(request.user)

    def reaches_every_inbox_of(self, request: HttpRequest, row: Any) -> bool:
        return row is None or is_theirs_to_fix(request.user, row)
