"""An inbox's daily budget of tokens. An estimate is counted first, so that turns which run at once see each other."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import F, QuerySet
from django.utils import translation
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from conversations.agents.base import Briefing
from conversations.alarms import clear_alarm, raise_alarm
from conversations.attachments.kinds import without_files
from conversations.models import Agent, Alarm, Inbox, TokenCount
from plumbing.database import write_transaction
from scenarios.llm.completion import Usage

_TEXT_BYTES_PER_TOKEN = 3  # Fewer than is usual, so that an estimate errs on the high side.
_AUDIO_BYTES_PER_TOKEN = 50  # A minute of a WhatsApp voice note is then some 2,400 tokens.
_CACHE_DISCOUNT = 0.9  # Providers charge about a tenth for what they read from their cache.
_TOKENS_PER_ANSWER = 300
_TOKENS_PER_ATTACHMENT = 1000


class OverBudget(Exception):
    pass


@dataclass
class Allowance:
    """One run's share of the budget. With no `count` the inbox has none, and nothing is kept."""

    count: QuerySet[TokenCount] | None = None
    estimate: int = 0  # Of the next call to the model.
    reserved: int = 0

    def add_to_estimate(self, content: object) -> None:
        """The model will read this too, from its next call on."""
        if self.count is not None:
            self.estimate += _tokens_in(content)

    def spend(self, usage: Usage) -> None:
        """Count one call, in place of what was reserved. Call under `autocommit_writes`."""
        change, self.reserved = (_billed(usage) or self.estimate) - self.reserved, 0
        if self.count is not None and change:
            self.count.update(tokens=F("tokens") + change)

    def release(self) -> None:
        """Give back what was reserved for a call that was never answered. Call under `autocommit_writes`."""
        unused, self.reserved = self.reserved, 0
        if self.count is not None and unused:
            self.count.filter(tokens__gte=unused).update(tokens=F("tokens") - unused)


def reserve_for_agent(inbox: Inbox, agent: Agent, briefing: Briefing, *, now: datetime) -> Allowance:
    """Raises `OverBudget`."""
    if inbox.token_budget is None:
        return Allowance()
    lines = [*briefing.history, *briefing.messages, *briefing.events]
    content = [
        briefing.instructions,
        briefing.correction,
        briefing.speakers,
        briefing.tool_results,
        [(tool.description, tool.parameters) for tool in briefing.tools],
        [(line.text, line.quoted_text, line.data, without_files(line.attachments)) for line in lines],
    ]
    attachments = sum(len(line.attachments) for line in briefing.messages)
    knowledge = (
        briefing.knowledge.size_up_to(agent.knowledge_size) // _TEXT_BYTES_PER_TOKEN if briefing.knowledge else 0
    )
    return _reserve(
        inbox, _tokens_in(content) + knowledge + attachments * _TOKENS_PER_ATTACHMENT + _TOKENS_PER_ANSWER, now
    )


def reserve_for_recording(inbox: Inbox, size: int, *, now: datetime) -> None:
    """Raises `OverBudget`. Providers bill by the minute and seldom say how many, so the estimate stands."""
    if inbox.token_budget is not None:
        _reserve(inbox, size // _AUDIO_BYTES_PER_TOKEN + _TOKENS_PER_ANSWER, now)


def reserve_for_staff(inbox: Inbox, tokens: int, *, now: datetime) -> Allowance:
    """For a call that staff asked for. Raises `OverBudget`."""
    return Allowance() if inbox.token_budget is None else _reserve(inbox, tokens, now)


def estimate_tokens(sent: object) -> int:
    """Of one call, with its answer."""
    return _tokens_in(sent) + _TOKENS_PER_ANSWER


def charge(inbox: Inbox, usage: Usage, sent: object, *, now: datetime) -> None:
    """Count a call of an attempt that has started, which is never refused. Call under `autocommit_writes`."""
    if inbox.token_budget is not None:
        tokens = _billed(usage) or estimate_tokens(sent)
        _count_of(inbox, _today(inbox, now)).update(tokens=F("tokens") + tokens)


def spent_today(inbox: Inbox, *, now: datetime) -> int:
    return _count_of(inbox, _today(inbox, now)).values_list("tokens", flat=True).first() or 0


def update_budget_alarm(inbox: Inbox, *, now: datetime) -> None:
    if inbox.token_budget is None or spent_today(inbox, now=now) < inbox.token_budget:
        clear_alarm(Alarm.Kind.BUDGET, inbox.slug, now=now)


def _reserve(inbox: Inbox, tokens: int, now: datetime) -> Allowance:
    today = _today(inbox, now)
    with_room = _count_of(inbox, today).filter(tokens__lt=inbox.token_budget)
    with write_transaction():
        is_granted = with_room.update(tokens=F("tokens") + tokens)
        if not is_granted:
            _begin_day(inbox, today, now)
            is_granted = with_room.update(tokens=F("tokens") + tokens)
    if not is_granted:
        raise_alarm(Alarm.Kind.BUDGET, inbox.slug, _advice(inbox), now=now)
        raise OverBudget
    return Allowance(TokenCount.objects.filter(inbox=inbox, day=today), estimate=tokens, reserved=tokens)


def _begin_day(inbox: Inbox, today: date, now: datetime) -> None:
    """Does nothing if it has begun."""
    TokenCount.objects.get_or_create(inbox=inbox, defaults={"day": today})
    if TokenCount.objects.filter(inbox=inbox, day__lt=today).update(day=today, tokens=0):
        clear_alarm(Alarm.Kind.BUDGET, inbox.slug, now=now)


def _count_of(inbox: Inbox, today: date) -> QuerySet[TokenCount]:
    """Or of a later day, which a machine whose clock is ahead has begun."""
    return TokenCount.objects.filter(inbox=inbox, day__gte=today)


def _today(inbox: Inbox, now: datetime) -> date:
    return now.astimezone(inbox.zone).date()


def _billed(usage: Usage) -> int:
    return usage.input_tokens + usage.output_tokens - int(usage.cached_tokens * _CACHE_DISCOUNT)


def _tokens_in(content: object) -> int:
    return len(repr(content).encode()) // _TEXT_BYTES_PER_TOKEN


def _advice(inbox: Inbox) -> str:
    with translation.override(inbox.locale):
        return _(
            "The limit is %(limit)s tokens a day. Until midnight, customers go to a person. If they are real "
            "customers, raise the limit under “Spending” on the inbox's page."
        ) % {"limit": number_format(inbox.token_budget or 0, force_grouping=True)}
