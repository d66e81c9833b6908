"""Reads lookups back from the audit of tool calls, and tells which of them went unanswered."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from django.db.models import Q, QuerySet

from conversations.models import ToolCall, Turn
from scenarios.knowledge.questions import subjects_in
from scenarios.knowledge.search.gist import Gist, gist_of
from scenarios.text.small_talk import small_talk

LOOKUPS = Q(tool__in=["faq_lookup", "table_lookup"], status=ToolCall.Status.OK)
FOUND_NOTHING = LOOKUPS & Q(article_ids=[], table_ids=[])


@dataclass(frozen=True)
class Lookup:
    pk: int
    conversation_id: int
    turn_id: int
    at: datetime
    said: str  # By the customer, in that turn.
    query: str
    day: str
    gist: Gist
    has_found: bool
    is_partial: bool
    was_escalated: bool


def read_lookups(turn_ids: Iterable[int], language: str, gist: Callable[[str], Gist] | None = None) -> list[Lookup]:
    """The knowledge lookups of these turns, newest first. `gist` is a cached `gist_of`."""
    calls: QuerySet[ToolCall] = ToolCall.objects.filter(LOOKUPS, attempt__turn__in=set(turn_ids))
    rows = calls.values_list(
        *("pk", "conversation", "attempt__turn", "started_at", "attempt__turn__text", "attempt__turn__status"),
        *("arguments", "article_ids", "table_ids", "result__is_partial_match"),
    )
    gist = gist or cache(partial(gist_of, language=language))
    lookups = []
    for pk, conversation_id, turn_id, at, said, status, arguments, articles, tables, is_partial in rows.order_by():
        given = arguments if isinstance(arguments, dict) else {}
        query = given.get("query", "").strip()
        lookups.append(
            Lookup(
                *(pk, conversation_id, turn_id, at, said, query),
                day=given.get("date", ""),
                gist=gist(query or given.get("table", "")),
                has_found=bool(articles or tables),
                is_partial=bool(is_partial),
                was_escalated=status == Turn.Status.ESCALATED,
            )
        )
    return sorted(lookups, key=lambda lookup: -lookup.pk)


def unanswered_lookups(lookups: list[Lookup], language: str) -> Iterator[Lookup]:
    """The customers' questions that found nothing, in that lookup or in any other of its turn."""
    hits = defaultdict(list)
    for lookup in lookups:
        if lookup.has_found:
            hits[lookup.turn_id].append(lookup)
    is_small_talk = cache(partial(small_talk, language=language))
    for lookup in lookups:
        is_a_question = lookup.said and lookup.query and lookup.gist and not is_small_talk(lookup.query)
        if (
            is_a_question
            and not lookup.has_found
            and not _was_answered_by_another(lookup, hits[lookup.turn_id], language)
        ):
            yield lookup


def _was_answered_by_another(miss: Lookup, hits: list[Lookup], language: str) -> bool:
    """Whether another lookup found it: the same query in another tool, or other words for the same subject."""
    if any(hit.gist == miss.gist and not hit.is_partial for hit in hits):
        return True
    if not hits or miss.was_escalated:
        return False
    if len(subjects := subjects_in(miss.said, language)) <= 1:
        return True

    def subject_of(lookup: Lookup) -> Gist | None:
        nearest = max(subjects, key=lambda subject: len(subject.shared_with(lookup.gist)))
        return nearest if nearest.shared_with(lookup.gist) else None

    return (wanted := subject_of(miss)) is not None and wanted in map(subject_of, hits)
