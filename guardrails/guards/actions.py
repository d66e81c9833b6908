"""The actions guard: a claimed action, availability or status needs a tool call or an event that shows it."""

from collections.abc import Iterator
from itertools import tee

from django.utils.translation import gettext_lazy as _

from guardrails.context import GuardContext
from guardrails.guards.base import Guard, Wording
from guardrails.statements.action_evidence import ActionEvidence, find_action_evidence
from guardrails.statements.action_parser import find_actions
from guardrails.statements.attachment_claims import find_missing_attachments, is_shown_by_attachment
from guardrails.statements.availability import find_unsupported_availability
from guardrails.statements.detail_claims import is_shown_by_saved_details
from guardrails.statements.statuses import find_unsupported_statuses
from guardrails.verdict import Effect, Finding, Source

NAME = "actions"


def check(context: GuardContext) -> Iterator[Finding | Source]:
    actions = list(_check_actions(context))
    yield from actions
    reply, seen = context.reply, {(result.start, result.end) for result in actions}
    for span in find_missing_attachments(context):
        if span not in seen and not context.is_reported_speech(span):
            seen.add(span)
            yield Finding(NAME, "missing_attachment", Effect.RETRY, *span, {"text": reply.quote(span)})
    for span, tool in find_unsupported_statuses(context):
        if span not in seen and not context.is_reported_speech(span):
            seen.add(span)
            yield Finding(NAME, "unsupported_status", Effect.RETRY, *span, {"text": reply.quote(span), "tool": tool})
    for span in find_unsupported_availability(context):
        if span not in seen and not context.is_reported_speech(span):
            yield Finding(NAME, "unsupported_availability", Effect.RETRY, *span, {"text": reply.quote(span)})


def _check_actions(context: GuardContext) -> Iterator[Finding | Source]:
    actions = [action for action in context.reply.extract(find_actions) if not context.is_reported_speech(action.span)]
    actions = [action for action in actions if not is_shown_by_attachment(action, context)]
    actions = [action for action in actions if not is_shown_by_saved_details(action, context)]
    if not actions:
        return
    candidates = find_action_evidence(context)
    found: dict[tuple[object, ...], ActionEvidence | None] = {}
    for action in actions:
        claim = action.type, action.objects, action.is_final, action.is_own
        if claim not in found:
            # The evidence is read once, and only as far as the claims need.
            candidates, search = tee(candidates)
            found[claim] = next((evidence for evidence in search if evidence.shows(action)), None)
        if evidence := found[claim]:
            yield Source(*action.span, evidence.origin, evidence.origin_id, evidence.excerpt)
        else:
            details = {"action": context.reply.quote(action.span)}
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
        "missing_attachment": Wording(
            _("The reply says “%(text)s”, and no file goes with it."),
            'You said "%(text)s", but no file was attached to that reply. If you have a tool that sends that file, '
            "call it. Otherwise say that you cannot send it.",
        ),
        "refused_part": Wording(
            _("The reply was to go with “%(name)s”, which the bot cannot send here."),
            'The part "%(name)s" of your reply cannot be sent. %(problem)s',
        ),
        "unsupported_status": Wording(
            _("The reply says “%(text)s”, but the tool that would know (%(tool)s) failed."),
            'You said "%(text)s", but every call to %(tool)s failed, so you do not know that. '
            "Say that you could not check, or hand off to a person.",
            is_doubt=True,
        ),
        "unsupported_availability": Wording(
            _("The reply says that something is free or in stock, and no lookup shows it: “%(text)s”."),
            'You said "%(text)s", but no tool result shows that it is free or in stock.',
            needs_lookup=True,
            is_doubt=True,
        ),
    },
)
