"""The `hermes` agent kind, which hands each turn to the transport that the agent has chosen."""

import re
from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.hermes import runs, webhook
from conversations.agents.base import CHECK_FIELDS, MEMORY_FIELDS, AgentKind, AgentRuntime, Briefing, Reply, ReplyType
from conversations.agents.keys import new_key, validate_key
from conversations.models import Agent
from plumbing.diagnostics.checks import Check

_NOTHING = re.compile(r"[\W_]*(?:\(empty\)|NO[_ ]REPLY|SILENT)[\W_]*", re.IGNORECASE)
# Hermes 0.19 ends a run that went wrong with one of these, and still calls it completed.
_FAILURE_OPENINGS = (
    "⚠️ No reply:",
    "⚠️ **Thinking Budget Exhausted",
    "Codex response remained incomplete",
    "I apologize, but I encountered",
    "I reached the iteration limit",
    "I reached the maximum iterations",
    "Incomplete REASONING_SCRATCHPAD",
    "Model generated invalid tool call:",
    "Operation interrupted",
    "Response truncated due to",
    "Stream repeatedly dropped",
)
# A file on Hermes's machine: its path, or its content in place of the path.
_FILE = re.compile(
    r"""[`"']?MEDIA:[ \t]*(?:`[^`\n]+`|"[^"\n]+"|'[^'\n]+'|(?:~?/|[A-Za-z]:[/\\])[^\n]*)"""
    r"|!\[[^\]\n]{0,200}\]\(data:[^)\s]*\)?"
)


def run(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> Reply | None:
    if agent.transport == Agent.Transport.RUNS:
        return runs.run(agent, briefing, runtime)
    webhook.dispatch(agent, briefing, runtime)
    return None


def check(agent: Agent) -> list[Check]:
    return runs.check(agent) if agent.transport == Agent.Transport.RUNS else webhook.check(agent)


def read_reply(reply: Reply) -> Reply:
    """Removes references to files, and turns a failure that Hermes reports as an answer into an error."""
    text = _FILE.sub("", reply.text).strip()
    if reply.type != ReplyType.REPLY:
        return replace(reply, text=text)
    if not text or _NOTHING.fullmatch(text) or text.startswith(_FAILURE_OPENINGS):
        cause = gettext("Hermes finished without an answer.")
        return Reply(ReplyType.ERROR, f"{cause} {text[:300]}".strip())
    if len(text) > settings.MAX_MESSAGE_CHARACTERS:
        return Reply(ReplyType.ERROR, gettext("The model's answer is too long to send."))
    return replace(reply, text=text)


KIND = AgentKind(
    title=_("Hermes Agent"),
    run=run,
    required_fields=("transport", "url", "secret", "mcp_key"),
    optional_fields=(*CHECK_FIELDS, *MEMORY_FIELDS),
    help_texts={
        "transport": _("Use the plugin if you can. Without it, the model must copy a token into each tool call."),
        "url": _(
            "Where Hermes listens: usually http://127.0.0.1:8642 for the runs API, and port 8644 for the webhook."
        ),
        "secret": _("In Hermes, this is API_SERVER_KEY for the runs API, or WEBHOOK_SECRET for the webhook."),
        "mcp_key": _("In Hermes, this is ROTEIRO_MCP_KEY."),
    },
    validate_secret=validate_key,
    new_secret=new_key,
    calls_back=True,
    answers_once=True,
    read_reply=read_reply,
    check=check,
)
