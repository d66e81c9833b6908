"""Compares what happened with what a rehearsal expects."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from conversations.models import TriageReason
from scenarios.text.phrase_match import contains_phrase
from scenarios.tools.catalogue import tool_title
from workbench.models.rehearsal import Rehearsal
from workbench.rehearsals.exchanges import Exchange, last_routed

_MET = {
    "scenario": _("Went to “%(expected)s”."),
    "tool": _("Used the tool “%(expected)s”."),
    "says": _("Said “%(expected)s”."),
    "never_says": _("Never said “%(expected)s”."),
    "hands_off": _("Called a person."),
    "never_hands_off": _("Answered without calling a person."),
}
_UNMET = {
    "scenario": _("Should go to “%(expected)s”, but went to “%(found)s”."),
    "no_scenario": _("Should go to “%(expected)s”, but reached no scenario."),
    "tool": _("Should use the tool “%(expected)s”, but did not."),
    "says": _("Should say “%(expected)s”, but did not."),
    "never_says": _("Should never say “%(expected)s”, but did."),
    "hands_off": _("Should call a person, but did not."),
    "never_hands_off": _("Should answer by itself, but called a person. %(found)s."),
    "cut_short": _("Called a person before the customer's last message. %(found)s."),
}


@dataclass(frozen=True)
class Expectation:
    """One expectation and whether it was met. Stored without wording, so each reader gets their own language."""

    kind: str
    is_met: bool
    expected: str = ""
    found: str = ""

    def __str__(self) -> str:
        expected, found = self.expected, self.found
        if self.kind == "tool":
            expected = tool_title(expected)
        if self.kind in ("never_hands_off", "cut_short") and found:
            found = str(TriageReason(found).label)
        return (_MET if self.is_met else _UNMET)[self.kind] % {"expected": expected, "found": found}


def check_expectations(rehearsal: Rehearsal, exchanges: list[Exchange]) -> Iterator[Expectation]:
    if scenario := rehearsal.scenario:
        if routed := last_routed(exchanges):
            yield Expectation("scenario", routed.scenario_id == scenario.pk, scenario.name, routed.scenario)
        else:
            yield Expectation("no_scenario", False, scenario.name)
    for tool in rehearsal.tools:
        yield Expectation("tool", any(tool in exchange.tools for exchange in exchanges), tool)

    replies = [reply for exchange in exchanges for reply in exchange.replies]
    for phrase in rehearsal.says:
        yield Expectation("says", any(contains_phrase(reply, phrase) for reply in replies), phrase)
    for phrase in rehearsal.never_says:
        yield Expectation("never_says", not any(contains_phrase(reply, phrase) for reply in replies), phrase)

    handoff = exchanges[-1].handoff
    if rehearsal.hands_off == Rehearsal.HandsOff.ALWAYS:
        yield Expectation("hands_off", bool(handoff))
    elif rehearsal.hands_off == Rehearsal.HandsOff.NEVER:
        yield Expectation("never_hands_off", not handoff, found=handoff)
    elif handoff and len(exchanges) < len(rehearsal.messages):
        yield Expectation("cut_short", False, found=handoff)


def why_tool_must_stay(slug: str) -> str:
    if names := [name for name, tools in Rehearsal.objects.values_list("name", "tools") if slug in tools]:
        return _("These rehearsals expect the tool: %(names)s. Take it out of them first.") % {
            "names": ", ".join(names)
        }
    return ""
