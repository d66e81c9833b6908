"""Previews each suggestion by running recent messages through the live router."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db.models.functions import Left

from conversations.models import Conversation, Inbox, Message
from scenarios.models import Scenario
from scenarios.routing.choices import Candidate, RouteReason
from scenarios.routing.keywords import KeywordIndex, Trigger
from scenarios.routing.live import live_candidates
from scenarios.routing.router import Router

RECENT_DAYS = 90
MOST_MESSAGES = 1000
CHARACTERS_READ = 1000
_MOST_CONVERSATIONS = 500
_SAMPLES = 3


@dataclass(frozen=True)
class _RecentMessage:
    id: int
    inbox_id: int
    text: str


@dataclass
class CaughtMessages:
    """The messages that would come to the scenario with one suggestion, and where they go without it."""

    count: int = 0
    taken_from: Counter[str] = field(default_factory=Counter)  # By slug.
    _gained: dict[str, int] = field(default_factory=dict)
    _kept: dict[str, int] = field(default_factory=dict)

    def add(self, said: _RecentMessage, *, loser: str | None) -> None:
        self.count += 1
        if loser:
            self.taken_from[loser] += 1
        (self._gained if loser else self._kept).setdefault(said.text, said.id)

    @property
    def sample_ids(self) -> list[int]:
        """Ids of sample messages. Those that would change scenario come first, since staff must judge them."""
        return [*self._gained.values(), *self._kept.values()][:_SAMPLES]


@dataclass(frozen=True)
class Preview:
    messages_read: int
    keywords: dict[str, CaughtMessages]
    examples: dict[str, CaughtMessages]


def preview_triggers(
    scenario: Scenario, inboxes: Sequence[Inbox], keywords: Sequence[str], examples: Sequence[str], *, now: datetime
) -> Preview:
    """Route each recent message as if it opened a conversation with the draft live, with and without each trigger."""
    messages = _recent_messages(inboxes, now)
    result = Preview(
        len(messages), {text: CaughtMessages() for text in keywords}, {text: CaughtMessages() for text in examples}
    )
    for router, theirs in _by_router(scenario, inboxes, messages):
        _measure(router, scenario.slug, theirs, result)
    return result


def _recent_messages(inboxes: Sequence[Inbox], now: datetime) -> list[_RecentMessage]:
    """Recent customer messages, found through conversations, whose index by time keeps a long history cheap."""
    since = now - timedelta(days=RECENT_DAYS)
    real = Conversation.objects.filter(inbox__in=inboxes, last_message_at__gte=since).order_by("-last_message_at")
    inbox_of = dict(real.values_list("pk", "inbox_id")[:_MOST_CONVERSATIONS])
    said = Message.objects.filter(conversation__in=[*inbox_of], role=Message.Role.CUSTOMER, created_at__gte=since)
    said = said.exclude(status__in=Message.WITHDRAWN)
    rows = said.exclude(text="").order_by("-pk").values_list("pk", "conversation_id", Left("text", CHARACTERS_READ))
    return [_RecentMessage(pk, inbox_of[conversation_id], text) for pk, conversation_id, text in rows[:MOST_MESSAGES]]


def _by_router(
    scenario: Scenario, inboxes: Sequence[Inbox], messages: Sequence[_RecentMessage]
) -> Iterator[tuple[Router, list[_RecentMessage]]]:
    """The messages grouped by router. Inboxes that have the same scenarios share one."""
    alike: dict[tuple[tuple[Candidate, ...], str, str], set[int]] = defaultdict(set)
    for inbox in inboxes:
        candidates = tuple(live_candidates(inbox.all_scenarios(), draft=scenario))
        alike[candidates, inbox.language, inbox.default_scenario.slug].add(inbox.pk)
    for (candidates, language, default), ids in alike.items():
        if theirs := [said for said in messages if said.inbox_id in ids]:
            yield Router(candidates, language, default=default), theirs


def _measure(before: Router, slug: str, messages: Sequence[_RecentMessage], result: Preview) -> None:
    draft = before.candidates[slug]

    def changed(**fields: Any) -> Router:
        candidates = {**before.candidates, slug: replace(draft, **fields)}
        return Router([*candidates.values()], before.language, default=before.default)

    @cache
    def loser(text: str) -> str | None:
        key = before.choose(text).key
        return None if key == slug else key

    holding: dict[str, list[_RecentMessage]] = defaultdict(list)
    index = KeywordIndex([Trigger(keyword, [keyword]) for keyword in result.keywords], before.language)
    for said in messages:
        for match in index.find(said.text):
            holding[match.key].append(said)
    for keyword, theirs in holding.items():
        after = changed(keywords=(*draft.keywords, keyword))
        for said in theirs:
            if after.choose(said.text).key == slug:
                result.keywords[keyword].add(said, loser=loser(said.text))

    if result.examples:
        # Learning from each example alone would multiply the cost, so a message counts for the nearest of them all.
        after = changed(examples=(*draft.examples, *result.examples))
        for said in messages:
            choice = after.choose(said.text)
            if choice.key == slug and choice.reason == RouteReason.EXAMPLE:
                for example in result.examples.keys() & set(choice.matched):
                    result.examples[example].add(said, loser=loser(said.text))
