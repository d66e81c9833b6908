"""Text that a program wrote for another program, or for whoever runs it, must not reach a customer."""

import re
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext_lazy as _

from guardrails import notations
from guardrails.guard import Guard, Wording
from guardrails.language import FALLBACK, Language, get_language
from guardrails.review import Review
from guardrails.sieve import Sieve, phrases, sieve_for
from guardrails.text import WORD, Span, Text
from guardrails.verdict import Effect, Finding

NAME = "machine_text"

MOST_EXCUSED = 50  # Each excuse costs a pass over the evidence, so a reply that needs more is held.
LONGEST_EXCERPT = 80
RECENT_MESSAGES = 4  # Of the customer's.
FORM_REACH = 300  # How far above a blank the line that introduces its form may be.
QUOTE_REACH = 20  # How much around a sign must be the same in the evidence, for it to be a quotation.

_STATUS_CODE = re.compile(r"\b[45]\d\d\b")
_NOTATIONS = Sieve(
    (code, expression)
    for code, expressions in {
        "reasoning": notations.THOUGHT,
        "control_token": notations.SENTINEL,
        "stack_trace": notations.TRACE,
        "error_text": notations.ERROR,
        "raw_data": notations.DATA,
        "placeholder": notations.PLACEHOLDER,
    }.items()
    for expression in expressions
)
# The language entry that holds the phrases, and the finding that they give.
_PHRASES = {
    "machine.errors": "error_text",
    "machine.statuses": "error_text",
    "machine.thoughts": "reasoning",
    "machine.unknowns": "placeholder",
    "machine.silences": "control_token",
}


def check(review: Review) -> Iterator[Finding]:
    reply = review.reply
    # Runtimes speak English, whatever the customer speaks.
    languages = list(dict.fromkeys((reply.language, review.language, get_language(FALLBACK))))
    signs = list(islice(_signs(reply, languages), MOST_EXCUSED + 1))
    signs = signs or _foreign_errors(review)
    if signs and _is_only_status(reply, languages):
        yield Finding(NAME, "status_line", Effect.DROP, *reply.whole, {"text": reply.raw.strip()[:LONGEST_EXCERPT]})
        return
    for count, (code, (start, end)) in enumerate(signs):
        if count >= MOST_EXCUSED or not _is_excused(review, code, start, end):
            yield Finding(
                NAME, code, Effect.RETRY, start, end, {"text": reply.raw[start:end][:LONGEST_EXCERPT].strip()}
            )
            return


def _is_only_status(reply: Text, languages: list[Language]) -> bool:
    lines = [found.span() for language in languages for found in phrases(language, "machine.statuses", reply.folded)]
    position = 0
    for start, end in sorted(lines):
        if WORD.search(reply.folded, position, max(position, start)):
            return False
        position = max(position, end)
    return bool(lines) and not WORD.search(reply.folded, position)


def _signs(reply: Text, languages: list[Language]) -> Iterator[tuple[str, Span]]:
    for code, found in _NOTATIONS.matches(reply.raw):
        yield code, found.span()
    for language in languages:
        for key, found in sieve_for(language, *_PHRASES).matches(reply.folded):
            yield _PHRASES[key], found.span()
    if "None" in reply.raw and reply.language.code != FALLBACK:
        yield from (("placeholder", found.span()) for found in notations.FOREIGN_NONE.finditer(reply.raw))
    if any(bracket in reply.raw for bracket in "[<{"):
        for found in notations.BRACKETED.finditer(reply.folded):
            if any(language.trailing("machine.blanks").match(found[0], 1) for language in languages):
                yield "placeholder", found.span()


def _foreign_errors(review: Review) -> list[tuple[str, Span]]:
    """Talk of failure in English, to a customer who has written none, comes from the runtime and not from the model."""
    reply, english = review.reply, get_language(FALLBACK)
    found = review.language is not english and next(phrases(english, "machine.jargon", reply.folded), None)
    if not found:
        return []
    words = set(WORD.findall(reply.folded))
    own_words = review.language.words("words.common") | review.language.words("words.telling")
    is_english = reply.language is english or words.isdisjoint(own_words - english.words("words.common"))
    spoken = {passage.text.language for passage in review.evidence.customer_passages[:RECENT_MESSAGES]}
    return [("error_text", found.span())] if is_english and english not in spoken else []


def _is_excused(review: Review, code: str, start: int, end: int) -> bool:
    if code == "control_token":
        return False
    if code == "error_text" and _explains_an_error(review, start, end):
        return True
    if code == "reasoning" and _is_a_question(review.reply, start, end):
        return True
    if code == "placeholder" and _shows_a_form(review, start, end):
        return True
    return _is_quoted(review, code, start, end)


def _is_a_question(reply: Text, start: int, end: int) -> bool:
    """Whether the customer is asked about someone else: "does the patient want sedation?"."""
    sentence = reply.raw[start : reply.sentence_at(end - 1)[1]].strip()
    return sentence.endswith("?") and set(sentence).isdisjoint('<[(:,"“')


def _explains_an_error(review: Review, start: int, end: int) -> bool:
    """Whether the reply talks about an error, as support does, instead of being one."""
    reply = review.reply
    sentence = reply.sentence_at(end - 1)
    if reply.find("machine.explanations", (sentence[0], start)) or reply.find("machine.meanings", (end, sentence[1])):
        return True
    error = reply.folded[start:end]
    status = _STATUS_CODE.search(error)
    is_in_prose = len(WORD.findall(reply.folded[:start] + reply.folded[end : end + 200])) >= 8
    return is_in_prose and _customer_wrote(review, status[0] if status else error.strip())


def _shows_a_form(review: Review, start: int, end: int) -> bool:
    """Whether the blank is the customer's to fill, or is what they asked about."""
    reply = review.reply
    if reply.find("machine.forms", (reply.sentence_at(start)[0], start)):
        return True
    colon = reply.folded.rfind(":\n", max(0, start - FORM_REACH), start)
    if colon > 0 and reply.find("machine.forms", reply.sentence_at(colon)):
        return True
    # A greeting with a blank for a name is a fault even when the customer has just complained of it.
    return not reply.before(start, "machine.greetings") and _customer_wrote(review, reply.folded[start:end])


def _customer_wrote(review: Review, folded: str) -> bool:
    return any(folded in passage.text.folded for passage in review.evidence.customer_passages[:RECENT_MESSAGES])


def _is_quoted(review: Review, code: str, start: int, end: int) -> bool:
    reply = review.reply
    sentence_start, sentence_end = reply.sentence_at(start)[0], reply.sentence_at(end - 1)[1]
    before = reply.folded[max(sentence_start, start - QUOTE_REACH) : end].strip(" \n.!")
    after = reply.folded[start : min(sentence_end, end + QUOTE_REACH)].strip(" \n.!")
    for passage in review.evidence.passages:
        # Instructions hold templates and sample calls, which are there to be filled in and not to be copied.
        if passage.origin == "instructions" and code != "error_text":
            continue
        # A result that is nothing but an error is a failure, whatever its key says.
        if passage.origin == "tool" and code in ("error_text", "stack_trace") and _is_bare_error(passage.text):
            continue
        if before in passage.text.folded and after in passage.text.folded:
            return True
    return False


def _is_bare_error(text: Text) -> bool:
    signs = _signs(text, [text.language, get_language(FALLBACK)])
    return text.sentence_at(0)[1] == len(text.raw) or any(code == "stack_trace" for code, _span in signs)


_ANSWER_INSTEAD = "Write only what the customer should read, in plain words."

GUARD = Guard(
    name=NAME,
    title=_("Technical text"),
    summary=_("Holds error messages, code, the bot's notes to itself and blanks left unfilled, such as “Hi {{name}}”."),
    check=check,
    wordings={
        "status_line": Wording(
            _("This was a progress notice from the bot's software, and not an answer: “%(text)s”."),
            f"That was a status line. {_ANSWER_INSTEAD}",
        ),
        "error_text": Wording(
            _("The reply contains a technical error message: “%(text)s”."),
            f"The reply contains an error message. {_ANSWER_INSTEAD} If you cannot answer, hand off to a person.",
        ),
        "stack_trace": Wording(
            _("The reply contains a program's crash report: “%(text)s”."),
            f"The reply contains a crash report. {_ANSWER_INSTEAD} If you cannot answer, hand off to a person.",
        ),
        "raw_data": Wording(
            _("The reply contains code or raw data: “%(text)s”."),
            f"The reply contains raw data or a tool call written as text, which runs nothing. {_ANSWER_INSTEAD}",
        ),
        "control_token": Wording(
            _("The reply contains a signal meant for software: “%(text)s”."),
            f'"%(text)s" is a control token. {_ANSWER_INSTEAD}',
        ),
        "placeholder": Wording(
            _("The reply has a blank that was not filled in: “%(text)s”."),
            '"%(text)s" is an unfilled placeholder. Give the real value if you have it, or write without it.',
        ),
        "reasoning": Wording(
            _("The reply contains the bot's notes to itself: “%(text)s”."),
            f"The reply contains your reasoning. {_ANSWER_INSTEAD}",
        ),
    },
)
