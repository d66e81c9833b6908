"""The staff-phrases guard: phrases that are never said, and patterns that are said only with a source."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import re2
from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.text import Span, Text, fold_in_place
from guardrails.verdict import Effect, Finding, Source
from plumbing.text import fold, storable

NAME = "staff_phrases"

MOST_MATCHES = 100  # Of one pattern. Each costs a pass over the evidence.

# Scripts from Thai onwards mostly put no space between words, so there a phrase may touch its neighbours.
_WORD_CHARACTER = re.compile(r"[^\W_\u0e00-\U0010ffff]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,:]\d|(?<=\d[.,:])\d")
_SAMPLE = "a 1, b."  # Has every kind of word boundary, so that `\b` is seen to match nothing.


def check(context: GuardContext) -> Iterator[Finding | Source]:
    reply = context.reply
    for phrase in context.rules.forbidden_phrases:
        if span := _find_whole(_forbidden(phrase), reply.folded):
            yield Finding(NAME, "forbidden_phrase", Effect.RETRY, *span, {"phrase": reply.raw[slice(*span)]})
    spans: set[Span] = set()
    for pattern in context.rules.factual_patterns:
        matched = _matched(pattern, reply)
        if len(matched) > MOST_MATCHES:
            yield Finding(NAME, "too_many_matches", Effect.RETRY, *reply.whole, {"pattern": pattern})
        else:
            spans.update(matched)
    for start, end in sorted(spans):
        if value := reply.raw[start:end].strip():
            yield _source_of(context, start, end) or Finding(
                NAME, "unsupported_pattern", Effect.RETRY, start, end, {"value": value}
            )


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> tuple[Any, str]:
    """A pattern of staff's and "", or None and what is wrong. It runs on RE2, so that none can make a check slow."""
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    try:
        expression = re2.compile(storable(pattern), options)
    except re2.error as error:
        cause = error.args[0]
        return None, f"invalid: {cause.decode(errors='replace') if isinstance(cause, bytes) else cause}"
    if expression.search("") or any(not found[0] for found in expression.finditer(_SAMPLE)):
        return None, "matches the empty text"
    return expression, ""


def pattern_problem(pattern: str) -> str:
    """A short technical cause, or "" for a usable pattern."""
    return _compiled(pattern)[1]


def _matched(pattern: str, reply: Text) -> set[Span]:
    """Where a usable pattern matches. Both spellings are searched, so it may be written with accents or without."""
    expression = _compiled(pattern)[0]
    spans: set[Span] = set()
    for text in {reply.raw, reply.folded} if expression else ():
        spans.update(islice((one.span() for one in expression.finditer(storable(text)) if one[0]), MOST_MATCHES + 1))
    return spans


def _source_of(context: GuardContext, start: int, end: int) -> Source | None:
    folded = context.reply.folded
    # A pattern may stop in the middle of a word, and then the evidence may go on in the same way.
    is_whole = _is_boundary(folded, start) and _is_boundary(folded, end)
    wanted = _spaced_freely(folded[start:end].strip(" .,;:!?") or folded[start:end])
    for passage in context.evidence.passages:
        text = passage.text
        if span := _find_whole(wanted, text.folded, may_touch=not is_whole):
            return Source(start, end, passage.origin, passage.origin_id, text.excerpt(span[0]))
    return None


@lru_cache(maxsize=4096)
def _forbidden(phrase: str) -> re.Pattern[str]:
    return _spaced_freely(fold_in_place(fold(phrase)))


def _spaced_freely(folded: str) -> re.Pattern[str]:
    """A pattern for a phrase with any spacing: line breaks and emphasis may part words, and "R$ 5" is "R$5"."""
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
