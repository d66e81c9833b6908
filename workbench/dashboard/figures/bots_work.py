"""What the bot did: the replies that were held, the tools that it called and the tokens that it used."""

from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from conversations.agents.base import ReplyType
from conversations.models import Attempt, Finding, ToolCall, Turn
from guardrails.verdict import Effect
from workbench.dashboard.figures.planning import Among
from workbench.dashboard.figures.scope import Scope

_PASSED = [Attempt.Status.ACCEPTED, Attempt.Status.DRAFTED, Attempt.Status.HANDED_OFF]


def holds(scope: Scope) -> QuerySet[Any]:
    """One row for each objection that kept a reply from the customer."""
    better = Attempt.objects.filter(
        turn=OuterRef("attempt__turn"),
        number__gt=OuterRef("attempt__number"),
        status__in=_PASSED,
        reply_type=ReplyType.REPLY,
    )
    objections = Finding.objects.filter(Among("attempt__turn", _turns(scope)), attempt__status=Attempt.Status.HELD)
    # A status line that was dropped on the way is stored with the attempt, but is not about its reply.
    holding = objections.exclude(effect__in=[Effect.NOTE, Effect.HAND_OFF]).exclude(effect=Effect.DROP, end=0)
    return holding.order_by().annotate(
        conversation=F("attempt__turn__conversation"),
        is_corrected=Exists(better),
        is_wrong=Q(marked_wrong_at__isnull=False),
    )


def tool_calls(scope: Scope) -> QuerySet[Any]:
    return scope.narrow(ToolCall.objects.all(), "started_at")


def token_uses(scope: Scope) -> QuerySet[Any]:
    """One row for each attempt whose model reported what it used."""
    turns = _turns(scope).filter(Q(attempts__input_tokens__gt=0) | Q(attempts__output_tokens__gt=0))
    return turns.annotate(
        slot=scope.slot("started_at"), read=F("attempts__input_tokens"), written=F("attempts__output_tokens")
    )


def _turns(scope: Scope) -> QuerySet[Turn]:
    return scope.narrow(Turn.objects.all(), "started_at")
