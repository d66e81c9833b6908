"""The hand-off guard: a reply that promises to come back calls a person, since the agent cannot do so by itself."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.languages import Language
from guardrails.text import Text
from guardrails.text.prefilter import prefilter_for
from guardrails.verdict import Effect, Finding

NAME = "handoff"

# The language entry that holds the phrases, and the finding that they give.
_PHRASES = {
    "handoff.transfers": "handoff_phrase",
    "handoff.waits": "promise_to_return",
    "handoff.checks": "promise_to_return",
}


def check(context: GuardContext) -> Iterator[Finding]:
    reply = context.reply
    for language in dict.fromkeys((reply.language, context.language)):
        for key, found in prefilter_for(language, *_PHRASES).matches(reply.folded):
            if _is_only_offered(reply, found, language) or context.is_reported_speech(found.span()):
                continue
            if key == "handoff.checks" and _goes_on(reply, found, language):
                continue
            start, end = found.span()
            yield Finding(NAME, _PHRASES[key], Effect.HAND_OFF, start, end, {"phrase": reply.raw[start:end].strip()})
            return


def _is_only_offered(reply: Text, found: re.Match[str], language: Language) -> bool:
    """Whether the phrase is denied, or waits for the customer: "send me the date and I'll check"."""
    start, end = reply.sentence_at(found.end() - 1)
    clause_start, clause_end = reply.clause_at(found.end() - 1)
    return bool(
        (reply.folded[clause_start:clause_end].rstrip().endswith("?") and not _asks_for_patience(found, language))
        or language.leading("handoff.denials").search(reply.folded, start, found.start())
        or language.anywhere("handoff.conditions_before").search(reply.folded, start, found.start())
        or language.anywhere("handoff.conditions").search(reply.folded, start, end)
        or (language.anywhere("handoff.occasions").search(reply.folded, start, end) and not _looks(found, language))
    )


def _asks_for_patience(found: re.Match[str], language: Language) -> bool:
    """Whether the phrase is "can you wait a moment?", which is a question only in form."""
    return bool(language.anywhere("handoff.moment").search(found[0]))


def _looks(found: re.Match[str], language: Language) -> bool:
    """Whether the agent is off to find something out, which "I'll tell you when it ships" is not."""
    return bool(language.anywhere("handoff.look").search(found[0]))


def _goes_on(reply: Text, found: re.Match[str], language: Language) -> bool:
    """Whether "let me check" leads to a question or to the answer, so that nobody is left waiting."""
    return bool(language.anywhere("handoff.continuations").search(reply.folded, found.end(), found.end() + 400))


GUARD = Guard(
    name=NAME,
    title=_("Promises to check or to call someone"),
    summary=_("Calls a person when the bot says something like “one moment, I'll check”. The reply is still sent."),
    check=check,
    wordings={
        "handoff_phrase": Wording(_("The reply says that a person will take over: “%(phrase)s”.")),
        "promise_to_return": Wording(_("The reply leaves the customer waiting for an answer: “%(phrase)s”.")),
    },
)
