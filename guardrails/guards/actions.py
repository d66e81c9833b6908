"""An action that a reply says was done needs a tool call or an event that did it, or a lookup that shows it."""

from collections.abc import Iterator
from itertools import tee

from django.utils.translation import gettext_lazy as _

from guardrails.guard import Guard, Wording
from guardrails.review import Review
from guardrails.statements.action_reading import find_actions
from guardrails.statements.action_support import Proof, proofs_in
from guardrails.verdict import Effect, Finding, Source

NAME = "actions"


def check(review: Review) -> Iterator[Finding | Source]:
    actions = [action for action in review.reply.read(find_actions) if not review.only_reports(action.span)]
    if not actions:
        return
    proofs = proofs_in(review)
    found: dict[tuple[object, ...], Proof | None] = {}
    for action in actions:
        claim = action.deed, action.objects, action.is_final, action.is_own
        if claim not in found:
            # The evidence is read once, and only as far as the claims need.
            proofs, search = tee(proofs)
            found[claim] = next((proof for proof in search if proof.shows(action)), None)
        if proof := found[claim]:
            yield Source(*action.span, proof.origin, proof.origin_id, proof.excerpt)
        else:
            details = {"action": review.reply.raw[slice(*action.span)][:200]}
            yield Finding(NAME, "unsupported_action", Effect.RETRY, *action.span, details)


GUARD = Guard(
    name=NAME,
    title=_("Things that were not done"),
    summary=_("Holds a reply that says something like “your booking is confirmed” when nothing shows that it is."),
    check=check,
    wordings={
        "unsupported_action": Wording(
            _("The reply says that something was done, and nothing shows that it was: “%(action)s”."),
            'You said "%(action)s", but no successful tool call did that and no lookup shows it. '
            "If the customer asked for it and you have a tool that does it, call that tool first. "
            "Otherwise do not say that it was done.",
            needs_lookup=True,
            is_doubt=True,
        ),
    },
)
