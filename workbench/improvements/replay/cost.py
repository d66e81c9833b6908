"""Estimates the tokens that trying a proposal will take."""

from datetime import timedelta

from django.utils import timezone

from conversations.agents import AGENT_KINDS
from conversations.engine.knowledge import lookup_scope
from conversations.models import Attempt, Inbox
from scenarios.knowledge.selection import CHARACTERS_PER_TOKEN, Catalogue
from workbench.improvements.replay.plan import MOST_BEHIND, MOST_THAT_WENT_WELL, ReplayPlan, replays_conversations

_ATTEMPTS_READ = 50
_READ_SINCE = timedelta(days=30)
_TOKENS_BESIDES_KNOWLEDGE = 1500  # Instructions, tools, history and the reply.
_CALLS_IN_A_TURN = 2  # The reply, and its check.


def estimate_replay_tokens(inbox: Inbox, conversations: int) -> int:
    """For a proposal that is not written yet, with this many conversations behind it."""
    turns = min(conversations, MOST_BEHIND) + MOST_THAT_WENT_WELL if replays_conversations(inbox) else 0
    turns += sum(map(len, inbox.rehearsals.filter(enabled=True).values_list("messages", flat=True)))
    return round(turns * _tokens_per_turn(inbox), -2)


def estimate_plan_tokens(plan: ReplayPlan) -> int:
    turns = {plan.inbox: sum(1 + one.needs_baseline for one in plan.turns)}
    for rehearsal in plan.rehearsals:
        turns[rehearsal.inbox] = turns.get(rehearsal.inbox, 0) + len(rehearsal.messages)
    return round(sum(count * _tokens_per_turn(inbox) for inbox, count in turns.items()), -2)


def _tokens_per_turn(inbox: Inbox) -> int:
    """The mean of its latest turns, corrections and checks included."""
    if not AGENT_KINDS[inbox.agent.kind].uses_a_model:
        return 0
    recent = Attempt.objects.filter(
        turn__conversation__inbox=inbox, turn__started_at__gte=timezone.now() - _READ_SINCE, input_tokens__gt=0
    )
    rows = recent.order_by("-turn__started_at").values_list("turn", "input_tokens", "output_tokens")[:_ATTEMPTS_READ]
    if not rows:
        return _CALLS_IN_A_TURN * (_TOKENS_BESIDES_KNOWLEDGE + _knowledge_tokens(inbox))
    return sum(read + written for _turn, read, written in rows) // len({turn for turn, _read, _written in rows})


def _knowledge_tokens(inbox: Inbox) -> int:
    """A small business's knowledge takes far less than the agent's limit."""
    now = timezone.now()
    catalogue = Catalogue(lookup_scope(inbox, now), has_articles=True, has_tables=True, now=now)
    overview = catalogue.overview(inbox.agent.knowledge_size)
    return int(len(overview.text) / CHARACTERS_PER_TOKEN) if overview.is_everything else inbox.agent.knowledge_tokens
