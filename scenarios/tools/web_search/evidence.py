"""Trims web search results to the parts that may support a reply."""

from collections.abc import Iterator, Mapping, Sequence

from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.kinds import find_claims
from guardrails.values.links import find_links

# Never a price, a discount, a contact or a code: taken for the business's own, those cost the customer money.
_BELIEVED = ("date", "time", "quantity", "count", "rating", "address")
_LONGEST_JOINT = len(" até as ")  # Values this close may be a range, which only reads rightly whole.


def as_evidence(pages: Sequence[Mapping[str, str]], reply: str, language: str) -> list[str]:
    """Each page's link, and its harmless values if the reply shows the customer where they came from.

    Its sentences are left out, so that it supports no rule and no confirmation.
    """
    cited = _links_in(reply, language)
    evidence = []
    for page in pages:
        is_cited = not cited.isdisjoint(_links_in(page["url"], language))
        values = _values_in(f"{page['title']}\n{page['snippet']}", language) if is_cited else ()
        evidence.append(" | ".join([page["url"], *values]))
    return evidence


def _links_in(text: str, language: str) -> set[object]:
    return {link.readings for link in find_links(Text(text, get_language(language)))}


def _values_in(content: str, language: str) -> Iterator[str]:
    text = Text(content, get_language(language))
    spans: list[tuple[int, int]] = []
    may_join = False
    for claim in find_claims(text):
        is_believed = claim.kind.name in _BELIEVED
        if is_believed and may_join and claim.value.start - spans[-1][1] <= _LONGEST_JOINT:
            spans[-1] = spans[-1][0], claim.value.end
        elif is_believed:
            spans.append((claim.value.start, claim.value.end))
        may_join = is_believed
    return (text.raw[start:end] for start, end in spans)
