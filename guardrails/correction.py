"""What the agent is told when its reply is held. Always in English, which models follow best."""

from collections import defaultdict
from collections.abc import Sequence

from guardrails.case import Case
from guardrails.verdict import Effect, Finding, Verdict

MOST_PROBLEMS = 12

_UNSOURCED = "is in no tool result and not in your instructions"
_PROBLEMS = {
    "unsupported_money": f'The amount "%(value)s" {_UNSOURCED}. If it is a sum, check it and show its parts.',
    "unsupported_percent": f'The percentage "%(value)s" {_UNSOURCED}.',
    "unsupported_time": f'The time "%(value)s" {_UNSOURCED}.',
    "unsupported_password": f'The password or code "%(value)s" {_UNSOURCED}. Copy it exactly, capitals included.',
    "unsupported_code": f'The reference "%(value)s" {_UNSOURCED}. Copy it exactly, capitals included.',
    "wrong_row": '"%(value)s" belongs to "%(owner)s", not to "%(subject)s". Name the item that each value is for.',
    "only_customer_said": '"%(value)s" comes only from the customer. Do not confirm it unless a tool does.',
    "too_many_values": "The reply has %(count)s values, too many to check. Give only those that were asked for.",
    "stuck_in_loop": "You are repeating yourself.",
}


def write_correction(case: Case, verdict: Verdict, *, lookup_tools: Sequence[str]) -> str:
    held = (finding for finding in verdict.findings if finding.effect in (Effect.RETRY, Effect.ESCALATE))
    problems = list(dict.fromkeys(_describe(finding) for finding in held))[:MOST_PROBLEMS]
    if lookup_tools:
        remedy = (
            f"Look it up with {' or '.join(lookup_tools)}, and state only what the result says. "
            "If the lookup finds nothing, do not guess: hand off to a person."
        )
    else:
        remedy = (
            "You have no tool that could look it up, so state only what your instructions say. "
            "If they do not cover it, do not guess: hand off to a person."
        )
    return "\n".join(
        [
            "Your last reply was held. The customer saw nothing of it, so do not apologise for it or mention it.",
            *(f"- {problem}" for problem in problems),
            remedy,
            f"Then write the whole reply again, in the customer's language (this inbox's is {case.language}).",
        ]
    )


def _describe(finding: Finding) -> str:
    template = _PROBLEMS.get(finding.code, "The reply failed a check (%(code)s).")
    return template % defaultdict(str, finding.details, code=finding.code)
