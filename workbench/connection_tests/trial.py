"""An agent test's trial turn, which gives the agent a reason to call a tool, and the report on it."""

from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from conversations.agents import AGENT_KINDS
from conversations.agents.base import ReplyType
from conversations.engine.trials import say_in_trial, start_trial
from conversations.models import Agent, Attempt, Conversation, Inbox, ToolCall, TriageReason, Turn
from conversations.tools.builtin import look_up
from guardrails.statements.handoff_requests import asks_for_person
from plumbing.database import write_transaction
from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level
from scenarios.models import Article, Scenario, ScenarioVersion
from scenarios.publishing import freeze_draft
from workbench.connection_tests.readiness import LOOKUP_TOOLS, lookup_version

_MOST_ARTICLES_TRIED = 10
_ANY_QUESTION = {"en": "When are you open?", "pt": "Qual é o horário de vocês?", "es": "¿Cuál es su horario?"}
_WITH_A_TOOL = (
    "First call {tool} with the customer's question. Then answer briefly from its result, or say it is not there."
)
_WITH_NO_TOOL = "Greet the customer in one short sentence."


def play_trial_turn(inbox: Inbox, *, by: User, now: datetime) -> Conversation:
    question = _question(inbox, now)
    with write_transaction():
        conversation = start_trial(inbox, now=now, draft=_stand_in_version(inbox, now), skips_routing=True, by=by)
        say_in_trial(conversation, question, now=now)
    return conversation


def _stand_in_version(inbox: Inbox, now: datetime) -> ScenarioVersion:
    """A version in place of a real scenario, whose instructions might hold the answer and leave the tool unused."""
    live = lookup_version(inbox)
    tools = [tool for tool in LOOKUP_TOOLS if live and tool in live.tools][:1]
    real = live.scenario if live else inbox.default_scenario
    instructions = _WITH_A_TOOL.format(tool=tools[0]) if tools else _WITH_NO_TOOL
    unsaved = Scenario(pk=real.pk, slug=real.slug, name=real.name, instructions=instructions, tools=tools)
    return freeze_draft(unsaved, now=now)


def _question(inbox: Inbox, now: datetime) -> str:
    """A question that the inbox's knowledge answers today, if there is any."""
    articles = Article.objects.filter(knowledge_base__in=inbox.knowledge.all())
    for question in articles.values_list("question", flat=True)[:_MOST_ARTICLES_TRIED]:
        if not asks_for_person(question, inbox.language) and look_up(inbox, question, now=now).result:
            return question
    return _ANY_QUESTION[inbox.language]


def report_trial(conversation: Conversation, agent: Agent) -> list[Check]:
    question = conversation.messages.earliest("pk").text
    asked = _("Asked in “%(inbox)s”, as a trial that no customer sees:") % {"inbox": conversation.inbox}
    checks = [Check(Level.OK, asked, question)]
    if turn := conversation.turns.select_related("version").first():
        checks += _turn_checks(turn, agent)
    return list(dict.fromkeys(checks))


def _turn_checks(turn: Turn, agent: Agent) -> Iterator[Check]:
    attempts = list(turn.attempts.defer("prompt").prefetch_related("tool_calls", "findings"))
    for attempt in attempts:
        if _is_outside(agent) and _has_arrived(attempt):
            yield Check(Level.OK, _("The agent received the turn."))
        yield from map(_call_check, attempt.tool_calls.exclude(status=ToolCall.Status.STARTED))
        if attempt.reply_type:
            yield _answer_check(attempt)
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


def _call_check(call: ToolCall) -> Check:
    if call.status == ToolCall.Status.OK:
        return Check(Level.OK, _("The agent called the tool %(tool)s.") % {"tool": call.tool})
    text = _("The agent's call to %(tool)s arrived, but did not succeed:")
    return Check(Level.WARNING, text % {"tool": call.tool}, call.error)


def _answer_check(attempt: Attempt) -> Check:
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
