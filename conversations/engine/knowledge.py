"""The knowledge that a turn's model may be shown, and how much of what it was shown is still evidence."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from conversations.embeddings import embedder_for
from conversations.engine.reply_parts import SENDABLES
from conversations.models import Attempt, Conversation, Inbox, Turn
from conversations.tools.requests import customer_asked
from guardrails.case import SHOWN_KNOWLEDGE, ToolResult
from guardrails.verdict import Source
from plumbing.prepared import prepared
from scenarios.knowledge.asked_days import asked_days
from scenarios.knowledge.excerpts import Excerpt
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS, Scope
from scenarios.knowledge.search import Entry
from scenarios.knowledge.selection import Catalogue
from scenarios.models import ScenarioVersion

_MOST_ATTEMPTS_READ = 10


@dataclass(frozen=True)
class ShownKnowledge:
    current: Excerpt = field(default_factory=Excerpt)  # In this turn.
    earlier: Excerpt = field(default_factory=Excerpt)

    def as_tool_results(self) -> list[ToolResult]:
        return [*self.earlier.as_tool_results(is_current=False), *self.current.as_tool_results(is_current=True)]

    def located(self, source: Source) -> Source:
        """A source in shown knowledge, with the article or table that it is in. Any other stays as it is."""
        if source.origin_id == SENDABLES:
            return replace(source, origin="knowledge")
        if source.origin_id != SHOWN_KNOWLEDGE:
            return source
        return replace(source, origin="knowledge", origin_id=(self.current + self.earlier).origin_of(source.excerpt))


def lookup_scope(
    inbox: Inbox, now: datetime, query: str = "", date: str = "", *, unsaved: Entry | None = None
) -> Scope:
    today = now.astimezone(inbox.zone).date()
    asked = asked_days(query, date, language=inbox.language, today=today) if query or date else None
    bases = inbox.knowledge_ids()
    return Scope(
        bases=bases, language=inbox.language, today=today, asked=asked, embed=embedder_for(inbox), unsaved=unsaved
    )


def unsaved_article(conversation: Conversation) -> Entry | None:
    """The article that this trial is trying. A customer's conversation has none, and runs no query."""
    stored = conversation.trial.article if conversation.is_trial else None
    return Entry.from_json(stored) if stored else None


def catalogue_for(turn: Turn, version: ScenarioVersion, *, now: datetime) -> Catalogue:
    """Only what the scenario's own tools could look up in this turn."""
    articles, tables = (
        name in version.tools and (not version.waits_to_be_asked(name) or customer_asked(turn))
        for name in KNOWLEDGE_TOOLS
    )
    scope = lookup_scope(turn.conversation.inbox, now, unsaved=unsaved_article(turn.conversation))
    return Catalogue(scope, has_articles=articles, has_tables=tables, now=now)


def shown_knowledge(turn: Turn, *, now: datetime) -> ShownKnowledge:
    """On the same terms as a lookup's result: for the inbox's `evidence_minutes`, and until it is edited."""
    inbox = turn.conversation.inbox
    since = now - timedelta(minutes=inbox.evidence_minutes)
    if not (records := [row for row in _records(turn.conversation_id, turn.pk, since) if row[1]]):
        return ShownKnowledge()
    catalogue = Catalogue(
        lookup_scope(inbox, now, unsaved=unsaved_article(turn.conversation)),
        has_articles=any(record["articles"] for _turn_id, record in records),
        has_tables=any(record["rows"] for _turn_id, record in records),
        now=now,
    )
    current, earlier = Excerpt(), Excerpt()
    for turn_id, record in records:
        holding = catalogue.still_holding(record) - current
        if turn_id == turn.pk:
            current += holding
        else:
            earlier += holding - earlier
    return ShownKnowledge(current, earlier)


@prepared
def _records(conversation_id: int, turn_id: int, since: datetime) -> QuerySet[Attempt, tuple[int, Any]]:
    fresh = Attempt.objects.filter(Q(turn__started_at__gte=since) | Q(turn=turn_id), turn__conversation=conversation_id)
    return fresh.order_by("-pk").values_list("turn", "knowledge")[:_MOST_ATTEMPTS_READ]
