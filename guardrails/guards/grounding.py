"""The grounding guard: every value in a reply needs a source."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from django.utils.translation import gettext_lazy as _

from guardrails.attribution.reported_speech import ReportedSpeech
from guardrails.context import GuardContext
from guardrails.evidence.advice import is_advice
from guardrails.evidence.calendar import derive_date
from guardrails.evidence.customer import find_customer_facts
from guardrails.evidence.derived_amounts import derive_amount, derive_share
from guardrails.evidence.derived_quantities import derive_count, derive_quantity
from guardrails.evidence.derived_times import derive_time
from guardrails.evidence.index import Evidence
from guardrails.evidence.lookup import NAME, ClaimResults, find_sources
from guardrails.evidence.operands import OperandFinder
from guardrails.evidence.quotes import Quotes
from guardrails.evidence.rows import RowCheck
from guardrails.guards.base import Guard, Wording
from guardrails.statements.concessions import find_unsupported_concessions
from guardrails.statements.names import find_unsupported_names
from guardrails.statements.weekdays import find_unsupported_weekdays
from guardrails.text import Span, Text
from guardrails.values.kinds import Claim, find_claims
from guardrails.verdict import Effect, Finding, Source

MOST_CLAIMS = 400  # No chat message has more, and each one costs a pass over the evidence.
MOST_SEARCHES = 40  # Searches for a sum in one reply.
MOST_RECALLED = 40  # Messages searched for an earlier sum.
MOST_REPLAYS = 2  # Earlier replies whose sums are done again.

Results = Sequence[Finding | Source]

# For each kind that can be worked out: given the claims already supported, the sum written out.
DERIVATIONS: dict[str, Callable[[Text, Claim, list[Claim], OperandFinder], str | None]] = {
    "money": derive_amount,
    "percent": derive_share,
    "time": derive_time,
    "date": derive_date,
    "quantity": derive_quantity,
    "count": derive_count,
}


def check(context: GuardContext) -> Iterator[Finding | Source]:
    values = list(_check_values(context))
    held = [result for result in values if isinstance(result, Finding)]
    wrong_days = _findings(context, "unsupported_weekday", find_unsupported_weekdays(context), held)
    # The calendar vouches for any weekday, which says nothing of what happens on it.
    yield from (result for result in values if not _overlaps(result, wrong_days))
    yield from wrong_days
    yield from _findings(context, "unsupported_name", find_unsupported_names(context), values)
    if not held:
        yield from _findings(context, "unsupported_concession", find_unsupported_concessions(context), ())


def _findings(context: GuardContext, code: str, spans: Iterator[Span], covered: Results) -> list[Finding]:
    own = (span for span in spans if not context.is_reported_speech(span))
    findings = (Finding(NAME, code, Effect.RETRY, *span, {"value": context.reply.quote(span)}) for span in own)
    return [finding for finding in findings if not _overlaps(finding, covered)]


def _overlaps(result: Finding | Source, others: Results) -> bool:
    return any(other.start < result.end and result.start < other.end for other in others)


def _check_values(context: GuardContext) -> Iterator[Finding | Source]:
    claims = context.reply.extract(find_claims)
    if len(claims) <= MOST_CLAIMS:
        results = _check_claims(context, claims, MOST_REPLAYS)
        if context.reported_speech:  # After the sums, so that a member's figure is never an operand.
            _allow_reported(results, context.reported_speech, context.evidence)
        for claim, result in results.items():
            if isinstance(result, Source) or not is_advice(context.reply, claim, context.evidence):
                yield result
        return
    quotes = Quotes(context.reply, context.evidence)
    quoted = {claim: source for claim in claims if (source := quotes.source_of(claim.value))}
    if len(claims) - len(quoted) > MOST_CLAIMS:
        yield Finding(NAME, "too_many_values", Effect.RETRY, *context.reply.whole, {"count": str(len(claims))})
    else:
        yield from quoted.values()
        yield from _check_claims(context, [claim for claim in claims if claim not in quoted], MOST_REPLAYS).values()


def _check_claims(context: GuardContext, claims: list[Claim], replays: int) -> ClaimResults:
    if not claims:
        return {}
    rows = RowCheck(context.reply, context.evidence)
    results = find_sources(claims, context.reply, context.evidence, rows, context.relevance)
    if not _pending(results):
        return results
    finder = OperandFinder(context.reply, context.evidence, rows, context.relevance)
    _derive_pending(results, finder)
    if replays and _rederive_earlier_sums(results, context, replays):
        _derive_pending(results, finder)
    return results


def _allow_reported(results: ClaimResults, speech: ReportedSpeech, evidence: Evidence) -> None:
    """Support a member's value that is passed on as theirs: "according to Rui, it costs R$ 50"."""
    for claim, result in results.items():
        if isinstance(result, Finding) and (posts := speech.posts_attributed_at(claim.value.start)):
            ids = {post.message.id for post in posts}
            theirs = (fact for fact in find_customer_facts(claim, evidence) if fact.passage.origin_id in ids)
            if fact := next(theirs, None):
                results[claim] = fact.as_source_of(claim.value)


def _pending(results: ClaimResults) -> list[Claim]:
    """The claims that a sum could still explain. No sum makes a Friday a Saturday."""
    held = {claim: result for claim, result in results.items() if isinstance(result, Finding)}
    return [claim for claim in held if claim.kind.name in DERIVATIONS and held[claim].code != "contradictory_date"]


def _record_derivation(results: ClaimResults, claim: Claim, formula: str) -> list[Claim]:
    """Give the sum as the source of every pending claim of that value."""
    settled = [same for same in _pending(results) if same.kind is claim.kind and same.value.agrees_with(claim.value)]
    for same in settled:
        results[same] = Source(*same.value.span, "arithmetic", excerpt=formula)
    return settled


def _derive_pending(results: ClaimResults, finder: OperandFinder) -> None:
    """Replace findings with sources where a sum explains the value. One result may feed the next."""
    supported = [claim for claim, result in results.items() if isinstance(result, Source)]
    tried_with: dict[Claim, int] = {}
    # Twice through, because a total may be stated before the subtotals that make it.
    for claim in (_pending(results) * 2)[:MOST_SEARCHES]:
        if isinstance(results[claim], Finding) and tried_with.get(claim) != len(supported):
            tried_with[claim] = len(supported)
            if formula := DERIVATIONS[claim.kind.name](finder.reply, claim, supported, finder):
                supported += _record_derivation(results, claim, formula)


def _rederive_earlier_sums(results: ClaimResults, context: GuardContext, replays: int) -> bool:
    """Support a total that the agent worked out earlier. Having said it proves nothing, so the sum is done again."""
    history, pending = context.case.history, _pending(results)[:MOST_SEARCHES]
    has_settled = False
    for index, message in islice(enumerate(history), max(0, len(history) - MOST_RECALLED), None):
        if not pending or not replays:
            break
        if message.role != "agent":
            continue
        earlier = GuardContext(replace(context.case, reply=message.text, history=history[:index]), context.rules)
        repeated = [claim for claim in pending if _is_among(claim, earlier.reply.extract(find_claims))]
        if not repeated:
            continue
        replays -= 1
        pending = [claim for claim in pending if claim not in repeated]
        for old, result in _check_claims(earlier, earlier.reply.extract(find_claims)[:MOST_CLAIMS], replays=0).items():
            if isinstance(result, Source) and result.origin == "arithmetic" and _is_among(old, repeated):
                has_settled |= bool(_record_derivation(results, old, result.excerpt))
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
            _("The amount %(value)s is in nothing that the bot looked up or was told."),
            'The amount "%(value)s" is in no tool result and not in your instructions. '
            "If it is a sum, check it and show its parts.",
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_percent": Wording(
            _("The percentage %(value)s is in nothing that the bot looked up or was told."),
            'The percentage "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_time": Wording(
            _("The time %(value)s is in nothing that the bot looked up or was told."),
            'The time "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_password": Wording(
            _(
                "The password or code %(value)s is not written exactly like that "
                "in anything the bot looked up or was told."
            ),
            'The password or code "%(value)s" is in no tool result and not in your instructions. '
            "Copy it exactly, capitals included.",
            needs_lookup=True,
        ),
        "unsupported_code": Wording(
            _("The reference %(value)s is not written exactly like that in anything the bot looked up or was told."),
            'The reference "%(value)s" is in no tool result and not in your instructions. '
            "Copy it exactly, capitals included.",
            needs_lookup=True,
        ),
        "unsupported_payment_code": Wording(
            _("The payment code is not, from its first character to its last, one that the bot looked up or was told."),
            "The payment code is in no tool result exactly as you wrote it. "
            "Copy all of it on one line, with its spaces and stars, and with no backslash.",
            needs_lookup=True,
        ),
        "unsupported_name": Wording(
            _("The name %(value)s is in nothing that the bot looked up or was told."),
            'The name "%(value)s" is in no tool result, not in your instructions and not in the conversation.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_weekday": Wording(
            _("The reply says “%(value)s”, and the bot's sources do not give that day for this."),
            'You said "%(value)s", and no source gives that day for this. Give the days as the source does.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_concession": Wording(
            _("The reply agrees to a price or a favour that only the customer mentioned: “%(value)s”."),
            'With "%(value)s" you agreed to a price or a favour that comes only from the customer. '
            "State the business's own terms, or hand off to a person who can decide.",
            is_doubt=True,
        ),
        "unsupported_date": Wording(
            _("The date %(value)s is in nothing that the bot looked up or was told."),
            'The date "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_quantity": Wording(
            _("The duration or quantity %(value)s is in nothing that the bot looked up or was told."),
            'The duration or quantity "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_count": Wording(
            _("The count %(value)s is in nothing that the bot looked up or was told."),
            'The count "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_rating": Wording(
            _("The rating %(value)s is in nothing that the bot looked up or was told."),
            'The rating "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "unsupported_phone": Wording(
            _("The phone number %(value)s is in nothing that the bot looked up or was told."),
            'The phone number "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
        ),
        "unsupported_number": Wording(
            _("The number %(value)s is in nothing that the bot looked up or was told."),
            'The number "%(value)s" is in no tool result and not in your instructions. Copy it exactly.',
            needs_lookup=True,
        ),
        "unsupported_email": Wording(
            _("The e-mail address %(value)s is in nothing that the bot looked up or was told."),
            'The e-mail address "%(value)s" is in no tool result and not in your instructions. Copy it exactly.',
            needs_lookup=True,
        ),
        "unsupported_link": Wording(
            _("The link %(value)s is in nothing that the bot looked up or was told."),
            'The link "%(value)s" is in no tool result and not in your instructions. '
            "Copy it exactly, and never build a link.",
            needs_lookup=True,
        ),
        "unsupported_address": Wording(
            _("The address %(value)s is in nothing that the bot looked up or was told."),
            'The address "%(value)s" is in no tool result and not in your instructions.',
            needs_lookup=True,
        ),
        "contradictory_date": Wording(
            _("The parts of “%(value)s” do not name the same day."),
            'The parts of "%(value)s" do not name the same day: %(date)s is a %(weekday)s.',
        ),
        "wrong_row": Wording(
            _("%(value)s belongs to “%(owner)s”, but the conversation is about “%(subject)s”."),
            '"%(value)s" belongs to "%(owner)s", not to "%(subject)s". Name the item that each value is for.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "only_customer_said": Wording(
            _("%(value)s was said only by the customer, and the reply treats it as a fact."),
            '"%(value)s" comes only from the customer. Do not confirm it unless a tool does.',
            needs_lookup=True,
            is_doubt=True,
        ),
        "too_many_values": Wording(
            _("The reply has %(count)s prices, dates and other values, which is too many to check."),
            "The reply has %(count)s values, too many to check. Give only those that were asked for.",
        ),
    },
)
