"""Findings in plain words, in the language of whoever reads them."""

from collections import defaultdict
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

TITLES = {
    "grounding": _("Facts without a source"),
    "handoff": _("Promises to check or to call someone"),
    "loop": _("Repeated replies"),
}

REASONS = {
    "unsupported_money": _("The amount %(value)s is in nothing that the agent looked up or was told."),
    "unsupported_percent": _("The percentage %(value)s is in nothing that the agent looked up or was told."),
    "unsupported_time": _("The time %(value)s is in nothing that the agent looked up or was told."),
    "unsupported_password": _(
        "The password or code %(value)s is not written exactly like that in anything the agent looked up or was told."
    ),
    "unsupported_code": _(
        "The reference %(value)s is not written exactly like that in anything the agent looked up or was told."
    ),
    "wrong_row": _("%(value)s belongs to “%(owner)s”, but the conversation is about “%(subject)s”."),
    "only_customer_said": _("%(value)s was said only by the customer, and the reply treats it as a fact."),
    "too_many_values": _("The reply has %(count)s prices, times and codes, which is too many to check."),
    "handoff_phrase": _("The reply says that a person will take over: “%(phrase)s”."),
    "promise_to_return": _("The reply leaves the customer waiting for an answer: “%(phrase)s”."),
    "repeated_reply": _("The agent repeated what it had already said."),
    "stuck_in_loop": _("The agent was about to say the same thing %(times)s times in a row."),
    "guard_crashed": _("The reply could not be checked because of a fault in Roteiro (%(error)s)."),
}


def explain(code: str, details: Mapping[str, str]) -> str:
    """Stored findings outlive the code that made them, so an unknown code or a missing detail is no error."""
    if code not in REASONS:
        return code
    return str(REASONS[code]) % defaultdict(lambda: "…", details)


def guard_title(name: str) -> str:
    return str(TITLES.get(name, name))
