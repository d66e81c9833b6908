"""Words each cause for staff. A title may be e-mailed, so what it quotes has no personal details."""

import re

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from conversations.models import TriageReason
from guardrails.reasons import guard_title
from scenarios.tools.catalogue import tool_title
from workbench.improvements.cases import CauseKind
from workbench.improvements.diagnosis import Diagnosis, Fault
from workbench.personal_details import PersonalDetails

_LONGEST_QUOTE = 120
# Whoever's they are: a held reply may have made them up, or taken them from a tool.
_IDENTIFIER = re.compile(r"\S*@\S+|https?://\S+|[+(]?\d(?:[ ()./-]{0,2}\d){6,}")


def write_title(lead: Diagnosis, personal: PersonalDetails) -> str:
    names = {"name": lead.scenario.name if lead.scenario else ""}
    match lead.kind:
        case CauseKind.MISSING_ANSWER:
            return _quote(lead.case.question, personal) or str(lead.kind.label)
        case CauseKind.HELD_CLAIM if claim := _quote(lead.claim, personal):
            return _("The bot tried to say “%(claim)s”") % {"claim": claim}
        case CauseKind.HELD_CLAIM:
            return f"{lead.kind.label}: {guard_title(lead.subject)}"
        case CauseKind.INSTRUCTIONS if lead.subject == Fault.WITHHOLDS:
            return _("“%(name)s” calls a person although the knowledge has the answer") % names
        case CauseKind.INSTRUCTIONS if lead.subject == Fault.IS_CORRECTED:
            return _("Staff correct the replies of “%(name)s”") % names
        case CauseKind.INSTRUCTIONS:
            return _("“%(name)s” passes requests on to a person") % names
        case CauseKind.WRONG_SCENARIO:
            return _("Messages that seem to be for “%(name)s” went elsewhere") % names
        case CauseKind.FAILURE if lead.tool:
            return _("The tool “%(name)s” failed") % {"name": tool_title(lead.tool)}
        case CauseKind.FAILURE:
            return str(TriageReason(lead.subject).label)
    return str(lead.kind.label)


def _quote(text: str, personal: PersonalDetails) -> str:
    return Truncator(_IDENTIFIER.sub("…", personal.removed_from(text))).chars(_LONGEST_QUOTE)
