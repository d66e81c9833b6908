"""Every value in a reply needs a source."""

from collections.abc import Iterator
from itertools import islice

from guardrails.evidence.arithmetic import WORKINGS, derive
from guardrails.evidence.customer import may_repeat, said_by_customer
from guardrails.evidence.operands import OperandFinder
from guardrails.evidence.rows import RowCheck
from guardrails.review import Review
from guardrails.values.kinds import Claim, find_claims
from guardrails.verdict import Effect, Finding, Source

NAME = "grounding"

MOST_CANDIDATES = 50  # Facts tried for one claim.
MOST_SEARCHES = 40  # Searches for a sum in one reply.


def check(review: Review) -> Iterator[Finding | Source]:
    claims = review.reply.read(find_claims)
    if not claims:
        return
    rows = RowCheck(review.reply, review.evidence)
    outcomes = {claim: _look_up(claim, review, rows) for claim in claims}
    _work_out(outcomes, review, rows)
    yield from outcomes.values()


def _look_up(claim: Claim, review: Review, rows: RowCheck) -> Finding | Source:
    value = claim.value
    code, details = f"unsupported_{claim.kind.name}", {"value": review.reply.raw[value.start : value.end]}
    for fact in islice(review.evidence.stating(claim.kind, value), MOST_CANDIDATES):
        mismatch = rows.mismatch(fact, claim)
        if mismatch is None:
            return fact.as_source_of(value)
        code, details = "wrong_row", {**details, "owner": mismatch.owner, "subject": mismatch.subject}
    for fact in islice(said_by_customer(claim, review.evidence), MOST_CANDIDATES):
        if may_repeat(review.reply, claim, fact, review.evidence):
            return fact.as_source_of(value)
        if code != "wrong_row":
            code = "only_customer_said"
    return Finding(NAME, code, Effect.RETRY, value.start, value.end, details)


def _work_out(outcomes: dict[Claim, Finding | Source], review: Review, rows: RowCheck) -> None:
    """Replace findings with sources where a sum explains the value. One result may feed the next."""
    finder = OperandFinder(review.reply, review.evidence, rows)
    supported = [claim for claim, outcome in outcomes.items() if isinstance(outcome, Source)]
    pending = [claim for claim in outcomes if isinstance(outcomes[claim], Finding) and claim.kind.name in WORKINGS]
    tried: dict[Claim, int] = {}
    # Twice through, because a total may be stated before the subtotals that make it.
    for claim in (pending * 2)[:MOST_SEARCHES]:
        if isinstance(outcomes[claim], Source) or tried.get(claim) == len(supported):
            continue
        tried[claim] = len(supported)
        if working := derive(review.reply, claim, finder.around(claim, supported)):
            for same in pending:
                if same.kind is claim.kind and same.value.agrees_with(claim.value):
                    outcomes[same] = Source(same.value.start, same.value.end, "arithmetic", excerpt=working)
                    supported.append(same)
