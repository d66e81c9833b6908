"""General advice with a length of time in it, such as "dentists recommend a new brush every three months"."""

from guardrails.evidence.index import Evidence
from guardrails.text import Span, Text
from guardrails.text.stems import content_stems
from guardrails.values.kinds import Claim
from guardrails.values.quantities import DAY, HOUR, QUANTITY, quantities_of

_LENGTHS = ("time", "months")


def is_advice(reply: Text, claim: Claim, evidence: Evidence) -> bool:
    """Whether a claim is general advice, which needs no source unless the business has its own figure."""
    if claim.kind is not QUANTITY:
        return False
    dimension, amount, _ = quantities_of(claim.value)[0]
    # Hours and days are what doses, fasts and deadlines are given in.
    if dimension not in _LENGTHS or (dimension == "time" and HOUR <= amount < 7 * DAY):
        return False
    sentence = reply.sentence_at(claim.value.start)
    if not reply.find("quantities.advice", sentence) or reply.find("customer.business_terms", sentence):
        return False
    subject = _subject(reply, sentence) | _subject(reply.preceding, reply.preceding.whole)
    for fact in evidence.facts(QUANTITY):
        text = fact.passage.text
        is_alike = quantities_of(fact.value)[0].dimension == dimension and not fact.value.is_tentative
        if is_alike and len(subject & _subject(text, text.sentence_at(fact.value.start))) > 1:
            return False
    return True


def _subject(text: Text, span: Span) -> set[str]:
    units = text.language.meanings("quantities.units")
    return content_stems(" ".join(word for word in text.words_in(span) if word not in units), text.language)
