"""Traces a hand-off at "yes, please" to the question before it, which the bot met by offering a person."""

from dataclasses import replace
from datetime import timedelta

from django.db.models import BigIntegerField, OuterRef, Subquery
from django.db.models.functions import Coalesce

from conversations.models import Attempt, TriageReason, Turn
from guardrails.statements.handoff_requests import asks_for_person
from scenarios.text.requests.exchanges import Exchange, accepts_an_offer
from scenarios.text.small_talk import small_talk
from workbench.dashboard.query_plans import as_subquery, force_index_scans
from workbench.improvements.incidents import HANDOFFS, Incident
from workbench.improvements.reader import Reader
from workbench.rehearsals.deferrals import admits_not_knowing, offers_a_person

_ACCEPTS_WITHIN = timedelta(days=1)
_LONGEST_ACCEPTANCE = 120  # In characters. More has a subject of its own.
_MEMBER = Coalesce("speaker", 0, output_field=BigIntegerField())  # A direct chat has no speaker.


def trace_accepted_offers(incidents: list[Incident], reader: Reader, language: str) -> list[Incident]:
    """The incidents, oldest first, with each such hand-off and its staff answer moved to the question's turn."""
    by_turn = {one.turn_id: one for one in incidents}
    handed_off = [
        one
        for one in incidents
        if (one.was_interrupted or one.reason in (*HANDOFFS, TriageReason.CUSTOMER_ASKED))
        and len(one.asked) <= _LONGEST_ACCEPTANCE
    ]
    for turn_id, question in _read_turns_before([one.turn_id for one in handed_off]).items():
        handoff = by_turn[turn_id]
        if handoff.at - question.at < _ACCEPTS_WITHIN and _takes_up(handoff.asked, question.bot_said, reader, language):
            del by_turn[turn_id]
            by_turn[question.turn_id] = replace(
                by_turn.get(question.turn_id, question),
                reason=TriageReason.AGENT_HANDOFF,
                staff_said=handoff.staff_said,
                staff_message_id=handoff.staff_message_id,
            )
    return sorted(by_turn.values(), key=lambda one: one.turn_id)


def _takes_up(said: str, reply: str, reader: Reader, language: str) -> bool:
    """Whether the reply left the question to a person, and what the customer then said has no new subject."""
    return (offers_a_person(reply) or admits_not_knowing(reply)) and bool(
        reader.gist(said).topics <= reader.terms(reply)  # First, since the reader remembers it.
        or accepts_an_offer(Exchange(reply, [said]), language)
        or small_talk(said, language)
        or asks_for_person(said, language)
    )


def _read_turns_before(turn_ids: list[int]) -> dict[int, Incident]:
    """By each turn's id: the same customer's turn before it, if the bot answered that one."""
    turns = Turn.objects.alias(member=_MEMBER)
    earlier = turns.filter(conversation=OuterRef("conversation"), member=OuterRef("who"), pk__lt=OuterRef("pk"))
    last = earlier.filter(episode=OuterRef("episode")).exclude(status=Turn.Status.CANCELLED).order_by("-started_at")
    reply = Attempt.objects.filter(turn=OuterRef("pk")).order_by("-pk").values("reply_text")[:1]
    with force_index_scans():
        given = Turn.objects.filter(pk__in=as_subquery(turn_ids))
        given = given.annotate(who=_MEMBER)
        following = {before: pk for pk, before in given.values_list("pk", Subquery(last.values("pk")[:1])) if before}
        rows = Turn.objects.filter(pk__in=as_subquery(following), status=Turn.Status.ANSWERED).values_list(
            *("pk", "conversation", "started_at", "text", "triage_reason", "version__scenario", "route_reason"),
            Subquery(reply),
        )
        return {following[row[0]]: replace(Incident(*row[:-1]), bot_said=row[-1] or "") for row in rows}
