"""In a group, words must be credited to the member who said them."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from guardrails.attribution.interactions import miscredit_of
from guardrails.context import Review
from guardrails.guards.base import Guard, Wording
from guardrails.text import Span
from guardrails.verdict import Effect, Finding

NAME = "attribution"


def check(review: Review) -> Iterator[Finding]:
    if (reports := review.reports) is None:
        return
    if reports.are_too_many:
        yield Finding(NAME, "too_many_credits", Effect.RETRY, *review.reply.whole)
        return

    def finding(code: str, span: Span, author: str) -> Finding:
        # The member's own message is left out: the correction goes among the agent's instructions.
        details = {"text": review.reply.raw[slice(*span)][:200]}
        if author:
            details["author"] = reports.group.members[author].name
        return Finding(NAME, code, Effect.RETRY, *span, details)

    for comparison in reports.comparisons:
        if wrong := comparison.miscredit:
            yield finding("wrong_speaker" if wrong.author else "never_said", comparison.credit.span, wrong.author)
    for exchange in reports.exchanges:
        if wrong := miscredit_of(exchange, reports.group):
            yield finding("wrong_responder" if wrong.author else "wrong_response", exchange.span, wrong.author)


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
