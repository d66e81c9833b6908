"""Find the source of each claim among what the evidence states outright."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from guardrails.evidence.calendar import calendar_date, contradiction, contradiction_with, is_weekly_schedule
from guardrails.evidence.customer import find_customer_facts, may_repeat
from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Mismatch
from guardrails.evidence.price_lists import mismatch_among_variants, mismatch_in_list
from guardrails.evidence.quotes import Quotes
from guardrails.evidence.relevance import Relevance
from guardrails.evidence.rows import RowCheck
from guardrails.evidence.subjects import mismatch_in_subject
from guardrails.text import Text
from guardrails.values.counts import COUNT, LISTED, RESULTS
from guardrails.values.dates import DATE
from guardrails.values.days import day_of
from guardrails.values.kinds import Claim, as_length
from guardrails.values.long_codes import PAYMENT_CODE
from guardrails.verdict import Effect, Finding, Source

NAME = "grounding"
MOST_CANDIDATES = 50  # Facts tried for one claim, at each step.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

ClaimResults = dict[Claim, Finding | Source]


def find_sources(
    claims: list[Claim], reply: Text, evidence: Evidence, rows: RowCheck, relevance: Relevance
) -> ClaimResults:
    lookup, quotes = _Lookup(reply, evidence, rows, relevance), Quotes(reply, evidence)
    results: ClaimResults = {}
    # Relative days come last, because "tomorrow" depends on whether the reply has a date with a source.
    for claim in sorted(claims, key=_is_relative):
        if _is_relative(claim) and evidence.case.today is None:
            continue
        result = lookup.result_for(claim)
        results[claim] = (isinstance(result, Finding) and quotes.source_of(claim.value)) or result
    return {claim: results[claim] for claim in claims if claim in results}


def _is_relative(claim: Claim) -> bool:
    return claim.kind is DATE and day_of(claim.value).is_relative


@dataclass(slots=True)
class _Lookup:
    reply: Text
    evidence: Evidence
    rows: RowCheck
    relevance: Relevance
    has_date: bool = False

    def result_for(self, claim: Claim) -> Finding | Source:
        if claim.kind is DATE:
            return self._date(claim)
        found = self._search(claim)
        if isinstance(found, Finding) and (length := as_length(self.reply, claim)):
            found = other if isinstance(other := self._search(length), Fact) else found
        if isinstance(found, Fact):
            return found.as_source_of(claim.value)
        return (claim.kind is COUNT and self._row_count(claim)) or found

    def _search(self, claim: Claim) -> Fact | Finding:
        code = f"unsupported_{claim.kind.name}"
        details: dict[str, str] = {}
        for fact in self._candidates(claim):
            if claim.kind is DATE and is_weekly_schedule(fact, claim, self.evidence):
                continue
            if fact.passage.origin == "customer":
                if may_repeat(self.reply, claim, fact, self.evidence):
                    return fact
                code = code if details else "only_customer_said"
            elif (mismatch := self._mismatch(fact, claim)) and not self._was_searched_for(claim):
                code, details = "wrong_row", {"owner": mismatch.owner, "subject": mismatch.subject}
            else:
                return fact
        return self._finding(claim, code, details)

    def _candidates(self, claim: Claim) -> Iterator[Fact]:
        """The facts that may support a claim, from the cheapest search to the dearest."""
        yield from islice(self.evidence.search_by_hints(claim.kind, claim.value), MOST_CANDIDATES)
        if claim.kind is not PAYMENT_CODE:  # Whoever pays it loses the money, so it is never only a doubt.
            yield from islice(find_customer_facts(claim, self.evidence), MOST_CANDIDATES)
        yield from islice(self.evidence.search_all(claim.kind, claim.value), MOST_CANDIDATES)
        # In a long table more rows than were tried may have this value.
        yield from islice(self.relevance.facts_in_best_entries(claim), MOST_CANDIDATES)

    def _mismatch(self, fact: Fact, claim: Claim) -> Mismatch | None:
        return (
            self.rows.mismatch(fact, claim)
            or self.relevance.mismatch(fact, claim)
            or mismatch_in_list(self.reply, claim, fact, self.evidence)
            or mismatch_among_variants(self.reply, claim, fact)
            or mismatch_in_subject(self.reply, claim, fact, self.evidence)
        )

    def _was_searched_for(self, claim: Claim) -> bool:
        """Whether a tool was called with this date. What it found is on that day, whichever other row has it too."""
        if claim.kind is not DATE:
            return False
        searched = self.evidence.searched_for(DATE, self.reply.language)
        return any(DATE.supporting(claim.value, searched, self.evidence.case.today))

    def _date(self, claim: Claim) -> Finding | Source:
        value, today = claim.value, self.evidence.case.today
        found = None if day_of(value).offset == 0 else self._search(claim)
        years = found.value.units if isinstance(found, Fact) else frozenset()
        meant = contradiction(value, years, today)
        if not meant and isinstance(found, Fact):
            meant = contradiction_with(found, value, today)
        if meant:
            details = {"date": meant.isoformat(), "weekday": WEEKDAYS[meant.weekday()]}
            return self._finding(claim, "contradictory_date", details)
        if isinstance(found, Fact):
            self.has_date = True
            return found.as_source_of(value)
        if when := calendar_date(self.reply, claim, self.has_date, self.evidence):
            return Source(*value.span, "calendar", excerpt=when.isoformat())
        return found or self._finding(claim, "unsupported_date", {})

    def _row_count(self, claim: Claim) -> Source | None:
        """A result's row count as the source. A reply may count only some rows: those that are free, or that fit."""
        count, is_any_row = claim.value.number, RESULTS in claim.value.units
        tables = [table for table in self.evidence.row_counts if is_any_row or not table.has_articles]
        fitting = [(length, table.call) for table in tables for length in table.lengths if length >= count]
        if not fitting or (claim.value.units.isdisjoint(LISTED) and all(length != count for length, _ in fitting)):
            return None
        length, call = min(fitting, key=lambda pair: pair[0])
        if length > count and not is_any_row and not all(one.value.is_tentative for one in self.evidence.facts(COUNT)):
            return None
        return Source(*claim.value.span, "tool", call.id, f"{call.tool} [{length}]")

    def _finding(self, claim: Claim, code: str, details: dict[str, str]) -> Finding:
        start, end = claim.value.span
        return Finding(NAME, code, Effect.RETRY, start, end, {"value": self.reply.raw[start:end], **details})
