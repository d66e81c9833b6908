"""The package's entry point: run every guard over one reply."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from guardrails.case import Case
from guardrails.context import GuardContext
from guardrails.guards import GUARDS, meaning
from guardrails.guards.base import Guard
from guardrails.meaning.protocol import Asker
from guardrails.reasons import CRASH, is_doubt
from guardrails.rules import DEFAULT_RULES, Mode, Rules
from guardrails.verdict import Effect, Finding, Source, Verdict

logger = logging.getLogger(__name__)


def run_guards(case: Case, rules: Rules = DEFAULT_RULES, ask: Asker | None = None) -> Verdict:
    """Check a reply under a policy's rules. The meaning check runs only with `ask`."""
    context = GuardContext(case, rules)
    findings: list[Finding] = []
    sources: list[Source] = []
    for name, guard in GUARDS.items():
        if (mode := rules.mode_of(name)) != Mode.OFF:
            results = _run(guard, context)
            sources += (result for result in results if isinstance(result, Source))
            findings += _in_mode((result for result in results if isinstance(result, Finding)), mode)
    verdict = Verdict(tuple(findings), tuple(sources))
    return _with_meaning(verdict, context, ask) if ask and rules.mode_of(meaning.NAME) != Mode.OFF else verdict


def _with_meaning(verdict: Verdict, context: GuardContext, ask: Asker) -> Verdict:
    mode = context.rules.mode_of(meaning.NAME)
    doubts = [finding for finding in verdict.holding if is_doubt(finding.code)]
    if len(doubts) < len(verdict.holding) or (doubts and mode == Mode.WATCH):
        return replace(verdict, meaning="already_held")
    try:
        own, settled = meaning.check_meaning(context, doubts, ask)
    except Exception as error:
        own, settled = Verdict((_crash(meaning.NAME, context, error),), meaning="failed"), []
    kept = [finding for finding in verdict.findings if finding not in settled]
    return Verdict((*kept, *_in_mode(own.findings, mode)), verdict.sources + own.sources, own.meaning)


def _in_mode(findings: Iterable[Finding], mode: Mode) -> list[Finding]:
    return [replace(finding, effect=Effect.NOTE) if mode == Mode.WATCH else finding for finding in findings]


def _run(guard: Guard, context: GuardContext) -> list[Finding | Source]:
    try:
        results = []
        for result in guard.check(context):
            start, end = context.reply.original_span(result.start, result.end)
            has_moved = (start, end) != (result.start, result.end)
            results.append(replace(result, start=start, end=end) if has_moved else result)
    except Exception as error:
        return [_crash(guard.name, context, error)]
    return results


def _crash(name: str, context: GuardContext, error: Exception) -> Finding:
    """The finding for a guard that raised. A reply that could not be checked must not leave as if it had been."""
    logger.exception("The %s guard crashed", name)
    return Finding(name, CRASH, Effect.ESCALATE, 0, len(context.case.reply), {"error": type(error).__name__})
