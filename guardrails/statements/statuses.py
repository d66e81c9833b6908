"""A status that a reply reports although the tool that would know it has failed."""

from collections.abc import Iterator

from guardrails.case import ToolResult
from guardrails.context import Review
from guardrails.evidence.tool_results import has_failed
from guardrails.statements.action_evidence import is_knowledge
from guardrails.statements.assertions import find_assertions, has_reservations, opening_yes, tags_of_name
from guardrails.statements.clauses import Clause
from guardrails.statements.tool_fields import fields_of, trusted_calls
from guardrails.text import Span


def unsupported_statuses(review: Review) -> Iterator[tuple[Span, str]]:
    """Each with the name of the tool."""
    failed = _failed_throughout(review)
    if not failed or _has_other_source(review, failed):
        return
    reply = review.reply
    claims = [clause for clause in reply.read(find_assertions) if _reports_status(clause)]
    if not claims and not has_reservations(reply) and (yes := opening_yes(reply)):
        claims = (
            [yes] if any("state" in tags_of_name(word) for word in reply.heading.words_in(reply.heading.whole)) else []
        )
    yield from ((clause.span, failed[0].tool) for clause in claims)


def _failed_throughout(review: Review) -> list[ToolResult]:
    """This turn's calls to tools of the business that have not answered even once."""
    calls = [call for call in review.evidence.calls if not call.echoes_input]
    failed = [call for call in calls if call.is_current and has_failed(call) and not is_knowledge(call)]
    working = {call.tool for call in calls if not has_failed(call)} if failed else set()
    return [call for call in failed if call.tool not in working]


def _has_other_source(review: Review, failed: list[ToolResult]) -> bool:
    """Another tool's status, a message from staff, or an error that itself gives one: "already delivered"."""
    if any(said.role in ("staff", "event") for said in review.case.history) and not review.rules.strict:
        return True
    calls = (call for _origin, call in trusted_calls(review) if not is_knowledge(call))
    told = [f"{field.key} {field.value}" for call in calls for field in fields_of(call.result)]
    told += [str(call.result) for call in failed]
    return any("state" in tags_of_name(words[:200]) and "not" not in tags_of_name(words[:200]) for words in told)


def _reports_status(clause: Clause) -> bool:
    tags = clause.tags
    if "state" not in tags or not tags.isdisjoint({"usually", "checking", "system"}):
        return False
    return "is" in tags or "still" in tags or not clause.unmarked()
