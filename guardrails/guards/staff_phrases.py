"""The business's own rules: phrases that are never said, and patterns that are said only with a source."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from django.utils.translation import gettext_lazy as _

from guardrails.guard import Guard, Wording
from guardrails.patterns import matches_of
from guardrails.review import Review
from guardrails.text import Span, Text, fold_in_place
from guardrails.verdict import Effect, Finding, Source
from plumbing.text import fold

NAME = "staff_phrases"

MOST_MATCHES = 100  # Of one pattern. Each costs a pass over the evidence.

# Scripts from Thai onwards mostly put no space between words, so there a phrase may touch its neighbours.
_WORD_CHARACTER = re.compile(r"[^\W_\u0e00-\U0010ffff]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,:]\d|(?<=\d[.,:])\d")


def check(review: Review) -> Iterator[Finding | Source]:
    reply = review.reply
    for phrase in review.rules.forbidden_phrases:
        if span := _find_whole(_forbidden(phrase), reply.folded):
            yield Finding(NAME, "forbidden_phrase", Effect.RETRY, *span, {"phrase": reply.raw[slice(*span)]})
    spans: set[Span] = set()
    for pattern in review.rules.factual_patterns:
        matched = _matched(pattern, reply)
        if len(matched) > MOST_MATCHES:
            yield Finding(NAME, "too_many_matches", Effect.RETRY, *reply.whole, {"pattern": pattern})
        else:
            spans.update(matched)
    for start, end in sorted(spans):
        if value := reply.raw[start:end].strip():
            yield _source_of(review, start, end) or Finding(
                NAME, "unsupported_pattern", Effect.RETRY, start, end, {"value": value}
            )


def _matched(pattern: str, reply: Text) -> set[Span]:
    """Both spellings are searched, so a pattern may be written with its accents or without."""
    spellings = {reply.raw, reply.folded}
    return {span for text in spellings for span in islice(matches_of(pattern, text), MOST_MATCHES + 1)}


def _source_of(review: Review, start: int, end: int) -> Source | None:
    folded = review.reply.folded
    # A pattern may stop in the middle of a word, and then the evidence may go on in the same way.
    is_whole = _is_boundary(folded, start) and _is_boundary(folded, end)
    wanted = _spaced_freely(folded[start:end].strip(" .,;:!?") or folded[start:end])
    for passage in review.evidence.passages:
        text = passage.text
        if span := _find_whole(wanted, text.folded, may_touch=not is_whole):
            return Source(start, end, passage.origin, passage.origin_id, text.excerpt(span[0]))
    return None


@lru_cache(maxsize=4096)
def _forbidden(phrase: str) -> re.Pattern[str]:
    return _spaced_freely(fold_in_place(fold(phrase)))


def _spaced_freely(folded: str) -> re.Pattern[str]:
    """Line breaks and emphasis may come between the words, and "R$ 5" is "R$5"."""
    expression = previous = ""
    for piece in re.findall(r"[^\W\d_]+|\d+(?:[.,:]\d+)*|\S", folded):
        if previous:
            are_alike = (previous.isalpha() and piece.isalpha()) or (previous[0].isdigit() and piece[0].isdigit())
            expression += r"[\s_~]+" if are_alike else r"\s*"
        expression += re.escape(previous := piece)
    return re.compile(expression or "(?!)")


def _find_whole(wanted: re.Pattern[str], folded: str, *, may_touch: bool = False) -> Span | None:
    for found in wanted.finditer(folded):
        if may_touch or (_is_boundary(folded, found.start()) and _is_boundary(folded, found.end())):
            return found.span()
    return None


def _is_boundary(folded: str, position: int) -> bool:
    """False inside a word, and inside a number such as 18,50."""
    is_in_word = position and _WORD_CHARACTER.match(folded, position - 1) and _WORD_CHARACTER.match(folded, position)
    return not is_in_word and not _INSIDE_NUMBER.match(folded, position)


GUARD = Guard(
    name=NAME,
    title=_("Your own phrases and patterns"),
    summary=_("Holds a reply that uses a phrase you have forbidden, or matches a pattern of yours with no source."),
    check=check,
    wordings={
        "forbidden_phrase": Wording(
            _("The reply uses a forbidden phrase: “%(phrase)s”."),
            'The business does not allow the words "%(phrase)s". Leave them out.',
        ),
        "unsupported_pattern": Wording(
            _("“%(value)s” matches one of your patterns, and no source says it."),
            '"%(value)s" may be said only in the very words of a source, and none has them.',
            needs_lookup=True,
        ),
        "too_many_matches": Wording(
            _("The pattern %(pattern)s matches the reply too many times for each match to be checked."),
            "The reply states too many facts to check. Make it shorter.",
        ),
    },
)
