"""The attribution guard: in a group, words must be attributed to the member who wrote them."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from guardrails.attribution.interactions import check_interaction
from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.text import Span
from guardrails.verdict import Effect, Finding

NAME = "attribution"


def check(context: GuardContext) -> Iterator[Finding]:
    if (speech := context.reported_speech) is None:
        return
    if speech.are_too_many:
        yield Finding(NAME, "too_many_credits", Effect.RETRY, *context.reply.whole)
        return

    def finding(code: str, span: Span, author: str) -> Finding:
        # The member's own message is left out: the correction goes among the agent's instructions.
        details = {"text": context.reply.quote(span)}
        if author:
            details["author"] = speech.group.members[author].name
        return Finding(NAME, code, Effect.RETRY, *span, details)

    for comparison in speech.comparisons:
        if wrong := comparison.misattribution:
            yield finding("wrong_speaker" if wrong.author else "never_said", comparison.attribution.span, wrong.author)
    for interaction in speech.interactions:
        if wrong := check_interaction(interaction, speech.group):
            yield finding("wrong_responder" if wrong.author else "wrong_response", interaction.span, wrong.author)


GUARD = Guard(
    name=NAME,
    title=_("Words credited to the wrong person"),
    summary=_("In a group, holds a reply that says “Ana said…” when it was someone else who said it."),
    check=check,
    wordings={
        "wrong_speaker": Wording(
            _("The reply says “%(text)s”, but it was %(author)s who wrote that."),
            'You wrote "%(text)s", but those words are in a message from "%(author)s". Credit them to that member.',
            is_doubt=True,
        ),
        "never_said": Wording(
            _("The reply says “%(text)s”, but no such message was found in the group."),
            'You wrote "%(text)s", but no message in this group says so. Report only what a member really wrote.',
            is_doubt=True,
        ),
        "wrong_responder": Wording(
            _("The reply says “%(text)s”, but it was %(author)s who did that."),
            'You wrote "%(text)s", but the messages show that it was "%(author)s" who did that.',
            is_doubt=True,
        ),
        "wrong_response": Wording(
            _("The reply says “%(text)s”, but the group's messages show the opposite."),
            'You wrote "%(text)s", but the messages show the opposite. Read again who answered whom, and how.',
            is_doubt=True,
        ),
        "too_many_credits": Wording(
            _("The reply reports too many of the group's messages to check."),
            "The reply reports too many messages to check. Give only those that were asked about.",
        ),
    },
)
