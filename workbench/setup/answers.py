"""The trials of the fourth step: asking in them, and reading each answer with the knowledge that it came from."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import QuerySet

from conversations.agents import AGENT_KINDS
from conversations.engine.trials import is_answering, say_in_trial, start_trial
from conversations.models import Attempt, Conversation, Inbox, Turn
from plumbing.database import write_transaction
from scenarios.models import Article, Table
from workbench.playground.transcript import TranscriptEntry, read_transcript
from workbench.setup.businesses import lock_setup

_MOST_TRIALS_SHOWN = 8


@dataclass(frozen=True)
class Answer:
    exchange: TranscriptEntry
    question: str
    sources: list[Article | Table]
    is_kept: bool

    @property
    def distinct_sources(self) -> list[Article | Table]:
        """One for each file and page, which may have given several articles and tables."""
        return list({row.origin or row: row for row in reversed(self.sources)}.values())[::-1]

    @property
    def can_be_kept(self) -> bool:
        return self.exchange.turn is not None and self.exchange.turn.status == Turn.Status.ANSWERED


def trials_of(inbox: Inbox, user: User) -> QuerySet[Conversation]:
    """Those of the playground and of connection tests have a draft, and a rehearsal's has no player."""
    return Conversation.with_trials.filter(inbox=inbox, trial__by=user, trial__draft=None).order_by("pk")


def latest_trials(inbox: Inbox, user: User) -> list[Conversation]:
    return list(trials_of(inbox, user).reverse()[:_MOST_TRIALS_SHOWN])[::-1]


def ask(inbox: Inbox, text: str, *, stands_alone: bool, by: User, now: datetime) -> None:
    """A typed message follows on from the last one where a model can remember that. Any other starts a trial."""
    with write_transaction():
        lock_setup(by)
        trial = trials_of(inbox, by).last()
        if trial and is_answering(trial.pk) and trial.messages.filter(text=text).exists():
            return
        if stands_alone or trial is None or trial.is_with_staff or not AGENT_KINDS[inbox.agent.kind].uses_a_model:
            trial = start_trial(inbox, now=now, by=by)
        say_in_trial(trial, text, now=now)


def read_answers(inbox: Inbox, trials: list[Conversation]) -> list[Answer]:
    kept = {messages[-1] for messages in inbox.rehearsals.values_list("messages", flat=True) if messages}
    answers = []
    for exchange in (exchange for trial in trials for exchange in read_transcript(trial)):
        question = " ".join(" ".join(line.text for line in exchange.said).split())
        sources = _sources_of(exchange.turn, inbox) if exchange.turn and exchange.answers else []
        answers.append(Answer(exchange, question, sources, question in kept))
    return answers


def _sources_of(turn: Turn, inbox: Inbox) -> list[Article | Table]:
    """What the guards traced the reply to, in the knowledge that was shown, and the best find of each lookup."""
    ids: dict[str, list[int]] = {"article": [], "table": []}
    for attempt in turn.attempts.all():
        if attempt.status == Attempt.Status.HELD:
            continue
        for source in attempt.sources:
            kind, _dash, pk = source.get("origin_id", "").partition("-")
            if source["origin"] == "knowledge" and kind in ids:
                ids[kind].append(int(pk))
        for call in attempt.tool_calls.all():
            if not (isinstance(call.result, dict) and call.result.get("is_partial_match")):
                ids["article"] += call.article_ids[:1]
                ids["table"] += call.table_ids
    return [
        *Article.objects.filter(pk__in=ids["article"], knowledge_base__inboxes=inbox).select_related("source"),
        *Table.objects.filter(pk__in=ids["table"], knowledge_base__inboxes=inbox).defer("rows"),
    ]
