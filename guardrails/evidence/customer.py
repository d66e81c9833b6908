"""The little that a customer's own words can support: reading them back, and declining them."""

from collections.abc import Callable, Iterator

from guardrails.evidence.collect import Evidence
from guardrails.evidence.passage import Fact, Passage
from guardrails.text import Text
from guardrails.values.kinds import Claim
from guardrails.values.numbers import find_numerals, stands_alone
from guardrails.values.value import Value

SHORT_ANSWER = 24  # In a message this short, a bare number answers the question before it.


def said_by_customer(claim: Claim, evidence: Evidence) -> Iterator[Fact]:
    for passage in evidence.customer_passages:
        yield from (Fact(value, passage) for value in _values(claim, passage) if value.agrees_with(claim.value))


def may_repeat(reply: Text, claim: Claim, fact: Fact) -> bool:
    """Whether the reply uses the customer's value as theirs, and not as the business's."""
    is_their_own = _READ_BACK.get(claim.kind.name)
    return is_declined(reply, claim.value) or bool(is_their_own and is_their_own(reply, claim.value, fact))


def is_declined(reply: Text, value: Value) -> bool:
    start, _ = reply.clause_at(value.start)
    if reply.after(value.end, "customer.refusals_after"):
        return True
    refusal = reply.find("customer.refusals", (start, value.start))
    return refusal is not None and not reply.after(refusal.start(), "customer.reassurances")


def _values(claim: Claim, passage: Passage) -> Iterator[Value]:
    if claim.kind.locate:
        # Customers type their own codes in any case.
        code = str(claim.value.readings[0])
        start = passage.text.folded.find(Text(code, passage.language).folded)
        end = start + len(code)
        if start >= 0 and not (passage.text.raw[start - 1 : start] + passage.text.raw[end : end + 1]).strip(
            " \n#.,;:!?()\"'*-—"
        ):
            yield Value(start, end, (code,))
        return
    yield from passage.values(claim.kind)
    # Customers leave out the unit: "faz por 100?", or just "7" when asked for a time.
    text = passage.text
    for numeral in text.read(find_numerals):
        if stands_alone(text, numeral) and text.after(numeral.end, "money.endings"):
            if claim.kind.name != "time":
                yield Value(numeral.start, numeral.end, numeral.readings)
            elif len(text.raw) <= SHORT_ANSWER and numeral.whole is not None:
                yield Value(numeral.start, numeral.end, (numeral.whole * 60, (numeral.whole + 12) % 24 * 60))


def _is_their_amount(reply: Text, value: Value, fact: Fact) -> bool:
    """A budget, a transfer or the note that they will pay with, as opposed to a price."""
    clause = reply.clause_at(value.start)
    if reply.before(value.start, "customer.limits") or reply.find("customer.own_amounts", clause):
        return not reply.find("customer.concessions", clause)
    if reply.find("money.topics", clause) or reply.find("customer.concessions", reply.sentence_at(value.start)):
        return False
    message = fact.passage.text
    return bool(
        reply.find("customer.own_amounts", reply.sentence_at(value.start))
        or message.find("customer.own_amounts", message.sentence_at(fact.value.start))
    )


def _is_their_time(reply: Text, value: Value, fact: Fact) -> bool:
    return not reply.find("customer.business_hours", (reply.clause_at(value.start)[0], value.start))


def _is_their_reference(reply: Text, value: Value, fact: Fact) -> bool:
    return True


# A kind that is left out (a discount, a password) is always the business's to state.
_READ_BACK: dict[str, Callable[[Text, Value, Fact], bool]] = {
    "money": _is_their_amount,
    "time": _is_their_time,
    "code": _is_their_reference,
}
