"""Claims that the customer's details were saved, such as "I have updated your phone number"."""

from guardrails.context import GuardContext
from guardrails.statements.action_parser import Action

_TYPES = ("register", "change", "add")
_OBJECTS = frozenset({"a_contact", "an_address", "a_dispatch", "a_record"})  # An e-mail counts as a dispatch.


def is_shown_by_saved_details(action: Action, context: GuardContext) -> bool:
    """Saved details show only that. They book nothing, and change no password or plan."""
    if not context.case.details or action.type not in _TYPES or not action.objects <= _OBJECTS:
        return False
    reply = context.reply
    words = reply.words_in(reply.clause_at(action.span[0]))
    naming = reply.language.words("details.records")
    if "a_record" not in action.objects:
        naming = naming | reply.language.words("details.fields")
    return not naming.isdisjoint(words)
