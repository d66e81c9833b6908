"""Groups the questions that the knowledge does not answer. They are worked out afresh, from the tool calls."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property

from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery

from conversations.models import Attempt, Conversation, Inbox, ToolCall
from plumbing.database import write_transaction
from plumbing.key_rotation import lasting_digest
from scenarios.knowledge.coverage import Coverage
from scenarios.knowledge.questions import question_behind
from scenarios.knowledge.search.gist import Gist
from workbench.models.gap import IgnoredGap
from workbench.teaching.lookups import FOUND_NOTHING, Lookup, read_lookups, unanswered_lookups

MOST_CALLS_READ = 50_000  # Of every inbox and tool.
MOST_MISSES_READ = 1_000

_SAMPLES = 3


@dataclass
class Gap:
    inbox: Inbox
    lookups: list[Lookup]  # The commonest wording first, and within one the newest.
    is_ignored: bool = False

    @cached_property
    def conversation_count(self) -> int:
        return _conversation_count(self.lookups)

    @cached_property
    def last_asked_at(self) -> datetime:
        return max(lookup.at for lookup in self.lookups)

    @cached_property
    def lead(self) -> Lookup:
        """The shortest lookup with the commonest wording."""
        first = self.lookups[0]
        return min((each for each in self.lookups if each.gist == first.gist), key=lambda each: len(each.said))

    @cached_property
    def question(self) -> str:
        return question_behind(self.lead.query, self.lead.said, self.inbox.language)

    @property
    def samples(self) -> list[Lookup]:
        """A few lookups from different conversations, and in different words where there are any."""
        each_conversation = _first_of_each(self.lookups, "conversation_id")
        return _first_of_each([*_first_of_each(each_conversation, "said"), *each_conversation], "pk")[:_SAMPLES]

    @property
    def wordings(self) -> list[Lookup]:
        return _first_of_each([self.lead, *self.lookups], "gist")

    @property
    def digests(self) -> set[str]:
        keys = {f"{self.inbox.pk}|{lookup.gist.key}" for lookup in self.lookups}
        return {lasting_digest("roteiro.gap", key) for key in keys}


@dataclass(frozen=True)
class GapList:
    gaps: list[Gap]  # Most conversations first.
    cut_at: datetime | None  # How far back it got, if not to the start of the period.


def find_gaps(inbox: Inbox, *, since: datetime, now: datetime) -> GapList:
    start = _readable_since(since)
    # Subqueries, since with a join the database may start from the inbox's whole history.
    turn = Subquery(Attempt.objects.filter(pk=OuterRef("attempt")).order_by().values("turn"))
    misses = list(_misses([inbox.pk], start).values_list(turn, "started_at")[:MOST_MISSES_READ])
    if len(misses) == MOST_MISSES_READ:
        start = misses[-1][1]
    coverage = Coverage(inbox.knowledge_ids(), language=inbox.language, today=now.astimezone(inbox.zone).date())
    is_answered = cache(coverage.answers)
    lookups = unanswered_lookups(read_lookups((turn_id for turn_id, _at in misses), inbox.language), inbox.language)
    still_open = (lookup for lookup in lookups if not is_answered(lookup.query, lookup.day))
    gaps = [Gap(inbox, group) for group in _grouped(still_open, coverage)]
    ignored = set(IgnoredGap.objects.filter(inbox=inbox).values_list("digest", flat=True))
    for gap in gaps if ignored else ():
        gap.is_ignored = not ignored.isdisjoint(gap.digests)
    gaps.sort(key=lambda gap: (gap.conversation_count, gap.last_asked_at), reverse=True)
    return GapList(gaps, start if start > since else None)


def inbox_of_latest_miss(inbox_ids: Collection[int], *, since: datetime) -> int | None:
    return _misses(inbox_ids, _readable_since(since)).values_list("inbox_id", flat=True).first()


def ignore_gap(gap: Gap, *, by: User, now: datetime) -> None:
    rows = [IgnoredGap(inbox=gap.inbox, digest=digest, ignored_at=now, ignored_by=by) for digest in gap.digests]
    with write_transaction():
        IgnoredGap.objects.bulk_create(rows, ignore_conflicts=True)


def stop_ignoring(gap: Gap) -> None:
    with write_transaction():
        IgnoredGap.objects.filter(inbox=gap.inbox, digest__in=gap.digests).delete()


def _readable_since(since: datetime) -> datetime:
    times = ToolCall.objects.filter(started_at__gte=since).order_by("-started_at").values_list("started_at", flat=True)
    return next(iter(times[MOST_CALLS_READ : MOST_CALLS_READ + 1]), since)


def _misses(inbox_ids: Collection[int], start: datetime) -> QuerySet:
    real_inbox = Subquery(Conversation.objects.filter(pk=OuterRef("conversation")).values("inbox"))
    calls = ToolCall.objects.filter(FOUND_NOTHING, started_at__gte=start).annotate(inbox_id=real_inbox)
    return calls.filter(inbox_id__in=inbox_ids).order_by("-started_at")


def _grouped(lookups: Iterable[Lookup], coverage: Coverage) -> Iterable[list[Lookup]]:
    """Group each wording with the commonest that it resembles. Resemblance is never chained, which would drift."""
    by_gist: dict[Gist, list[Lookup]] = defaultdict(list)
    for lookup in lookups:
        by_gist[lookup.gist].append(lookup)
    gists = sorted(by_gist, key=lambda gist: (-_conversation_count(by_gist[gist]), len(gist.subject), gist.key))
    groups: dict[int, list[Lookup]] = defaultdict(list)
    leaders: dict[str, list[int]] = defaultdict(list)  # By how their words begin, which a slip seldom changes.
    for number, gist in enumerate(gists):
        beginnings = {term[:2] for term in gist.subject}
        near = Counter(leader for beginning in beginnings for leader in leaders[beginning])
        likely = sorted(leader for leader, shared in near.items() if 2 * shared >= len(beginnings))
        leader = next((each for each in likely if gist.is_like(gists[each], is_familiar=coverage.mentions)), number)
        groups[leader] += by_gist[gist]
        for beginning in beginnings if leader == number else ():
            leaders[beginning].append(number)
    return groups.values()


def _conversation_count(lookups: list[Lookup]) -> int:
    return len({lookup.conversation_id for lookup in lookups})


def _first_of_each(lookups: list[Lookup], attribute: str) -> list[Lookup]:
    firsts: dict[object, Lookup] = {}
    for lookup in lookups:
        firsts.setdefault(getattr(lookup, attribute), lookup)
    return list(firsts.values())
