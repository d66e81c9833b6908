"""Who is waiting for a person, and the filters of the conversation list."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation, Inbox, Label
from plumbing.access import within_reach
from plumbing.admin.display import list_url
from plumbing.admin.reach import reachable

# A customer is still waiting after someone has taken the conversation, until that person replies.
WAITING = Q(state__in=[Conversation.State.TRIAGE, Conversation.State.HUMAN], waiting_since__isnull=False)


def conversations_of(user: Any) -> QuerySet[Conversation]:
    return within_reach(Conversation.objects.all(), user, ["inbox"])


def overdue(*, now: datetime) -> Q:
    late = Q(pk__in=[])
    for inbox_id, minutes in Inbox.objects.values_list("pk", "overdue_minutes"):
        late |= Q(inbox_id=inbox_id, waiting_since__lte=now - timedelta(minutes=minutes))
    return WAITING & late


def queue_url() -> str:
    return f"{list_url(Conversation)}?waiting=yes"


class WaitingFilter(admin.SimpleListFilter):
    title = _("wait")
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("Waiting for a person")), ("overdue", _("Overdue"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        if not self.value():
            return queryset
        return queryset.filter(overdue(now=timezone.now()) if self.value() == "overdue" else WAITING)


class LabelFilter(admin.SimpleListFilter):
    title = _("label")
    parameter_name = "label"
    most_listed = 100  # The bot can invent labels without end. The list of labels links to each of the rest.

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return list(reachable(request, Label).values_list("pk", "name")[: self.most_listed])

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        if not (label := self.value()):
            return queryset
        if not label.isdecimal() or len(label) > 18:
            raise IncorrectLookupParameters
        return queryset.filter(labellings__tag_id=int(label))
