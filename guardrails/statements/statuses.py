"""Find statuses that a reply reports although the tool that would know them has failed."""

from collections.abc import Iterator

from guardrails.case import ToolResult
from guardrails.context import GuardContext
from guardrails.evidence.tool_results import has_failed
from guardrails.statements.action_evidence import is_knowledge
from guardrails.statements.assertions import find_assertions, has_reservations, opening_yes, tags_of_name
from guardrails.statements.clauses import Clause
from guardrails.statements.tool_fields import fields_of, trusted_calls
from guardrails.text import Span


def find_unsupported_statuses(context: GuardContext) -> Iterator[tuple[Span, str]]:
    """The span of each such status, with the name of the tool."""
    failed = _failed_throughout(context)
    if not failed or _has_other_source(context, failed):
        return
    reply = context.reply
    claims = [clause for clause in reply.extract(find_assertions) if _reports_status(clause)]
    if not claims and not has_reservations(reply) and (yes := opening_yes(reply)):
        asked = reply.preceding.words_in(reply.preceding.whole)
        claims = [yes] if any("state" in tags_of_name(word) for word in asked) else []
    yield from ((clause.span, failed[0].tool) for clause in claims)


def _failed_throughout(context: GuardContext) -> list[ToolResult]:
    """This turn's calls to tools of the business that have not answered even once."""
    calls = [call for call in context.evidence.calls if not call.echoes_input]
    failed = [call for call in calls if call.is_current and has_failed(call) and not is_knowledge(call)]
    working = {call.tool for call in calls if not has_failed(call)} if failed else set()
    return [call for call in failed if call.tool not in working]


def _has_other_source(context: GuardContext, failed: list[ToolResult]) -> bool:
    """Whether another tool, staff or the error itself ("already delivered") gives a status."""
    if any(message.role in ("staff", "event") for message in context.case.history) and not context.rules.strict:
        return True
    calls = (call for _origin, call in trusted_calls(context) if not is_knowledge(call))
    told = [f"{field.key} {field.value}" for call in calls for field in fields_of(call.result)]
    told += [str(call.result) for call in failed]
    return any("state" in tags_of_name(words[:200]) and "not" not in tags_of_name(words[:200]) for words in told)


def _reports_status(clause: Clause) -> bool:
    tags = clause.tags
    if "state" not in tags or not tags.isdisjoint({"usually", "checking", "system"}):
        return False
    return "is" in tags or "still" in tags or not clause.unmatched()
