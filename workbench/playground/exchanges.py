"""A trial as the playground shows it: what was said, what the bot did about it, and what it answered."""

from dataclasses import dataclass

from django.db.models import Prefetch

from conversations.channels.formatting import render
from conversations.engine.turns import route_in_inbox
from conversations.models import Attempt, Conversation, Message, Turn
from scenarios.models import Scenario
from scenarios.routing import RouteReason

_MOST_TURNS_SHOWN = 30


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    said: list[str]
    answers: list[str]
    would_go_to: Scenario | None  # Where a real customer's message would have gone instead.


def read_exchanges(conversation: Conversation) -> list[Exchange]:
    turns = (
        conversation.turns.exclude(status=Turn.Status.STALE)
        .select_related("version__scenario")
        .prefetch_related(
            "messages",
            Prefetch("attempts", Attempt.objects.defer("prompt")),
            "attempts__findings",
            "attempts__tool_calls",
        )
    )
    return [_exchange(turn, conversation) for turn in reversed(turns.order_by("-pk")[:_MOST_TURNS_SHOWN])]


def unanswered(conversation: Conversation) -> list[str]:
    return list(conversation.messages.filter(status=Message.Status.WAITING).values_list("text", flat=True))


def _exchange(turn: Turn, conversation: Conversation) -> Exchange:
    messages = turn.messages.all()
    real_route = None
    if turn.route_reason == RouteReason.CHOSEN:
        real_route = route_in_inbox(conversation.inbox, turn.text, draft=turn.version)
    return Exchange(
        turn=turn,
        said=[message.text for message in messages if message.role == Message.Role.CUSTOMER],
        answers=[render(message.text, "plain") for message in messages if message.status == Message.Status.SENT],
        would_go_to=Scenario.objects.filter(pk=real_route.scenario_id).first() if real_route else None,
    )
