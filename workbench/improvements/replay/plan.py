"""Chooses the real turns and the rehearsals that a proposal is tried on."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Max, Prefetch, QuerySet

from conversations.models import Agent, Attempt, Inbox, TriageReason, Turn
from guardrails.models import Policy
from plumbing.text import fold
from scenarios.knowledge.lookup import KNOWLEDGE_TOOLS
from scenarios.llm.providers import default_provider
from scenarios.models import Article, KnowledgeChange, Provider, Table
from scenarios.text.analysis import analyzer_for
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words
from workbench.improvements.replay.target import Target
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Rehearsal
from workbench.privacy.unlinked_rows import history_of
from workbench.rehearsals.exchanges import TECHNICAL_FAILURES
from workbench.rehearsals.runs import rehearsals_affected_by
from workbench.rehearsals.turn_replay import can_be_replayed

MOST_BEHIND = 8
MOST_THAT_WENT_WELL = 6

_OWN_AGENTS = ("llm", "faq")
_RECENT = timedelta(days=30)
_MOST_READ = 300
_LONGEST_READ = 500  # In characters, of each message.
_SAME_IN_A_TRIAL = (*KNOWLEDGE_TOOLS, "handoff", "add_label")  # Other tools may know the customer, or act.
_NOT_THE_BOTS_DOING = (*TECHNICAL_FAILURES, TriageReason.PAUSED, TriageReason.OVER_BUDGET, TriageReason.NO_BOT)


@dataclass(frozen=True)
class PlannedTurn:
    turn: Turn
    went_well: bool
    needs_baseline: bool  # What really happened would mislead, so it is played without the change too.


@dataclass(frozen=True)
class ReplayPlan:
    inbox: Inbox
    turns: list[PlannedTurn]
    rehearsals: list[Rehearsal]


def replays_conversations(inbox: Inbox) -> bool:
    """An outside agent has tools of its own, which nothing here could keep from acting on a real request again."""
    return inbox.agent.kind in _OWN_AGENTS


def plan_replay(proposal: Proposal, target: Target, *, now: datetime) -> ReplayPlan:
    inbox, turns = proposal.inbox, []
    if replays_conversations(inbox):
        latest = proposal.turns.order_by("-pk").values_list("pk", flat=True)[: 3 * MOST_BEHIND]
        behind = _replayable(list(latest), MOST_BEHIND)
        good = _replayable(_nearest_that_went_well(proposal, target, now), MOST_THAT_WENT_WELL)
        edited_at = _last_edit_of_bot(inbox)
        turns = [PlannedTurn(turn, turn in good, _would_mislead(turn, inbox, edited_at)) for turn in [*behind, *good]]
    return ReplayPlan(inbox, turns, _rehearsals(target))


def with_details(turns: QuerySet[Turn]) -> QuerySet[Turn]:
    attempts = Prefetch("attempts", Attempt.objects.defer("prompt"))
    related = turns.select_related("conversation__inbox", "version__scenario")
    return related.prefetch_related("messages", attempts, "attempts__tool_calls")


def _replayable(ids: list[int], most: int) -> list[Turn]:
    """In the order given, and one for each conversation."""
    found = with_details(Turn.objects.all()).in_bulk(ids)
    chosen: dict[int, Turn] = {}
    for turn in filter(can_be_replayed, (found[pk] for pk in ids if pk in found)):
        chosen.setdefault(turn.conversation_id, turn)
    return list(chosen.values())[:most]


def _nearest_that_went_well(proposal: Proposal, target: Target, now: datetime) -> list[int]:
    """Answered turns of chats that needed no person. Instructions bear on their scenario, the rest on their subject."""
    inbox, change = proposal.inbox, target.change
    answered = Turn.objects.filter(
        started_at__gte=now - _RECENT,
        status=Turn.Status.ANSWERED,
        triage_reason="",
        conversation__inbox=inbox,
        conversation__is_trial=False,
        conversation__staff_wrote_at=None,
    ).exclude(conversation__in=proposal.turns.values("conversation"))
    rows = answered.order_by("-started_at", "-pk").values_list("pk", "text", "version__scenario")[:_MOST_READ]
    distinct = {fold(text): (pk, text, scenario_id) for pk, text, scenario_id in reversed(list(rows))}
    subject, is_about_instructions = _terms(_subject(target), inbox), "instructions" in change.fields

    def nearness(row: tuple[int, str, int | None]) -> tuple[bool, int, bool, int]:
        pk, text, scenario_id = row
        is_its_own = scenario_id == change.scenario_id
        return is_about_instructions and is_its_own, len(subject & _terms([text], inbox)), is_its_own, pk

    asked = (row for row in distinct.values() if not small_talk(row[1][:_LONGEST_READ], inbox.language))
    return [pk for pk, _text, _scenario in sorted(asked, key=nearness, reverse=True)[: 4 * MOST_THAT_WENT_WELL]]


def _subject(target: Target) -> list[str]:
    """The article, or the lines and triggers that the change adds or removes."""
    if article := target.article:
        return [article.question, article.answer, *article.phrasings]
    subject: list[str] = []
    for name, after in target.change.fields.items():
        sides = (after, target.change.fields_before[name])
        new, old = (set(side.replace(". ", "\n").splitlines() if isinstance(side, str) else side) for side in sides)
        subject += new ^ old
    return subject


def _terms(texts: Iterable[str], inbox: Inbox) -> set[str]:
    analyzer = analyzer_for(inbox.language)
    return {term for text in texts for term in analyzer.analyze(words(text[:_LONGEST_READ])).terms}


def _last_edit_of_bot(inbox: Inbox) -> datetime | None:
    """When staff last changed anything that a reply in this inbox depends on."""
    bases, agent = inbox.knowledge_ids(), inbox.agent
    provider = agent.provider or default_provider()
    settings = [
        (Inbox, inbox.pk),
        (Agent, agent.pk),
        (Policy, inbox.policy_id),
        (Provider, provider.pk if provider else None),
    ]
    stamped: list[tuple[QuerySet, str]] = [
        (inbox.all_scenarios(), "live_version__published_at"),
        (Article.objects.filter(knowledge_base__in=bases), "updated_at"),
        (Table.objects.filter(knowledge_base__in=bases), "updated_at"),
        (KnowledgeChange.objects.filter(knowledge_base__in=bases), "made_at"),  # Which tells of deletions too.
        *((history_of(model, [pk]), "action_time") for model, pk in settings if pk),
    ]
    return max(filter(None, (rows.aggregate(last=Max(field))["last"] for rows, field in stamped)), default=None)


def _would_mislead(turn: Turn, inbox: Inbox, edited_at: datetime | None) -> bool:
    tools = {call.tool for attempt in turn.attempts.all() for call in attempt.tool_calls.all()}
    return (
        turn.conversation.is_group  # It is played as a direct chat.
        or turn.triage_reason in _NOT_THE_BOTS_DOING
        or turn.status not in (Turn.Status.ANSWERED, Turn.Status.SILENT, Turn.Status.ESCALATED)
        or not tools.issubset(_SAME_IN_A_TRIAL)
        or turn.agent_id not in (None, inbox.agent_id)
        or (turn.version is not None and turn.version_id != turn.version.scenario.live_version_id)
        or (edited_at is not None and edited_at > turn.started_at)
    )


def _rehearsals(target: Target) -> list[Rehearsal]:
    if target.scenario:
        return list(rehearsals_affected_by(target.scenario).select_related("inbox__agent"))
    return [
        rehearsal
        for inbox in target.inboxes
        for rehearsal in rehearsals_affected_by(inbox.default_scenario).filter(inbox=inbox)
    ]
