"""The reasons for findings, worded for staff in their own language."""

from collections import defaultdict
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from guardrails.guards import GUARDS
from guardrails.guards.base import Wording

CRASH = "guard_crashed"

WORDINGS: dict[str, Wording] = {
    CRASH: Wording(_("The reply could not be checked because of a fault in Roteiro (%(error)s).")),
    **{code: wording for guard in GUARDS.values() for code, wording in guard.wordings.items()},
}


def explain(code: str, details: Mapping[str, str]) -> str:
    """A finding's reason. Stored findings outlive their code, so an unknown code or a missing detail is no error."""
    if code not in WORDINGS:
        return code
    return str(WORDINGS[code].for_staff) % defaultdict(lambda: "…", details)


def guard_title(name: str) -> str:
    return str(GUARDS[name].title) if name in GUARDS else name


def needs_lookup(code: str) -> bool:
    return code in WORDINGS and WORDINGS[code].needs_lookup


def is_doubt(code: str) -> bool:
    return code in WORDINGS and WORDINGS[code].is_doubt
