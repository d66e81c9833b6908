"""The rows of a price list that is written as text, one item a line."""

import re

from guardrails.evidence.collect import Evidence
from guardrails.evidence.passage import Fact
from guardrails.evidence.rows import Mismatch
from guardrails.stems import content_stems
from guardrails.text import Span, Text
from guardrails.values.kinds import Claim
from guardrails.values.money import MONEY

_ITEM = re.compile(r"\W{0,6}(?:\d\d?[.)] )?(\w[^:|=\n]{1,50}?) {0,3}(?:[:|=—–]|\.{2,}| -)[\W_]{0,30}")


def mismatch_in_list(reply: Text, claim: Claim, fact: Fact, evidence: Evidence) -> Mismatch | None:
    """Only for a bare statement, "X costs N". Prose has many names for one thing, so anything richer passes."""
    owner = _item_of(fact) if claim.kind is MONEY else ""
    if not owner:
        return None
    own_words = subject_words(fact.passage.text, fact.passage.text.line_at(fact.value.start))
    context = subject_words(reply, reply.line_at(claim.value.start)) | subject_words(reply.heading, reply.heading.whole)
    stated = subject_words(reply, reply.clause_at(claim.value.start))
    if stated <= own_words or (own_words - stated) & context:
        return None
    for rival in evidence.facts(MONEY):
        if (rival.passage.origin, rival.passage.origin_id) == (fact.passage.origin, fact.passage.origin_id):
            item = Text(_item_of(rival), reply.language)
            if item.raw and subject_words(item, item.whole) == stated:
                return Mismatch(owner, item.raw)
    return None


def _item_of(fact: Fact) -> str:
    text = fact.passage.text
    item = _ITEM.fullmatch(text.raw, text.line_at(fact.value.start)[0], fact.value.start)
    return item[1].strip(" *_") if item else ""


def subject_words(text: Text, span: Span) -> set[str]:
    """What a stretch of text is about, apart from its price."""
    words = text.folded[slice(*span)]
    for key in ("money.topics", "money.currencies"):
        words = text.language.anywhere(key).sub(" ", words)
    return {word for word in content_stems(words, text.language) if not word.isdigit()}
