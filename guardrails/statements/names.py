"""Find names of people, brands and places that stand nowhere in the evidence or the conversation."""

import re
from collections.abc import Iterator
from functools import cache

from django.utils.functional import cached_property

from guardrails.context import GuardContext
from guardrails.evidence.tool_results import evidence_in_result
from guardrails.languages import Language, words_of_all_languages
from guardrails.statements.action_evidence import is_knowledge
from guardrails.statements.assertions import assertion_at
from guardrails.statements.tool_fields import trusted_calls
from guardrails.text import Span, Text, as_displayed, fold_in_place, only_words

MOST_NAMES = 60
ROOT_LENGTH = 6  # Enough to tell two names apart, and short of a plural's or a diminutive's ending.

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]{2,30}(?:[A-Z][a-z]{1,30})?(?![^\W_])"
_WORD = re.compile(_CAPITALISED)
_NAME = re.compile(rf"(?<![\w@/#'’-]){_CAPITALISED}(?:[ -](?:d[aeo][sl]? )?{_CAPITALISED}){{0,5}}")
_RUNS_INTO = re.compile(r"[^\W_][,*_]{0,3} [*_]{0,3}\Z")  # What stands before a capital that no sentence needs.
_LABELS = re.compile(r"[*_]{0,3}(?: ?\([A-Z]{2,5}\)|:| \d\b)")  # "Seattle (SEA)", "Total:", "Step 1".
_CODE = re.compile(r"'([A-Z]{2,3})'")
_AFTER_VOCATIVE = re.compile(r" ?(?:[^\w\s]|$)", re.MULTILINE)


def find_unsupported_names(context: GuardContext) -> Iterator[Span]:
    reply = context.reply
    if reply.language is not context.language:  # A translated name cannot be compared with its source.
        return
    known = _Known(context)
    for count, found in enumerate(_NAME.finditer(reply.raw)):
        if count == MOST_NAMES:
            break
        span = _without_opening_word(reply, found)
        words = _WORD.findall(reply.raw, *span) if span else []
        # One new word in a long name that is otherwise right only spells it out.
        is_new = 2 * sum(not known.has(word) for word in words) >= max(1, len(words))
        is_claimed = span and is_new and _is_stated(reply, span) and not _is_in_attribution(context, span)
        if span and is_claimed and not known.may_abbreviate(words):
            yield span


def _is_in_attribution(context: GuardContext, span: Span) -> bool:
    """Whether the name is part of an attribution, which the attribution guard checks."""
    comparisons = context.reported_speech.comparisons if context.reported_speech else ()
    return any(one.attribution.span[0] <= span[0] < one.attribution.span[1] for one in comparisons)


def _without_opening_word(reply: Text, found: re.Match[str]) -> Span | None:
    """The name without a sentence's first word, which has its capital anyway, as every word of a heading may."""
    start, end = found.span()
    before = reply.raw[max(0, start - 8) : start]
    if _RUNS_INTO.search(before) or (before.endswith(". ") and reply.before(start - 2, "attribution.short_titles")):
        return start, end
    second = _WORD.search(reply.raw, start + 1, end)
    return (second.start(), end) if second and _follows_title(reply, second.start()) else None


def _follows_title(reply: Text, position: int) -> bool:
    return reply.before(position - 2 * reply.raw.endswith(". ", 0, position), "names.titles") is not None


def _is_stated(reply: Text, span: Span) -> bool:
    start, end = span
    if _LABELS.match(reply.raw, end) or _is_in_heading(reply, start) or not assertion_at(reply, start):
        return False
    if reply.before(start, "names.kinds") or reply.before(start, "names.introductions"):
        return False
    sentence_start = reply.sentence_at(start)[0]
    if reply.find("names.asides", (sentence_start, start)) or reply.preceding.find("names.definitions"):
        return False
    # "Thanks, Ana!" speaks to someone, whose name the channel may have given.
    is_set_off = reply.raw.endswith(", ", 0, start) or reply.before(start, "courtesies.greetings")
    is_in_list = _WORD.search(reply.raw, max(sentence_start + 2, start - 20), start) is not None
    return not (is_set_off and _AFTER_VOCATIVE.match(reply.raw, end) and not is_in_list)


def _is_in_heading(reply: Text, position: int) -> bool:
    """Whether it stands in a line, a label or a bold phrase with no lower-case word of any length."""
    start, end = reply.line_at(position)
    for mark in ("**", ":", "|"):
        start = max(start, reply.raw.rfind(mark, start, position))
        end = found if (found := reply.raw.find(mark, position, end)) >= 0 else end
    words = [word for word in only_words(reply.raw[start:end]).split() if word.isalpha()]
    is_marked = reply.raw[end : end + 1] in ("*", ":", "|") or not reply.raw[start:end].rstrip().endswith((".", "!"))
    return is_marked and not any(word.islower() and len(word) > 3 for word in words)


@cache
def _ordinary_words(language: Language) -> frozenset[str]:
    """The words that have a capital and name nothing of the business."""
    tables = ("dates.months", "dates.weekdays", "dates.short_weekdays", "dates.sets_of_days", "dates.holidays")
    phrases = (phrase for key in (*tables, "money.currencies") for phrase in language.meanings(key))
    words = frozenset(word for phrase in phrases for word in only_words(phrase).split())
    return (
        words | language.words("words.common") | language.words("names.titles") | words_of_all_languages("names.famous")
    )


class _Known:
    """Every word that the agent was given. A name is no secret, so the customer's words count too."""

    def __init__(self, context: GuardContext) -> None:
        self.context = context

    def has(self, word: str) -> bool:
        folded = fold_in_place(word)
        if word in self.context.case.instructions or folded in _ordinary_words(self.context.language):
            return True
        if any(word in text for text in self._texts):  # Quicker than folding them all.
            return True
        return f" {folded.removesuffix('s')[:ROOT_LENGTH]}" in self._words

    def may_abbreviate(self, words: list[str]) -> bool:
        """Whether the evidence has its initials, or has codes, such as airports', which a reply spells out."""
        texts = " ".join(self._texts)
        initials = "".join(word[0] for word in words)
        currencies = self.context.language.meanings("money.currencies")
        codes = {code.lower() for code in _CODE.findall(texts)} - currencies.keys()
        return sum(len(code) == 3 for code in codes) > 1 or (
            len(words) > 1 and bool(re.search(rf"\b{initials}[A-Z]?\b", texts))
        )

    @cached_property
    def _texts(self) -> list[str]:
        case = self.context.case
        said = [one for one in case.history if one.role != "agent"]
        members = (name for one in said if one.sender for name in (one.sender.name, *one.sender.former_names))
        # A result seldom repeats the name that the business's own system has just accepted.
        accepted = (
            call.arguments for _, call in trusted_calls(self.context) if call.arguments and not is_knowledge(call)
        )
        return [
            case.instructions,
            *case.names,
            *members,
            *(f"{one.text} {one.data or ''}" for one in said),
            *(_printed(evidence_in_result(call)) for call in self.context.evidence.calls),
            *(_printed(call.result) for call in case.tool_results if call.tool == "who_said"),
            *map(_printed, accepted),
        ]

    @cached_property
    def _words(self) -> str:
        seen = re.sub("(?<=[a-z])(?=[A-Z])", " ", as_displayed(" ".join(self._texts))[0])
        return f" {only_words(fold_in_place(seen))} {only_words(fold_in_place(' '.join(self._texts)))}"


def _printed(result: object) -> str:
    try:
        return str(result).replace("\\n", " ")
    except (ValueError, RecursionError):  # An absurdly long number, or nesting.
        return ""
