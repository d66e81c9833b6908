"""Run every guard over one reply."""

import logging
from dataclasses import replace

from guardrails.case import Case
from guardrails.guard import Guard
from guardrails.guards import GUARDS
from guardrails.reasons import CRASH
from guardrails.review import Review
from guardrails.rules import DEFAULT_RULES, Mode, Rules
from guardrails.verdict import Effect, Finding, Source, Verdict

logger = logging.getLogger(__name__)


def judge(case: Case, rules: Rules = DEFAULT_RULES) -> Verdict:
    review = Review(case, rules)
    findings: list[Finding] = []
    sources: list[Source] = []
    for name, guard in GUARDS.items():
        mode = rules.mode_of(name)
        if mode == Mode.OFF:
            continue
        for remark in _run(guard, review):
            if isinstance(remark, Source):
                sources.append(remark)
            else:
                findings.append(replace(remark, effect=Effect.NOTE) if mode == Mode.WATCH else remark)
    return Verdict(tuple(findings), tuple(sources))


def _run(guard: Guard, review: Review) -> list[Finding | Source]:
    try:
        remarks = []
        for remark in guard.check(review):
            start, end = review.reply.original_span(remark.start, remark.end)
            has_moved = (start, end) != (remark.start, remark.end)
            remarks.append(replace(remark, start=start, end=end) if has_moved else remark)
    except Exception as error:
        # A reply that could not be checked must not leave as if it had been.
        logger.exception("The %s guard crashed", guard.name)
        details = {"error": type(error).__name__}
        return [Finding(guard.name, CRASH, Effect.ESCALATE, 0, len(review.case.reply), details)]
    return remarks
