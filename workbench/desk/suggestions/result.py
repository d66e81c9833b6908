"""Reads a finished trial as a suggestion: its text, what that rests on, and why it may not be used."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from conversations.agents.base import ReplyType
from conversations.engine.approval import editable_text
from conversations.models import Attempt, Conversation, ToolCall, TriageReason
from conversations.tools.gateway import NOT_IN_A_TRIAL
from scenarios.models import Article
from workbench.rehearsals.exchanges import TECHNICAL_FAILURES

_FAILURES = {*TECHNICAL_FAILURES, TriageReason.TOOL_LIMIT, TriageReason.OVER_BUDGET, TriageReason.NO_SCENARIO}
_NO_SOURCE = ("customer", "general")


class Kind(StrEnum):
    READY = "ready"
    PARTIAL = "partial"  # It passed the guards and has a source, but the bot also called for a person.
    HELD = "held"
    NO_ANSWER = "no_answer"
    FAILED = "failed"


@dataclass(frozen=True)
class SuggestionResult:
    kind: str
    text: str = ""
    reason: str = ""  # A `TriageReason`, if it failed.
    sources: list[dict[str, str]] = field(default_factory=list)  # Each has an `origin`, a `title` and an `excerpt`.
    objections: list[dict[str, Any]] = field(default_factory=list)  # Each has a finding's `code` and `details`.
    tools_not_run: list[str] = field(default_factory=list)
    has_parts: bool = False


def read_result(trial: Conversation) -> SuggestionResult:
    attempt = Attempt.objects.filter(turn__conversation=trial).defer("prompt").last()
    if attempt is None or trial.triage_reason in _FAILURES:
        return SuggestionResult(Kind.FAILED, reason=trial.triage_reason or TriageReason.INTERNAL_ERROR)
    calls = list(trial.tool_calls.all())
    not_run = list(dict.fromkeys(call.tool for call in calls if call.error_code == NOT_IN_A_TRIAL))
    text = editable_text(attempt).strip()
    if attempt.status in (Attempt.Status.HELD, Attempt.Status.FLAGGED):
        objections = [{"code": finding.code, "details": finding.details} for finding in attempt.objections]
        return SuggestionResult(Kind.HELD, text, objections=objections, tools_not_run=not_run)
    sources = _read_sources(attempt, calls)
    is_whole = attempt.status == Attempt.Status.ACCEPTED and attempt.reply_type == ReplyType.REPLY
    if not (text and (is_whole or sources)):
        return SuggestionResult(Kind.NO_ANSWER, tools_not_run=not_run)
    kind = Kind.READY if is_whole else Kind.PARTIAL
    return SuggestionResult(kind, text, sources=sources, tools_not_run=not_run, has_parts=bool(attempt.parts))


def _read_sources(attempt: Attempt, calls: list[ToolCall]) -> list[dict[str, str]]:
    """The articles that it quotes or that the guards traced a value to, and then the guards' other sources."""
    cited = {one["excerpt"]: one for one in attempt.sources if one["excerpt"] and one["origin"] not in _NO_SOURCE}
    looked_up = [article for call in calls if call.tool == "faq_lookup" for article in call.result or ()]
    quotations = [excerpt.rpartition(" · ")[2] for excerpt in cited]  # An excerpt may start with a title.
    articles = {
        article["answer"]: article["question"]
        for article in looked_up
        if article["answer"] in attempt.reply_text or any(quoted in article["answer"] for quoted in quotations)
    }
    in_view = [one["origin_id"].removeprefix("article-") for one in cited.values() if one["origin"] == "knowledge"]
    articles.update(Article.objects.filter(pk__in=[*filter(str.isdecimal, in_view)]).values_list("answer", "question"))
    return [
        *({"origin": "knowledge", "title": question, "excerpt": answer} for answer, question in articles.items()),
        *(
            {"origin": source["origin"], "title": "", "excerpt": excerpt}
            for (excerpt, source), quoted in zip(cited.items(), quotations, strict=True)
            if not source["origin_id"].startswith("article-")
            and not any(quoted in answer for answer in articles)
            and not any(excerpt in other for other in cited.keys() - {excerpt})
        ),
    ]
