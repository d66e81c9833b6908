"""Tells, step by step, what has become of a test's trial turn."""

from collections.abc import Iterator

from django.conf import settings
from django.utils.translation import gettext as _

from conversations.agents import AGENT_KINDS
from conversations.agents.base import ReplyType
from conversations.models import Agent, Attempt, Conversation, ToolCall, TriageReason, Turn
from plumbing.advice import advise
from plumbing.checks import Check, Level


def report_trial(conversation: Conversation, agent: Agent) -> list[Check]:
    question = conversation.messages.earliest("pk").text
    asked = _("Asked in “%(inbox)s”, as a trial that no customer sees:") % {"inbox": conversation.inbox}
    checks = [Check(Level.OK, asked, question)]
    if turn := conversation.turns.select_related("version").first():
        checks += _about_turn(turn, agent)
    return list(dict.fromkeys(checks))


def _about_turn(turn: Turn, agent: Agent) -> Iterator[Check]:
    attempts = list(turn.attempts.defer("prompt").prefetch_related("tool_calls", "findings"))
    for attempt in attempts:
        if _is_outside(agent) and _has_arrived(attempt):
            yield Check(Level.OK, _("The agent received the turn."))
        yield from map(_about_call, attempt.tool_calls.exclude(status=ToolCall.Status.STARTED))
        if attempt.reply_type:
            yield _about_answer(attempt)
    if turn.status == Turn.Status.OPEN:
        return
    if not attempts or not attempts[-1].reply_type:
        yield _why_no_answer(turn, attempts[-1].error if attempts else "", agent)
    elif attempts[-1].status == Attempt.Status.HELD:
        yield Check(Level.WARNING, _("No reply passed the checks, so a customer would have been passed to a person."))
    has_answered = any(attempt.reply_type not in ("", ReplyType.ERROR) for attempt in attempts)
    if has_answered and turn.version and turn.version.tools and not any(map(_has_looked, attempts)):
        yield _no_tool_call(agent)


def _has_looked(attempt: Attempt) -> bool:
    return bool(attempt.knowledge or attempt.tool_calls.all())


def _is_outside(agent: Agent) -> bool:
    return "url" in AGENT_KINDS[agent.kind].required_fields


def _has_arrived(attempt: Attempt) -> bool:
    return attempt.status == Attempt.Status.DISPATCHED or bool(attempt.reply_type or attempt.tool_calls.all())


def _about_call(call: ToolCall) -> Check:
    if call.status == ToolCall.Status.OK:
        return Check(Level.OK, _("The agent called the tool %(tool)s.") % {"tool": call.tool})
    text = _("The agent's call to %(tool)s arrived, but did not succeed:")
    return Check(Level.WARNING, text % {"tool": call.tool}, call.error)


def _about_answer(attempt: Attempt) -> Check:
    if attempt.reply_type == ReplyType.ERROR:
        return Check(Level.FAILED, _("The agent reported an error of its own:"), attempt.error)
    if attempt.reply_type == ReplyType.SILENT:
        return Check(Level.WARNING, _("The agent chose to say nothing, so a customer would have had no answer."))
    if attempt.status in (Attempt.Status.HELD, Attempt.Status.FLAGGED):
        reasons = " ".join(dict.fromkeys(map(str, attempt.objections)))
        return Check(Level.WARNING, _("The agent's reply failed a check.") + " " + reasons, attempt.reply_text)
    if attempt.reply_type == ReplyType.HANDOFF:
        return Check(Level.OK, _("The agent answered by calling a person."), attempt.reply_text)
    return Check(Level.OK, _("The agent replied, and the reply passed the checks:"), attempt.reply_text)


def _why_no_answer(turn: Turn, error: str, agent: Agent) -> Check:
    if turn.triage_reason == TriageReason.TIMEOUT:
        text = _("No reply came within %(seconds)s s. If the agent is slow, give it more seconds under Advanced.")
        text %= {"seconds": agent.timeout_seconds}
        if _is_outside(agent):
            hint = _("Its log tells whether the turn arrived. It must be able to call %(url)s (ROTEIRO_PUBLIC_URL).")
            text += " " + hint % {"url": settings.PUBLIC_URL}
        return Check(Level.FAILED, text, error)
    if error and turn.triage_reason == TriageReason.AGENT_ERROR:
        refused = _("Give the agent the same secret as it has here, and check both machines' clocks.")
        return advise(error, url=agent.url, if_refused=refused, if_missing=_("Check the path of the agent's URL."))
    return Check(Level.FAILED, f"{turn.get_triage_reason_display() or turn.get_status_display()}.", error)


def _no_tool_call(agent: Agent) -> Check:
    text = _("No tool call arrived, though the agent was told to make one. Without tools it cannot look anything up.")
    if _is_outside(agent):
        hint = _("Check that it is set up to use Roteiro's tools, and that it can call %(url)s.")
        text += " " + hint % {"url": settings.PUBLIC_URL}
    return Check(Level.WARNING, text)
