"""Prometheus metrics, read from the database when they are asked for.

No process counts anything, so any of them gives the same figures for the whole installation, and a turn pays nothing.
Each query reads through an index only what is open or recent, so years of history cost nothing either.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from importlib.metadata import version
from itertools import product
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Sum
from django.db.models.functions import Coalesce
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from conversations.models import Alarm, Attempt, Conversation, Delivery, Inbox, Message, StateChange, ToolCall, Turn
from plumbing.jobs.queue import JOB_KINDS, claimable
from plumbing.jobs.wakeups import QUEUES
from plumbing.jobs.workers import live_workers
from plumbing.models import Job

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
RECENT = timedelta(minutes=15)
_PERCENTILES = (50, 95, 100)


def render_metrics(*, now: datetime) -> bytes:
    return generate_latest(_Installation(now))


class _Installation(Collector):
    def __init__(self, now: datetime) -> None:
        self._now = now
        self._slugs = dict(Inbox.objects.values_list("pk", "slug"))

    def collect(self) -> Iterator[Gauge]:
        yield _gauge("info", "The release that answered.", ["version"], {(version("roteiro"),): 1})
        for part in (self._work, self._customers, self._outbox, self._turns, self._attempts, self._calls, self._alarms):
            yield from part()

    def _work(self) -> Iterator[Gauge]:
        alive = list(live_workers(now=self._now).values_list("lanes", flat=True))
        workers = {(name,): sum(set(lanes) <= set(its) for its in alive) for name, lanes in QUEUES.items()}
        yield _gauge("workers", "Live processes that work this queue.", ["queue"], workers)

        due, late, running = ({(lane,): 0.0 for lane in settings.JOB_LANES} for _each in range(3))
        jobs = claimable(self._now).values_list("kind")
        for kind, count, since in jobs.annotate(Count("pk"), since=Min(Coalesce("leased_until", "due_at"))):
            if kind in JOB_KINDS:  # Or a later release has scheduled it.
                lane = (JOB_KINDS[kind].lane,)
                due[lane], late[lane] = due[lane] + count, max(late[lane], self._age(since))
        for kind in Job.objects.filter(leased_until__gt=self._now).values_list("kind", flat=True):
            if kind in JOB_KINDS:
                running[JOB_KINDS[kind].lane,] += 1
        yield _gauge("jobs_due", "Jobs that are due and not started.", ["lane"], due)
        yield _gauge("jobs_oldest_due_seconds", "How long the oldest of them has been due.", ["lane"], late)
        yield _gauge("jobs_running", "Jobs that are running.", ["lane"], running)

    def _customers(self) -> Iterator[Gauge]:
        with_staff = [Conversation.State.TRIAGE, Conversation.State.HUMAN]
        for_staff = Conversation.objects.filter(state__in=with_staff, waiting_since__isnull=False)
        yield from self._backlog(
            "waiting_for_staff", "Conversations that wait for a person", for_staff.values_list("inbox", "waiting_since")
        )
        waiting = Message.objects.filter(status=Message.Status.WAITING, conversation__is_trial=False).order_by()
        rows = waiting.values_list("conversation__inbox", "created_at", "conversation__state_since")
        for_bot = rows.exclude(conversation__state__in=with_staff)
        since = [(inbox, max(written_at, given_back_at)) for inbox, written_at, given_back_at in for_bot]
        yield from self._backlog("waiting_for_turn", "Messages that wait for the bot to start a turn", since)

    def _outbox(self) -> Iterator[Gauge]:
        queued = Delivery.objects.filter(status=Delivery.Status.QUEUED).order_by()
        rows = list(queued.values_list("conversation__inbox", "queued_at", "error"))
        yield from self._backlog("deliveries_queued", "Deliveries not yet sent", [row[:2] for row in rows])
        failing = Counter((inbox,) for inbox, _queued_at, error in rows if error)
        yield self._by_inbox("deliveries_failing", "Queued deliveries whose last try failed.", failing)

    def _turns(self) -> Iterator[Gauge]:
        statuses: Counter[tuple[int, str]] = Counter()
        durations = defaultdict(list)
        turns = Turn.objects.filter(started_at__range=self._window(), conversation__is_trial=False).order_by()
        for inbox, status, began, ended in turns.values_list(
            "conversation__inbox", "status", "started_at", "finished_at"
        ):
            statuses[inbox, status] += 1
            if ended:
                durations[inbox].append((ended - began).total_seconds())
        text = "Turns started in the last 15 minutes."
        yield self._by_inbox("recent_turns", text, statuses, status=Turn.Status.values)
        seconds = {
            (inbox, str(percent)): each[math.ceil(len(each) * percent / 100) - 1]
            for inbox, each in zip(durations, map(sorted, durations.values()), strict=True)
            for percent in _PERCENTILES
        }
        yield self._by_inbox("recent_turn_seconds", "How long those that ended took.", seconds, percentile=[])

        changes = StateChange.objects.filter(at__range=self._window(), conversation__is_trial=False).order_by()
        handoffs = Counter(changes.filter(state=Conversation.State.TRIAGE).values_list("conversation__inbox", "reason"))
        yield self._by_inbox("recent_handoffs", "Calls for a person in the last 15 minutes.", handoffs, reason=[])

    def _attempts(self) -> Iterator[Gauge]:
        statuses: dict[tuple[int, str], int] = {}
        tokens: Counter[tuple[int, str]] = Counter()
        attempts = Attempt.objects.filter(turn__started_at__range=self._window()).order_by()
        groups = attempts.values_list("turn__conversation__inbox", "turn__conversation__is_trial", "status")
        for inbox, is_trial, status, count, tokens_in, tokens_out in groups.annotate(
            Count("pk"), Sum("input_tokens"), Sum("output_tokens")
        ):
            tokens.update({(inbox, "input"): tokens_in, (inbox, "output"): tokens_out})  # Trials are paid for too.
            if not is_trial:
                statuses[inbox, status] = count
        text = "Runs of the agent in recent turns."
        yield self._by_inbox("recent_attempts", text, statuses, status=Attempt.Status.values)
        yield self._by_inbox("recent_tokens", "Tokens used by recent turns.", tokens, direction=["input", "output"])

    def _calls(self) -> Iterator[Gauge]:
        """Not by tool: an agent may call any name, and each would become a series."""
        calls = ToolCall.objects.filter(started_at__range=self._window(), conversation__is_trial=False).order_by()
        counts = Counter(calls.values_list("conversation__inbox", "status"))
        text = "Tool calls in the last 15 minutes."
        yield self._by_inbox("recent_tool_calls", text, counts, status=ToolCall.Status.values)

    def _alarms(self) -> Iterator[Gauge]:
        standing = Counter(Alarm.objects.filter(cleared_at=None).order_by().values_list("kind", flat=True))
        yield _gauge("alarms", "Standing alarms.", ["kind"], {(kind,): standing[kind] for kind in Alarm.Kind.values})

    def _backlog(self, name: str, what: str, rows: Iterable[tuple[int, Any]]) -> Iterator[Gauge]:
        counts: Counter[tuple[int]] = Counter()
        ages: dict[tuple[int], float] = {}
        for inbox, since in rows:
            counts[inbox,] += 1
            ages[inbox,] = max(ages.get((inbox,), 0), self._age(since))
        yield self._by_inbox(name, f"{what}.", counts)
        yield self._by_inbox(f"{name}_oldest_seconds", f"{what}: the longest wait.", ages)

    def _by_inbox(self, name: str, text: str, values: Mapping[Any, float], **labels: list[str]) -> Gauge:
        """Keys start with the inbox's id. Each label value that is listed is there even at zero, for alerts' sake."""
        filled = {**dict.fromkeys(product(self._slugs, *labels.values()), 0), **values}
        named = {(self._slugs[inbox], *rest): value for (inbox, *rest), value in filled.items() if inbox in self._slugs}
        return _gauge(name, text, ["inbox", *labels], named)

    def _window(self) -> tuple[datetime, datetime]:
        """With no upper end, SQLite would guess that much of the table matches, and might read it all."""
        return self._now - RECENT, self._now

    def _age(self, since: datetime) -> float:
        return max((self._now - since).total_seconds(), 0)


def _gauge(name: str, text: str, labels: list[str], values: Mapping[Any, float]) -> Gauge:
    gauge = Gauge(f"roteiro_{name}", text, labels=labels)
    for label_values, value in values.items():
        gauge.add_metric(label_values, value)
    return gauge
