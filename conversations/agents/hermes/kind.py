from typing import TYPE_CHECKING

from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.agents.base import CHECK_FIELDS, MEMORY_FIELDS, AgentKind, AgentRuntime, Briefing, Reply
from conversations.agents.hermes import runs, webhook
from conversations.agents.hermes.output import read_reply
from conversations.agents.keys import new_key, validate_key
from plumbing.checks import Check

if TYPE_CHECKING:
    from conversations.models import Agent


class Transport(models.TextChoices):
    RUNS = "runs", _("Runs API, with no plugin")
    WEBHOOK = "webhook", _("Webhook, with Roteiro's plugin")


def run(agent: "Agent", briefing: Briefing, runtime: AgentRuntime) -> Reply | None:
    if agent.transport == Transport.RUNS:
        return runs.run(agent, briefing, runtime)
    webhook.dispatch(agent, briefing, runtime)
    return None


def check(agent: "Agent") -> list[Check]:
    return runs.check(agent) if agent.transport == Transport.RUNS else webhook.check(agent)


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
