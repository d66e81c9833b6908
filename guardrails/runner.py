"""Run every guard over one reply."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from guardrails.case import Case
from guardrails.context import Review
from guardrails.guards import GUARDS, meaning
from guardrails.guards.base import Guard
from guardrails.meaning.protocol import Asker
from guardrails.reasons import CRASH, is_doubt
from guardrails.rules import DEFAULT_RULES, Mode, Rules
from guardrails.verdict import Effect, Finding, Source, Verdict

logger = logging.getLogger(__name__)


def run_guards(case: Case, rules: Rules = DEFAULT_RULES, ask: Asker | None = None) -> Verdict:
    """The meaning check runs only with `ask`."""
    review = Review(case, rules)
    findings: list[Finding] = []
    sources: list[Source] = []
    for name, guard in GUARDS.items():
        if (mode := rules.mode_of(name)) != Mode.OFF:
            remarks = _run(guard, review)
            sources += (remark for remark in remarks if isinstance(remark, Source))
            findings += _in_mode((remark for remark in remarks if isinstance(remark, Finding)), mode)
    verdict = Verdict(tuple(findings), tuple(sources))
    return _with_meaning(verdict, review, ask) if ask and rules.mode_of(meaning.NAME) != Mode.OFF else verdict


def _with_meaning(verdict: Verdict, review: Review, ask: Asker) -> Verdict:
    mode = review.rules.mode_of(meaning.NAME)
    doubts = [finding for finding in verdict.holding if is_doubt(finding.code)]
    if len(doubts) < len(verdict.holding) or (doubts and mode == Mode.WATCH):
        return replace(verdict, meaning="already_held")
    try:
        own, settled = meaning.check_meaning(review, doubts, ask)
    except Exception as error:
        own, settled = Verdict((_crash(meaning.NAME, review, error),), meaning="failed"), []
    kept = [finding for finding in verdict.findings if finding not in settled]
    return Verdict((*kept, *_in_mode(own.findings, mode)), verdict.sources + own.sources, own.meaning)


def _in_mode(findings: Iterable[Finding], mode: Mode) -> list[Finding]:
    return [replace(finding, effect=Effect.NOTE) if mode == Mode.WATCH else finding for finding in findings]


def _run(guard: Guard, review: Review) -> list[Finding | Source]:
    try:
        remarks = []
        for remark in guard.check(review):
            start, end = review.reply.original_span(remark.start, remark.end)
            has_moved = (start, end) != (remark.start, remark.end)
            remarks.append(replace(remark, start=start, end=end) if has_moved else remark)
    except Exception as error:
        return [_crash(guard.name, review, error)]
    return remarks


def _crash(name: str, review: Review, error: Exception) -> Finding:
    """A reply that could not be checked must not leave as if it had been."""
    logger.exception("The %s guard crashed", name)
    return Finding(name, CRASH, Effect.ESCALATE, 0, len(review.case.reply), {"error": type(error).__name__})
