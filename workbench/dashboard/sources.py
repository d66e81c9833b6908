"""The querysets behind the figures: how customers were served, and what the bot did."""

from datetime import timedelta
from typing import Any

from django.db.models import Case, Exists, F, Min, OuterRef, Q, QuerySet, Subquery, TextChoices, Value, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy as _

from conversations.agents.base import ReplyType
from conversations.models import (
    Agent,
    Attempt,
    Conversation,
    ConversationLabel,
    Experiment,
    Finding,
    Label,
    Message,
    StateChange,
    ToolCall,
    Turn,
)
from guardrails.verdict import Effect
from scenarios.models import CustomTool
from workbench.dashboard.query_plans import InSubquery
from workbench.dashboard.scope import FigureScope

State = Conversation.State

_OWN_AGENT_KINDS = ("llm", "faq")
_WITH_STAFF = [State.TRIAGE, State.HUMAN]
_REACHED_THE_CUSTOMER = Q(status__in=[Message.Status.SENT, Message.Status.RECEIVED])  # The latter, from the channel.
_BY_A_PERSON = Q(role=Message.Role.STAFF) | Q(role=Message.Role.AGENT, user__isnull=False)  # Or approved by one.
_PASSED = [Attempt.Status.ACCEPTED, Attempt.Status.DRAFTED, Attempt.Status.HANDED_OFF]


class HandledBy(TextChoices):
    BOT = "bot", _("The bot alone")
    PERSON = "person", _("Needed a person")
    NEITHER = "neither", _("No reply needed, or none yet")


class WaitBand(TextChoices):
    MINUTE = "1m", _("Up to 1 minute")
    FIVE_MINUTES = "5m", _("1 to 5 minutes")
    HALF_HOUR = "30m", _("5 to 30 minutes")
    TWO_HOURS = "2h", _("30 minutes to 2 hours")
    LONGER = "longer", _("Over 2 hours")
    OPEN = "open", _("No reply so far")
    CLOSED = "closed", _("Given back or closed with no reply")


_BAND_MINUTES = {WaitBand.MINUTE: 1, WaitBand.FIVE_MINUTES: 5, WaitBand.HALF_HOUR: 30, WaitBand.TWO_HOURS: 120}


def customer_messages(scope: FigureScope) -> QuerySet[Any]:
    """Customers' messages in the scope. A conversation can live for months, so it counts in each such period."""
    # Messages have no index by time, and their conversations do.
    active = Conversation.objects.filter(last_message_at__gte=scope.start)
    written = Message.objects.filter(InSubquery("conversation", active), role=Message.Role.CUSTOMER)
    return scope.narrow(written, "created_at").annotate(slot=scope.slot("created_at"))


def conversation_handlers(scope: FigureScope) -> QuerySet[Any]:
    """One row a conversation, with what followed its customer's first message of the period."""
    changes = StateChange.objects.filter(conversation=OuterRef("conversation"))
    state_then = Subquery(changes.filter(at__lte=OuterRef("created_at")).order_by("-pk").values("state")[:1])
    went_to_staff = changes.filter(at__gte=OuterRef("created_at"), state__in=_WITH_STAFF)
    return _first_of_each(customer_messages(scope)).annotate(
        outcome=Case(
            When(Exists(went_to_staff), then=Value(HandledBy.PERSON)),
            When(In(state_then, _WITH_STAFF), then=Value(HandledBy.PERSON)),
            When(Exists(_later_replies()), then=Value(HandledBy.BOT)),
            default=Value(HandledBy.NEITHER),
        )
    )


def first_replies(scope: FigureScope) -> QuerySet[Any]:
    """One row a conversation, with the wait after its first message of the period that called for an answer."""
    # Not a join, which PostgreSQL has been seen to answer by reading every turn for each message.
    status = Subquery(Turn.objects.filter(pk=OuterRef("turn")).order_by().values("status"))
    asking = customer_messages(scope).alias(answer=Coalesce(status, Value(""))).exclude(answer=Turn.Status.SILENT)
    replied_at = Subquery(_later_replies().values("created_at")[:1])
    rows = _first_of_each(asking).annotate(wait=replied_at - F("created_at"))
    return rows.annotate(band=_band(otherwise=Value(WaitBand.OPEN)))


def handoffs(scope: FigureScope) -> QuerySet[Any]:
    """One row each time that a person was called, with the wait until one replied."""
    called = scope.narrow(StateChange.objects.filter(state=State.TRIAGE), "at")
    replies = Message.objects.filter(
        _BY_A_PERSON, _REACHED_THE_CUSTOMER, conversation=OuterRef("conversation"), created_at__gte=OuterRef("at")
    )
    endings = StateChange.objects.filter(conversation=OuterRef("conversation"), pk__gt=OuterRef("pk")).exclude(
        state__in=_WITH_STAFF
    )
    rows = called.alias(
        replied_at=Subquery(replies.values("created_at")[:1]), ended_at=Subquery(endings.values("at")[:1])
    )
    # A reply that came after this hand-off had ended belongs to a later one.
    wait = Case(When(ended_at__lt=F("replied_at"), then=None), default=F("replied_at") - F("at"))
    unanswered = Case(When(ended_at=None, then=Value(WaitBand.OPEN)), default=Value(WaitBand.CLOSED))
    return rows.annotate(slot=scope.slot("at"), wait=wait).annotate(band=_band(otherwise=unanswered))


def _first_of_each(messages: QuerySet[Any]) -> QuerySet[Any]:
    firsts = messages.values("conversation").annotate(first=Min("pk")).values("first")
    return Message.objects.filter(pk__in=firsts).order_by()


def _later_replies() -> QuerySet[Message]:
    """An automatic notice is no reply."""
    later = Message.objects.filter(conversation=OuterRef("conversation"), pk__gt=OuterRef("pk"))
    return later.filter(_REACHED_THE_CUSTOMER, role__in=[Message.Role.AGENT, Message.Role.STAFF])


def _band(*, otherwise: Any) -> Case:
    return Case(
        *(When(wait__lte=timedelta(minutes=minutes), then=Value(band)) for band, minutes in _BAND_MINUTES.items()),
        When(wait__isnull=False, then=Value(WaitBand.LONGER)),
        default=otherwise,
    )


def held_replies(scope: FigureScope) -> QuerySet[Any]:
    """One row for each objection that kept a reply from the customer."""
    better = Attempt.objects.filter(
        turn=OuterRef("attempt__turn"),
        number__gt=OuterRef("attempt__number"),
        status__in=_PASSED,
        reply_type=ReplyType.REPLY,
    )
    objections = Finding.objects.filter(InSubquery("attempt__turn", _turns(scope)), attempt__status=Attempt.Status.HELD)
    # A status line that was dropped on the way is stored with the attempt, but is not about its reply.
    holding = objections.exclude(effect__in=[Effect.NOTE, Effect.HAND_OFF]).exclude(effect=Effect.DROP, end=0)
    return holding.order_by().annotate(
        conversation=F("attempt__turn__conversation"),
        is_corrected=Exists(better),
        is_wrong=Q(marked_wrong_at__isnull=False),
    )


def tool_calls(scope: FigureScope) -> QuerySet[Any]:
    return scope.narrow(ToolCall.objects.all(), "started_at")


def goals(scope: FigureScope) -> QuerySet[Any]:
    """One row for each conversation that got a goal's label, or in which a tool that sets a label succeeded."""
    tested = Experiment.objects.filter(inbox__in=scope.inboxes, goal=Experiment.Goal.LABEL).values("goal_label")
    is_goal = Exists(
        Label.objects.filter(Q(is_goal=True) | Q(name__in=tested) | Q(slug__in=tested), pk=OuterRef("tag"))
    )
    labelled = scope.narrow(ConversationLabel.objects.filter(is_goal), "created_at", "content_object")
    # By its calls, since a regular customer's conversation already has the label from last time.
    labelling_tools = CustomTool.objects.exclude(success_label="").values("slug")
    succeeded = tool_calls(scope).filter(status=ToolCall.Status.OK, tool__in=labelling_tools)
    reached = Q(InSubquery("pk", labelled, "content_object")) | Q(InSubquery("pk", succeeded, "conversation"))
    return Conversation.with_trials.filter(reached).order_by().annotate(conversation=F("pk"))


def model_uses(scope: FigureScope) -> QuerySet[Any]:
    """One row for each attempt that called a model, or went to an outside agent."""
    # By its key: a sequential scan is priced so high here that every plan around one looks alike to PostgreSQL.
    kind = Subquery(Agent.objects.filter(pk=OuterRef("agent")).order_by().values("kind"))
    attempts = (
        _turns(scope)
        .alias(agent_kind=kind)
        .annotate(
            slot=scope.slot("started_at"),
            tokens_in=F("attempts__input_tokens"),
            tokens_out=F("attempts__output_tokens"),
            cached=F("attempts__cached_tokens"),
            calls=F("attempts__model_calls"),
            last_provider=F("attempts__provider"),
        )
    )
    return attempts.annotate(
        has_tokens=Q(tokens_in__gt=0) | Q(tokens_out__gt=0),
        is_outside=Q(last_provider__isnull=True, calls__isnull=False, agent__isnull=False)
        & ~Q(agent_kind__in=_OWN_AGENT_KINDS),
    ).filter(Q(has_tokens=True) | Q(is_outside=True) | Q(calls__gt=""))


def _turns(scope: FigureScope) -> QuerySet[Turn]:
    return scope.narrow(Turn.objects.all(), "started_at")
