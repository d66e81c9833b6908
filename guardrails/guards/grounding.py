"""Every value in a reply needs a source."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from django.utils.translation import gettext_lazy as _

from guardrails.evidence.arithmetic import derive_amount, derive_share
from guardrails.evidence.clock_sums import derive_time
from guardrails.evidence.customer import may_repeat, said_by_customer
from guardrails.evidence.operands import OperandFinder
from guardrails.evidence.price_lists import mismatch_in_list
from guardrails.evidence.rows import RowCheck
from guardrails.guard import Guard, Wording
from guardrails.review import Review
from guardrails.text import Text
from guardrails.values.kinds import Claim, find_claims
from guardrails.verdict import Effect, Finding, Source

NAME = "grounding"

MOST_CLAIMS = 400  # No chat message has more, and each one costs a pass over the evidence.
MOST_CANDIDATES = 50  # Facts tried for one claim.
MOST_SEARCHES = 40  # Searches for a sum in one reply.
MOST_REPLAYS = 2  # Earlier replies whose sums are done again.

Outcomes = dict[Claim, Finding | Source]

# For each kind that can be worked out: given the claims already supported, the sum written out.
DERIVATIONS: dict[str, Callable[[Text, Claim, list[Claim], OperandFinder], str | None]] = {
    "money": derive_amount,
    "percent": derive_share,
    "time": derive_time,
}


def check(review: Review) -> Iterator[Finding | Source]:
    claims = review.reply.read(find_claims)
    if len(claims) > MOST_CLAIMS:
        yield Finding(NAME, "too_many_values", Effect.RETRY, *review.reply.whole, {"count": str(len(claims))})
    elif claims:
        yield from _ground(review, MOST_REPLAYS).values()


def _ground(review: Review, replays: int) -> Outcomes:
    rows = RowCheck(review.reply, review.evidence)
    outcomes = {claim: _look_up(claim, review, rows) for claim in review.reply.read(find_claims)[:MOST_CLAIMS]}
    finder = OperandFinder(review.reply, review.evidence, rows)
    _work_out(outcomes, finder)
    if replays and _recall_sums(outcomes, review, replays):
        _work_out(outcomes, finder)
    return outcomes


def _look_up(claim: Claim, review: Review, rows: RowCheck) -> Finding | Source:
    reply, evidence, value = review.reply, review.evidence, claim.value
    code, details = f"unsupported_{claim.kind.name}", {"value": reply.raw[value.start : value.end]}
    for fact in islice(evidence.stating(claim.kind, value), MOST_CANDIDATES):
        mismatch = rows.mismatch(fact, claim) or mismatch_in_list(reply, claim, fact, evidence)
        if mismatch is None:
            return fact.as_source_of(value)
        code, details = "wrong_row", {**details, "owner": mismatch.owner, "subject": mismatch.subject}
    for fact in islice(said_by_customer(claim, evidence), MOST_CANDIDATES):
        if may_repeat(reply, claim, fact, evidence):
            return fact.as_source_of(value)
        if code != "wrong_row":
            code = "only_customer_said"
    return Finding(NAME, code, Effect.RETRY, value.start, value.end, details)


def _pending(outcomes: Outcomes) -> list[Claim]:
    return [claim for claim in outcomes if isinstance(outcomes[claim], Finding) and claim.kind.name in DERIVATIONS]


def _settle(outcomes: Outcomes, claim: Claim, working: str) -> list[Claim]:
    """Give the sum as the source of every pending claim of that value."""
    settled = [same for same in _pending(outcomes) if same.kind is claim.kind and same.value.agrees_with(claim.value)]
    for same in settled:
        outcomes[same] = Source(same.value.start, same.value.end, "arithmetic", excerpt=working)
    return settled


def _work_out(outcomes: Outcomes, finder: OperandFinder) -> None:
    """Replace findings with sources where a sum explains the value. One result may feed the next."""
    supported = [claim for claim, outcome in outcomes.items() if isinstance(outcome, Source)]
    tried_with: dict[Claim, int] = {}
    # Twice through, because a total may be stated before the subtotals that make it.
    for claim in (_pending(outcomes) * 2)[:MOST_SEARCHES]:
        if isinstance(outcomes[claim], Finding) and tried_with.get(claim) != len(supported):
            tried_with[claim] = len(supported)
            if working := DERIVATIONS[claim.kind.name](finder.reply, claim, supported, finder):
                supported += _settle(outcomes, claim, working)


def _recall_sums(outcomes: Outcomes, review: Review, replays: int) -> bool:
    """Support a total that the agent worked out earlier. Having said it proves nothing, so the sum is done again."""
    history, pending = review.case.history, _pending(outcomes)[:MOST_SEARCHES]
    has_settled = False
    for index, said in enumerate(history):
        if not pending or not replays:
            break
        if said.role != "agent":
            continue
        earlier = Review(replace(review.case, reply=said.text, history=history[:index]), review.rules)
        repeated = [claim for claim in pending if _is_among(claim, earlier.reply.read(find_claims))]
        if not repeated:
            continue
        replays -= 1
        pending = [claim for claim in pending if claim not in repeated]
        for old, outcome in _ground(earlier, replays=0).items():
            if isinstance(outcome, Source) and outcome.origin == "arithmetic" and _is_among(old, repeated):
                has_settled |= bool(_settle(outcomes, old, outcome.excerpt))
    return has_settled


def _is_among(claim: Claim, others: list[Claim]) -> bool:
    return any(other.kind is claim.kind and other.value.agrees_with(claim.value) for other in others)


GUARD = Guard(
    name=NAME,
    title=_("Facts without a source"),
    summary=_(
        "Holds a reply with a price, time, password or other value that the bot was not told and did not look up."
    ),
    check=check,
    wordings={
        "unsupported_money": Wording(
            _("The amount %(value)s is in nothing that the agent looked up or was told."),
            'The amount "%(value)s" is in no tool result and not in your instructions. If it is a sum, check it and show its parts.',
            needs_lookup=True,
        ),
        "unsupported_percent": Wording(
            _("The percentage %(value)s is in nothing that the agent looked up or was told."),
            'The percentage "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
        ),
        "unsupported_time": Wording(
            _("The time %(value)s is in nothing that the agent looked up or was told."),
            'The time "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
        ),
        "unsupported_password": Wording(
            _(
                "The password or code %(value)s is not written exactly like that in anything the agent looked up or was told."
            ),
            'The password or code "%(value)s" is in no tool result and not in your instructions. Copy it exactly, capitals included.',
            needs_lookup=True,
        ),
        "unsupported_code": Wording(
            _("The reference %(value)s is not written exactly like that in anything the agent looked up or was told."),
            'The reference "%(value)s" is in no tool result and not in your instructions. Copy it exactly, capitals included.',
            needs_lookup=True,
        ),
        "wrong_row": Wording(
            _("%(value)s belongs to “%(owner)s”, but the conversation is about “%(subject)s”."),
            '"%(value)s" belongs to "%(owner)s", not to "%(subject)s". Name the item that each value is for.',
            needs_lookup=True,
        ),
        "only_customer_said": Wording(
            _("%(value)s was said only by the customer, and the reply treats it as a fact."),
            '"%(value)s" comes only from the customer. Do not confirm it unless a tool does.',
            needs_lookup=True,
        ),
        "too_many_values": Wording(
            _("The reply has %(count)s prices, times and codes, which is too many to check."),
            "The reply has %(count)s values, too many to check. Give only those that were asked for.",
        ),
    },
)
