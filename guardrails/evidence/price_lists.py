"""The rows of a price list that is written as text, one item a line."""

import re

from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Mismatch
from guardrails.text import Span, Text
from guardrails.text.stems import content_stems
from guardrails.values.kinds import Claim
from guardrails.values.money import MONEY
from guardrails.values.value import Value

MOST_VARIANTS = 12
LONGEST_LABEL = 3  # In words. Anything longer is prose, which has many names for one thing.

_HEADING = re.compile(r"[^:\d]{1,50}:")
_ASIDE = re.compile(r"\([^()]*\)|[;,|:*-]")
_ITEM = re.compile(r"\W{0,6}(?:\d\d?[.)] )?(\w[^:|=\n]{1,50}?) {0,3}(?:[:|=—–]|\.{2,}| -)[\W_]{0,30}")


def mismatch_in_list(reply: Text, claim: Claim, fact: Fact, evidence: Evidence) -> Mismatch | None:
    """A price given for another line's item. Only "X costs N" is checked: prose has many names for one thing."""
    owner = _item_of(fact) if claim.kind is MONEY and fact.value.start else ""
    if not owner:
        return None
    own_words = subject_words(fact.passage.text, fact.passage.text.line_at(fact.value.start))
    context = subject_words(reply, reply.line_at(claim.value.start)) | subject_words(reply.preceding)
    stated = subject_words(reply, reply.clause_at(claim.value.start))
    if stated <= own_words or (own_words - stated) & context:
        return None
    for rival in evidence.facts(MONEY):
        if (rival.passage.origin, rival.passage.origin_id) == (fact.passage.origin, fact.passage.origin_id):
            item = Text(_item_of(rival), reply.language)
            if item.raw and subject_words(item) == stated:
                return Mismatch(owner, item.raw)
    return None


def mismatch_among_variants(reply: Text, claim: Claim, fact: Fact) -> Mismatch | None:
    """A price given for another variant of "Bath: small $55; large $75", which alone the reply names."""
    if claim.kind is not MONEY or fact.passage.is_field:
        return None
    text = fact.passage.text
    prices = text.extract(MONEY.find)[:MOST_VARIANTS]
    if len(prices) < 2 or fact.value not in prices or _has_labels_after(text, prices, fact.value):
        return None
    said = subject_words(reply, reply.clause_at(claim.value.start))
    context = subject_words(reply, reply.line_at(claim.value.start))
    owner = _label_of(text, prices, prices.index(fact.value))
    own_words = subject_words(owner)
    for index, price in enumerate(prices):
        rival = _label_of(text, prices, index)
        rival_words = subject_words(rival)
        own, other = own_words - rival_words, rival_words - own_words
        is_a_list = own and other and max(len(own_words), len(rival_words)) <= LONGEST_LABEL
        is_about_rival = other <= said and len(said - rival_words) <= 1
        if is_a_list and is_about_rival and own.isdisjoint(context) and not price.agrees_with(claim.value):
            return Mismatch(owner.raw, rival.raw)
    return None


def _has_labels_after(text: Text, prices: list[Value], price: Value) -> bool:
    """Whether labels follow their prices, as in "$4 for a small, $5 for a large"."""
    start, end = text.sentence_at(price.start)
    listed = [other for other in prices if start <= other.start < end and not other.is_tentative]
    labels = [frozenset(text.words_in((one.end, text.clause_at(one.start)[1]))) for one in listed]
    return all(labels) and len(set(labels)) > 1


def _label_of(text: Text, prices: list[Value], index: int) -> Text:
    """The line's heading, if it has one, and the words between the last price and this one."""
    start = prices[index].start
    line_start = text.line_at(start)[0]
    own_start = max(text.sentence_at(start)[0], prices[index - 1].end if index else 0)
    heading = _HEADING.match(text.raw, line_start, own_start)
    label = f"{heading[0] if heading else ''} {text.raw[own_start:start]}"
    return Text(" ".join(_ASIDE.sub(" ", label).split()), text.language)


def _item_of(fact: Fact) -> str:
    text = fact.passage.text
    item = _ITEM.fullmatch(text.raw, text.line_at(fact.value.start)[0], fact.value.start)
    return item[1].strip(" *_") if item else ""


def subject_words(text: Text, span: Span | None = None) -> set[str]:
    """What a stretch of text is about, apart from its price."""
    stems = content_stems(without_price_words(text, span or text.whole), text.language)
    return {stem for stem in stems if not stem.isdigit()}


def without_price_words(text: Text, span: Span) -> str:
    words = text.folded[slice(*span)]
    for key in ("money.topics", "money.currencies"):
        words = text.language.anywhere(key).sub(" ", words)
    return words
