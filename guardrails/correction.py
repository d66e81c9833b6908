"""The correction that an agent is sent when its reply is held. Always in English, which models follow best."""

from collections import defaultdict
from collections.abc import Sequence

from guardrails.case import Case
from guardrails.reasons import WORDINGS, needs_lookup
from guardrails.rules import DEFAULT_RULES, Rules
from guardrails.verdict import Finding, Verdict

MOST_PROBLEMS = 12


def write_correction(
    case: Case,
    verdict: Verdict,
    *,
    lookup_tools: Sequence[str],
    rules: Rules = DEFAULT_RULES,
    has_knowledge: bool = False,
) -> str:
    """List what holds the reply. `has_knowledge` is for a model with the business's knowledge in its prompt."""
    problems = list(dict.fromkeys(_describe(finding) for finding in verdict.holding))[:MOST_PROBLEMS]
    lines = [
        "Your last reply was held. The customer saw nothing of it, so do not apologise for it or mention it.",
        *(f"- {problem}" for problem in problems),
    ]
    if any(needs_lookup(finding.code) for finding in verdict.holding):
        lines += _remedy(lookup_tools, rules, has_knowledge)
    lines.append(f"Write the whole reply again, in the customer's language (this inbox's is {case.language}).")
    return "\n".join(lines)


def _remedy(lookup_tools: Sequence[str], rules: Rules, has_knowledge: bool) -> list[str]:
    counts = "the business's knowledge and what" if has_knowledge else "what"
    strictness = [f"Here only {counts} a tool returns in this turn counts: not your instructions, nor earlier results."]
    if lookup_tools:
        remedy = (
            f"Look it up with {' or '.join(lookup_tools)}, and state only what the result says. "
            "If you cannot find it, do not guess: hand off to a person."
        )
    elif has_knowledge:
        remedy = "State only what the business's knowledge says. If it is not there, say so, or hand off to a person."
    else:
        remedy = "You have no tool that could look it up. If you cannot answer without it, hand off to a person."
    return [*strictness, remedy] if rules.strict else [remedy]


def _describe(finding: Finding) -> str:
    template = finding.code in WORDINGS and WORDINGS[finding.code].for_agent
    return (template or "The reply failed a check (%(code)s).") % defaultdict(str, finding.details, code=finding.code)
