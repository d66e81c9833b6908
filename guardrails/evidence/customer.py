"""What a customer's own words can support: only reading them back, and declining them."""

import re
from collections.abc import Callable, Iterator

from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Passage
from guardrails.text import Text, fold_in_place
from guardrails.values.addresses import locate_address
from guardrails.values.days import Day
from guardrails.values.kinds import Claim
from guardrails.values.numbers import Numeral, find_numerals, stands_alone
from guardrails.values.quantities import ANY_UNIT, Quantity
from guardrails.values.value import Value

SHORT_ANSWER = 24  # In a message this short, a bare number answers the question before it.


def find_customer_facts(claim: Claim, evidence: Evidence) -> Iterator[Fact]:
    for passage in evidence.customer_passages:
        values = claim.kind.supporting(claim.value, _values(claim, passage), evidence.case.today)
        yield from (Fact(value, passage) for value in values)


def may_repeat(reply: Text, claim: Claim, fact: Fact, evidence: Evidence) -> bool:
    """Whether the reply uses the customer's value as theirs, and not as the business's."""
    is_their_own = _READ_BACK.get(claim.kind.name)
    return is_declined(reply, claim.value) or bool(is_their_own and is_their_own(reply, claim.value, fact, evidence))


def is_declined(reply: Text, value: Value) -> bool:
    start, _ = reply.clause_at(value.start)
    if reply.after(value.end, "customer.refusals_after"):
        return True
    refusal = reply.find("customer.refusals", (start, value.start))
    return refusal is not None and not reply.after(refusal.start(), "customer.reassurances")


def _values(claim: Claim, passage: Passage) -> Iterator[Value]:
    if claim.kind.name == "address":
        yield from locate_address(claim.value, passage.text)
        return
    if claim.kind.locate:
        # Customers type their own codes in any case.
        code = str(claim.value.readings[0])
        for typed in re.finditer(rf"(?<![^\W_]){re.escape(fold_in_place(code))}(?![^\W_])", passage.text.folded):
            yield Value(*typed.span(), (code,))
        return
    yield from passage.values(claim.kind)
    # Customers leave out the unit: "faz por 100?", or just "7" when asked for a time.
    text = passage.text
    for numeral in text.extract(find_numerals):
        if not stands_alone(text, numeral):
            continue
        if claim.kind.name in ("money", "percent", "rating"):
            yield Value(numeral.start, numeral.end, numeral.readings)
        elif claim.kind.name == "quantity" and not text.after(numeral.end, "quantities.units"):
            yield Value(numeral.start, numeral.end, (Quantity(ANY_UNIT, numeral.readings[0], numeral.readings[0]),))
        elif claim.kind.name == "date" and numeral.whole and numeral.whole <= 31 and _may_be_day(text, numeral):
            yield Value(numeral.start, numeral.end, (Day(0, numeral.whole),))
        elif claim.kind.name == "time" and numeral.whole and _may_be_hour(text, numeral):
            yield Value(numeral.start, numeral.end, (numeral.whole * 60, (numeral.whole + 12) % 24 * 60))


def _may_be_day(text: Text, numeral: Numeral) -> bool:
    if numeral.in_words or text.before(numeral.start, "time.leads"):
        return False
    return _is_whole_answer(text, numeral.end) or bool(
        text.before(numeral.start, "dates.leads") and text.after(numeral.end, "time.endings")
    )


def _may_be_hour(text: Text, numeral: Numeral) -> bool:
    is_led = not numeral.in_words and text.before(numeral.start, "time.sure_leads") is not None
    return is_led or _is_whole_answer(text, numeral.end)


def _is_whole_answer(text: Text, end: int) -> bool:
    return len(text.raw) <= SHORT_ANSWER and text.after(end, "time.endings") is not None


def _is_their_amount(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    """Whether it is a budget, a transfer or the note that they will pay with, as opposed to a price."""
    clause, sentence = reply.clause_at(value.start), reply.sentence_at(value.start)
    if reply.find("customer.concessions", clause):
        return False
    if reply.before(value.start, "customer.limits") or reply.find("customer.attributions", clause):
        return True
    if reply.find("money.topics", (clause[0], value.start)) or reply.find("customer.concessions", sentence):
        return False
    if reply.find("customer.own_amounts", sentence):
        return True
    return is_own_amount(fact.passage.text, fact.value, evidence)


def is_own_amount(message: Text, value: Value, evidence: Evidence) -> bool:
    """Whether the customer speaks of money of theirs, and neither quotes a price nor offers one."""
    lead = message.clause_at(value.start)[0], value.start
    if message.find("money.topics", lead):
        return False
    if message.find("customer.having", lead) and not message.before(value.start, "customer.bids"):
        return True
    return any(text.find("customer.own_amounts") for text in (message, *evidence.recent))


def _is_their_time(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    return not reply.find("customer.business_hours", (reply.clause_at(value.start)[0], value.start))


def _is_their_measure(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    """Whether it is the length of their stay or the size of their party, and not a warranty or stock."""
    start, end = reply.clause_at(value.start)
    if reply.find("customer.attributions", (start, end)):
        return True
    # In "10 minutes is within our grace period" the term is only what their figure is held against.
    comparison = reply.find("customer.comparisons", (value.end, end))
    return not reply.find("customer.business_terms", (start, comparison.start() if comparison else end))


def _is_their_contact(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    return not reply.find("contacts.ours", (reply.clause_at(value.start)[0], value.start))


def _is_their_wish(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    """Whether a rating is the number of stars that they search by."""
    return value.number % 1 == 0 or bool(reply.before(value.start, "customer.limits"))


def _is_attributed(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    return bool(reply.find("customer.attributions", reply.sentence_at(value.start)))


def _is_their_reference(reply: Text, value: Value, fact: Fact, evidence: Evidence) -> bool:
    return True


# A kind that is left out (a discount, a password) is always the business's to state.
_READ_BACK: dict[str, Callable[[Text, Value, Fact, Evidence], bool]] = {
    "money": _is_their_amount,
    "time": _is_their_time,
    "code": _is_their_reference,
    "number": _is_their_contact,
    "date": _is_their_reference,
    "quantity": _is_their_measure,
    "count": _is_their_measure,
    "rating": _is_their_wish,
    "phone": _is_their_contact,
    "email": _is_their_contact,
    "address": _is_their_contact,
    "link": _is_attributed,
}
