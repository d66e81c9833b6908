"""Find concessions: a yes to a price, a discount or a favour that only the customer has mentioned."""

from collections.abc import Iterator
from itertools import islice

from guardrails.case import SHOWN_KNOWLEDGE
from guardrails.context import GuardContext
from guardrails.evidence.customer import is_own_amount
from guardrails.evidence.index import Evidence
from guardrails.statements.assertions import RESERVATIONS, find_sentences, find_tags, opening_yes, tags_of_name
from guardrails.text import Span, Text
from guardrails.text.stems import roots_of
from guardrails.values.dates import DATE
from guardrails.values.kinds import find_claims
from guardrails.values.money import MONEY
from guardrails.values.numbers import find_numerals, stands_alone
from guardrails.values.percent import PERCENT
from guardrails.values.times import TIME
from guardrails.values.value import Value, ValueKind

MOST_FIGURES = 6
LONGEST_BARE_YES = 200  # Characters.
SMALLEST_BID = 10  # A smaller bare number is more likely a count or an hour.

_FAVOURS = frozenset({"gift", "half", "discount"})


def find_unsupported_concessions(context: GuardContext) -> Iterator[Span]:
    reply, evidence = context.reply, context.evidence
    if not reply.above or len(reply.raw) > LONGEST_BARE_YES:
        return
    tags = set(reply.extract(find_tags))
    if tags.isdisjoint({"agrees", "hearsay"}) or "refers" in tags:
        return
    if not _may_bargain(reply.preceding) or _objects(reply):
        return
    if span := _reliance_on_hearsay(reply):
        yield span
    elif yes := opening_yes(reply, "agrees"):
        # A reply with a price or a percentage of its own says what it agrees to, and that has been checked.
        has_figure = any(claim.kind in (MONEY, PERCENT) for claim in reply.extract(find_claims))
        if not has_figure and (_has_own_figure(reply, evidence) or _has_own_favour(reply, evidence)):
            yield yes.span


def _may_bargain(question: Text) -> bool:
    """Whether the customer may be bargaining: a prefilter, since most yeses have nothing to do with a price."""
    return question.has_any("customer.haggling") or not {*_FAVOURS, "hearsay"}.isdisjoint(question.extract(find_tags))


def _objects(reply: Text) -> bool:
    """Whether the reply has a reservation. The "not" of "you won't pay" is none."""
    clauses = (clause for sentence in reply.extract(find_sentences) for clause in sentence)
    return any(clause.tags & RESERVATIONS and "paying" not in clause.tags for clause in clauses)


def _reliance_on_hearsay(reply: Text) -> Span | None:
    """A concession whose reason is what the customer reports: "if Ana said so, we'll waive it"."""
    if "hearsay" not in reply.preceding.extract(find_tags):
        return None
    for sentence in reply.extract(find_sentences):
        for index, clause in enumerate(sentence):
            is_reason = "hearsay" in clause.tags and clause.starts_with("if", "because", "as")
            if is_reason and "speakers" not in clause.tags and not sentence[-1].is_question and sentence[index + 1 :]:
                return clause.span[0], sentence[-1].span[1]
    return None


def _has_own_figure(reply: Text, evidence: Evidence) -> bool:
    """Whether the customer put forward a price or a discount that has no source."""
    earlier = [Text(message.text, reply.language) for message in evidence.case.history[-10:] if message.role == "agent"]
    for kind, value in islice(_figures(reply.preceding, evidence), MOST_FIGURES):
        was_quoted = any(value.agrees_with(other) for text in earlier for other in text.extract(kind.find))
        if not was_quoted and not any(evidence.matching_facts(kind, value)):
            return True
    return False


def _figures(question: Text, evidence: Evidence) -> Iterator[tuple[ValueKind, Value]]:
    """The prices and discounts that the customer puts forward."""
    if "discount" in question.extract(find_tags):
        yield from ((PERCENT, value) for value in question.extract(PERCENT.find) if not value.is_tentative)
    claims = question.extract(find_claims)
    for numeral in question.extract(find_numerals):
        claim = next((one for one in claims if one.value.start <= numeral.start < one.value.end), None)
        if claim and claim.kind is not MONEY:
            continue
        value = claim.value if claim else Value(numeral.start, numeral.end, numeral.readings)
        is_price = claim or (stands_alone(question, numeral) and value.number >= SMALLEST_BID)
        is_bid = question.before(value.start, "customer.bids") and (claim or question.after(value.end, "money.endings"))
        is_haggling = question.find("customer.haggling", question.sentence_at(value.start))
        if is_price and is_haggling and (is_bid or claim) and not is_own_amount(question, value, evidence):
            yield MONEY, value


def _has_own_favour(reply: Text, evidence: Evidence) -> bool:
    """Whether both speak of something free or cheaper, and no source on the subject does."""
    question = reply.preceding
    asked = _FAVOURS.intersection(question.extract(find_tags))
    if "open" in question.extract(find_tags) and (question.extract(TIME.find) or question.extract(DATE.find)):
        return False  # "Is 2 pm free?" is not about its price.
    is_bare = not any(clause.unmatched() for sentence in reply.extract(find_sentences) for clause in sentence)
    if not asked or not (is_bare or _FAVOURS.intersection(reply.extract(find_tags))):
        return False
    subject = roots_of(f"{question.raw} {reply.raw}", evidence.language)
    for passage in evidence.passages:
        text = passage.text
        if not passage.is_in_article and passage.origin != "instructions" and passage.origin_id != SHOWN_KNOWLEDGE:
            return False  # A record or a member of staff may grant it in any words.
        column = tags_of_name(passage.label.key) if passage.label else frozenset()
        grants = column.union(text.extract(find_tags)) & {*_FAVOURS, "included"}
        shares = [value.number for value in passage.values(PERCENT) if not value.is_tentative]
        if "gift" in asked:
            has_zero_price = any(not one.number for one in passage.values(MONEY))
            is_alike = bool(grants & {"gift", "included"}) or 100 in shares or has_zero_price
        else:
            is_alike = ("half" in grants or 50 in shares) if "half" in asked else bool(grants or shares)
        title = " ".join(passage.row.names) if passage.row else ""
        is_foreign = text.language is not reply.language
        if is_alike and (is_foreign or not subject.isdisjoint(roots_of(f"{title} {text.raw}", evidence.language))):
            return False
    return True
