from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.languages import get_language
from guardrails.runner import run_guards
from guardrails.text import Text
from guardrails.values.kinds import find_claims


def case_of(reply, *, language="en", asked="", history=(), instructions="", result=None, tool="lookup", **fields):
    """`history` holds (role, text) pairs, and `asked` is the customer's latest message."""
    said = [HistoryMessage(role, text) for role, text in history] + (
        [HistoryMessage("customer", asked)] if asked else []
    )
    fields.setdefault("tool_results", [] if result is None else [ToolResult(tool, {}, result, id="call-1")])
    return Case(language, reply, instructions, said, **fields)


def verdict_on(reply, **parts):
    return run_guards(case_of(reply, **parts))


def codes_for(reply, **parts):
    return [finding.code for finding in verdict_on(reply, **parts).findings]


def claims_in(reply, language):
    """Each claim as (kind, its text, its readings)."""
    text = Text(reply, get_language(language))
    claims = text.extract(find_claims)
    return [(claim.kind.name, reply[claim.value.start : claim.value.end], claim.value.readings) for claim in claims]
