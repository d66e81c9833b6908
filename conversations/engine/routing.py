"""Chooses the scenario for a turn, or for a text that staff are trying."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet

from conversations.embeddings import embedder_for
from conversations.experiments import assign_turn
from conversations.models import Conversation, Inbox, Message, Turn
from conversations.models.inbox import scenarios_of
from plumbing.prepared import prepared
from scenarios.models import Scenario, ScenarioVersion
from scenarios.routing.choices import Explanation, RouteReason
from scenarios.routing.live import LiveRow, Route, live_candidates, live_rows, route, with_embeddings
from scenarios.routing.router import Router


def route_in_inbox(
    inbox: Inbox,
    text: str,
    *,
    sticky_id: int | None = None,
    draft: ScenarioVersion | None = None,
    by_meaning: bool = True,
) -> Route | None:
    """`by_meaning` may call a provider, so it must be off under a conversation's lock."""
    default_id, embed = inbox.default_scenario_id, embedder_for(inbox) if by_meaning else None
    live = _live_in(inbox.pk, default_id)
    return route(
        text, live=live, language=inbox.language, default_id=default_id, sticky_id=sticky_id, draft=draft, embed=embed
    )


def explain_route(
    inbox: Inbox, text: str, *, draft: Scenario | None = None, sticky: str | None = None
) -> tuple[Router, Explanation]:
    """By a router like the one that the inbox's messages meet, with the saved `draft` as if it were live there."""
    candidates = live_candidates(inbox.all_scenarios(), draft=draft)
    router = Router(candidates, inbox.language, default=inbox.default_scenario.slug)
    router, vector = with_embeddings(router, text, embedder_for(inbox))
    return router, router.explain(text, sticky=sticky, vector=vector)


def route_batch(
    conversation: Conversation, batch: Sequence[Message], previous: Turn | None, *, now: datetime, by_meaning: bool
) -> Route | None:
    """`previous` is the episode's last turn, and in a group the same speaker's."""
    text = "\n".join(message.meant_text for message in batch)
    draft = conversation.trial.draft if conversation.is_trial else None
    sticky_id = _sticky_id(conversation, previous, now)
    chosen = route_in_inbox(conversation.inbox, text, sticky_id=sticky_id, draft=draft, by_meaning=by_meaning)
    if draft and conversation.trial.skips_routing and not (chosen and chosen.version_id == draft.pk):
        return Route(draft.scenario_id, draft.scenario.slug, draft.pk, RouteReason.CHOSEN)
    return chosen


def apply_route(turn: Turn, chosen: Route, *, now: datetime) -> None:
    """Call under the conversation's lock, and save the turn afterwards."""
    conversation = turn.conversation
    turn.version_id, turn.agent_id = chosen.version_id, conversation.inbox.agent_id
    turn.route_reason, turn.matched = chosen.reason, list(chosen.matched)
    conversation.scenario_id, conversation.scenario_used_at = chosen.scenario_id, now
    assign_turn(turn, conversation, chosen.scenario_id, now=now)


def _sticky_id(conversation: Conversation, previous: Turn | None, now: datetime) -> int | None:
    scenario_id, used_at = conversation.scenario_id, conversation.scenario_used_at
    if conversation.is_group:
        version = previous.version if previous else None
        scenario_id, used_at = (version.scenario_id, previous.started_at) if previous and version else (None, None)
    is_fresh = used_at is not None and now < used_at + timedelta(minutes=conversation.inbox.sticky_minutes)
    return scenario_id if is_fresh else None


@prepared
def _live_in(inbox_id: int, default_id: int) -> QuerySet[Scenario, LiveRow]:
    return live_rows(scenarios_of(inbox_id, default_id))
