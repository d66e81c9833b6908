"""Who is waiting for a person, and the filters of the conversation list."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from conversations.models import Conversation, Inbox, Label, TriageReason, Turn
from conversations.models.label import label_title
from plumbing.access import filter_accessible
from plumbing.admin.accessible_choices import accessible_rows
from plumbing.admin.display import list_url
from plumbing.admin.filters import ChoiceFilter, RowFilter
from scenarios.models import Scenario
from workbench.dashboard.figures import PARAMETER, FigureSelection
from workbench.dashboard.query_plans import as_subquery
from workbench.desk.colleagues import colleagues_of

WITH_STAFF = Q(state__in=[Conversation.State.TRIAGE, Conversation.State.HUMAN])
# A customer is still waiting after someone has taken the conversation, until that person replies.
WAITING = WITH_STAFF & Q(waiting_since__isnull=False)
TO_APPROVE = WAITING & Q(state=Conversation.State.TRIAGE, triage_reason=TriageReason.NEEDS_APPROVAL)


def conversations_of(user: Any) -> QuerySet[Conversation]:
    return filter_accessible(Conversation.objects.all(), user, ["inbox"])


def may_see_conversations(user: Any) -> bool:
    return user.has_perm("conversations.view_conversation") or user.has_perm("conversations.change_conversation")


def waiting_for(user: Any) -> Q:
    """The waits that this person is told of: all but those in a conversation that a colleague has."""
    return WAITING & (Q(state=Conversation.State.TRIAGE) | Q(assignee=None) | Q(assignee=user))


def latest_wait(user: Any) -> Max:
    """When the newest of them began. Taking a conversation begins none."""
    is_news = Q(state=Conversation.State.TRIAGE) | Q(waiting_since__gt=F("state_since"))
    return Max(Greatest("state_since", "waiting_since"), filter=waiting_for(user) & is_news)


def overdue(*, now: datetime) -> Q:
    late = Q(pk__in=[])
    for inbox in Inbox.objects.all():
        late |= Q(inbox=inbox, waiting_since__lte=inbox.overdue_before(now))
    return WAITING & late


def queue_url() -> str:
    return f"{list_url(Conversation)}?waiting=yes"


class WaitingFilter(ChoiceFilter):
    title = _("wait")
    parameter_name = "waiting"
    options = [("yes", _("Waiting for a person")), ("approval", _("To approve")), ("overdue", _("Overdue"))]

    def condition(self, value: str) -> Q:
        if value == "overdue":
            return overdue(now=timezone.now())
        return TO_APPROVE if value == "approval" else WAITING


class StateFilter(ChoiceFilter):
    title = _("state")
    parameter_name = "state"
    options = Conversation.State.choices

    def condition(self, value: str) -> Q:
        return Q(state=value)


class ReasonFilter(ChoiceFilter):
    title = _("reason")
    parameter_name = "reason"
    options = TriageReason.choices

    def condition(self, value: str) -> Q:
        return WITH_STAFF & Q(triage_reason=value)  # No other has a reason, and the state has an index.


class InboxFilter(RowFilter):
    title = _("inbox")
    parameter_name = "inbox"

    def rows(self, request: HttpRequest) -> QuerySet[Inbox]:
        return accessible_rows(request, Inbox)

    def condition(self, value: str) -> Q:
        return Q(inbox=value)


class LabelFilter(RowFilter):
    title = _("label")
    parameter_name = "label"

    def rows(self, request: HttpRequest) -> QuerySet[Label]:
        return accessible_rows(request, Label)

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(pk, label_title(name)) for pk, name in super().lookups(request, model_admin)]

    def condition(self, value: str) -> Q:
        return Q(labellings__tag=value)


class ScenarioFilter(RowFilter):
    title = _("scenario")
    parameter_name = "scenario"

    def rows(self, request: HttpRequest) -> QuerySet[Scenario]:
        return accessible_rows(request, Scenario)

    def condition(self, value: str) -> Q:
        """By its turns, since a conversation forgets its scenario when it is resolved."""
        return Q(Exists(Turn.objects.filter(conversation=OuterRef("pk"), version__scenario=int(value))))


class AssigneeFilter(ChoiceFilter):
    title = _("who has it")
    parameter_name = "assignee"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        others = [(str(person.pk), person.name) for person in colleagues_of(request) if person.pk != request.user.pk]
        return [("me", _("Me")), ("nobody", _("Nobody yet")), *others]

    def condition(self, value: str) -> Q:
        return WITH_STAFF & Q(assignee={"me": self.request.user.pk, "nobody": None}.get(value, value))


class FigureFilter(admin.SimpleListFilter):
    """The conversations behind a dashboard figure. Only its links set this, so there is one choice."""

    title = _("figure from the home page")
    parameter_name = PARAMETER
    ids: set[int] | None = None

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        if not (text := self.value()):
            return []
        try:
            selection = FigureSelection.read(text, list(filter_accessible(Inbox.objects.all(), request.user, ["pk"])))
        except ValueError as error:
            raise IncorrectLookupParameters(error) from error
        if not selection.figure.is_for(request.user):
            raise PermissionDenied
        self.ids = selection.conversation_ids()
        count = ngettext("%(count)s conversation", "%(count)s conversations", len(self.ids)) % {"count": len(self.ids)}
        return [(text, f"{selection.title} · {count}")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Conversation]) -> QuerySet[Conversation]:
        return queryset if self.ids is None else queryset.filter(pk__in=as_subquery(self.ids))
