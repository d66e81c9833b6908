"""A trial as the playground shows it: what was said, what the bot did about it, and what it answered."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Prefetch, QuerySet

from conversations.channels.formatting import render
from conversations.engine.routing import route_in_inbox
from conversations.models import Attempt, Conversation, Message, Turn
from scenarios.models import Article, Scenario, Table
from scenarios.routing.choices import RouteReason
from workbench.desk.transcript import author_of, quoted_author_of, with_authors
from workbench.desk.why.sources import cited_messages, origin_of

_MOST_SHOWN = 30


@dataclass(frozen=True)
class Line:
    message: Message
    text: str
    # These two only in a group.
    author: str = ""
    quoted_author: str = ""


@dataclass(frozen=True)
class TranscriptEntry:
    turn: Turn | None  # With none, it was said in a group and not to the bot.
    said: list[Line]
    answers: list[Line] = field(default_factory=list)
    would_go_to: Scenario | None = None  # Where a real customer's message would have gone instead.
    members: dict[str, str] | None = None  # In a group, the author of each message that a reply drew on.

    @property
    def origins(self) -> list[str]:
        """The files and pages from which the knowledge behind the reply was imported."""
        attempts = [each for each in self.turn.attempts.all() if each.status != "held"] if self.turn else []
        cited = {source.get("origin_id", "") for attempt in attempts for source in attempt.sources}
        calls = [call for attempt in attempts for call in attempt.tool_calls.all()]
        calls = [call for call in calls if str(call.pk) in cited] or calls
        origins = []
        for kind, model in (("article", Article), ("table", Table)):
            ids = {int(each.rpartition("-")[2]) for each in cited if each.startswith(f"{kind}-")}
            if ids := ids | {pk for call in calls for pk in getattr(call, f"{kind}_ids")}:
                rows: Any = model.objects.filter(pk__in=ids).select_related("source")
                origins += [row.origin for row in rows.only("source__name", "source_place")]
        return list(dict.fromkeys(filter(None, origins)))

    @property
    def attempts(self) -> list[tuple[Attempt, list[dict[str, Any]]]]:
        """Each attempt with its sources, whose origins are in words."""
        return [
            (attempt, [source | {"origin": origin_of(source, self.members)} for source in attempt.sources])
            for attempt in (self.turn.attempts.all() if self.turn else ())
        ]


def read_transcript(conversation: Conversation) -> list[TranscriptEntry]:
    turns = (
        conversation.turns.exclude(status=Turn.Status.STALE)
        .select_related("version__scenario")
        .prefetch_related(
            Prefetch("messages", _messages(conversation)),
            Prefetch("attempts", Attempt.objects.defer("prompt")),
            "attempts__findings",
            "attempts__tool_calls",
        )
    )
    exchanges = [_entry(turn, conversation) for turn in reversed(turns.order_by("-pk")[:_MOST_SHOWN])]
    if not conversation.is_group:
        return exchanges
    passed_over = _messages(conversation).filter(role=Message.Role.CUSTOMER, status=Message.Status.RECEIVED, turn=None)
    exchanges += [
        TranscriptEntry(None, [_line(one, conversation)]) for one in passed_over.order_by("-pk")[:_MOST_SHOWN]
    ]
    spoken = [exchange for exchange in exchanges if exchange.said]
    return sorted(spoken, key=lambda exchange: exchange.said[-1].message.pk)[-_MOST_SHOWN:]


def waiting_lines(conversation: Conversation) -> list[Line]:
    return [_line(message, conversation) for message in _messages(conversation).filter(status=Message.Status.WAITING)]


def _messages(conversation: Conversation) -> QuerySet[Message]:
    return with_authors(Message.objects.filter(conversation=conversation), conversation)


def _entry(turn: Turn, conversation: Conversation) -> TranscriptEntry:
    messages = turn.messages.all()
    real_route = None
    if turn.route_reason == RouteReason.CHOSEN:
        real_route = route_in_inbox(conversation.inbox, turn.text, draft=turn.version)
    return TranscriptEntry(
        turn=turn,
        said=[_line(message, conversation) for message in messages if message.role == Message.Role.CUSTOMER],
        answers=[_line(message, conversation) for message in messages if message.status == Message.Status.SENT],
        would_go_to=Scenario.objects.filter(pk=real_route.scenario_id).first() if real_route else None,
        members=_members_cited(turn, conversation) if conversation.is_group else None,
    )


def _members_cited(turn: Turn, conversation: Conversation) -> dict[str, str]:
    cited = _messages(conversation).filter(pk__in=cited_messages(turn.attempts.all()))
    return {str(message.pk): author_of(message, conversation) for message in cited}


def _line(message: Message, conversation: Conversation) -> Line:
    text = message.text if message.role == Message.Role.CUSTOMER else render(message.text, "plain")
    if not conversation.is_group:
        return Line(message, text)
    author = author_of(message, conversation) or message.get_role_display()
    return Line(message, text, author, quoted_author_of(message, conversation))
