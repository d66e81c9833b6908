"""What each guard made of a reply, as its policy stood then."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Attempt, Finding
from guardrails.guards import GUARDS
from guardrails.guards.meaning import UNCHECKED
from guardrails.reasons import guard_title
from guardrails.rules import Mode
from guardrails.verdict import Effect
from plumbing.admin.display import Tone

_NOT_RUN = {
    "no_model": gettext_lazy("Not run: no approved model"),
    "not_needed": gettext_lazy("Not needed: only courtesies or whole articles"),
    "already_held": gettext_lazy("Not needed: the reply was already held"),
}


@dataclass(frozen=True)
class GuardResult:
    title: str
    verdict: str
    tone: Tone
    findings: list[Finding]


def guard_results(attempt: Attempt) -> list[GuardResult]:
    """A result for each guard that ran, those with findings first."""
    findings = [finding for finding in attempt.findings.all() if not finding.is_about_a_status_line]
    ran = {*attempt.guard_modes, *(finding.guard for finding in findings)}
    checks = []
    for name in [*(name for name in GUARDS if name in ran), *sorted(ran - GUARDS.keys())]:
        own = [finding for finding in findings if finding.guard == name]
        checks.append(GuardResult(guard_title(name), *_verdict(attempt, attempt.guard_modes.get(name), own), own))
    return sorted(checks, key=lambda check: not check.findings)


def _verdict(attempt: Attempt, mode: str | None, findings: list[Finding]) -> tuple[str, Tone]:
    if any(finding.code == UNCHECKED for finding in findings):
        return _("Could not be run"), "bad"
    if any(finding.is_objection for finding in findings):
        if attempt.status == Attempt.Status.HELD:
            return _("Held the reply"), "bad"
        return _("Objected, but it was sent") if attempt.status == Attempt.Status.FLAGGED else _("Objected"), "warning"
    if any(finding.effect == Effect.HAND_OFF for finding in findings):
        return _("Asked for a person"), "warning"
    if findings:
        return _("Only watching: not held") if mode == Mode.WATCH else _("Only recorded"), "warning"
    if mode in _NOT_RUN:
        return str(_NOT_RUN[mode]), "warning" if mode == "no_model" else "plain"
    if mode == Mode.OFF:
        return _("Was switched off"), "plain"
    return _("Passed (only watching)") if mode == Mode.WATCH else _("Passed this check"), "good"
