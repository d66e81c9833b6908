"""The connection test of a Captain agent, which does not run its model. Only a turn tries the secrets."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from connectors.captain.protocol import THREAD_LINE
from conversations.models import Agent, Alarm, Inbox
from plumbing.diagnostics.advice import advise, not_json
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, request
from plumbing.json_input import read_json_object

_TIMEOUT_SECONDS = 10


def check_agent(agent: Agent) -> list[Check]:
    checks = [_check_gateway(agent), *(check for inbox in agent.inboxes.all() for check in _check_route(agent, inbox))]
    if not agent.mcp_key:
        text = _("This agent has no MCP key, so Hermes cannot look anything up in Roteiro. Make one on its page.")
        checks.append(Check(Level.WARNING, text))
    return checks


def _check_gateway(agent: Agent) -> Check:
    parts = urlsplit(agent.url)
    root = parts.path.partition("/webhooks/")[0].partition("/p/")[0].rstrip("/")  # "/p/" picks a profile.
    wrong_server = _("Use the address of Hermes's webhooks, usually on port 8644.")
    try:
        answer = request("GET", parts._replace(path=f"{root}/health").geturl(), timeout=_TIMEOUT_SECONDS)
    except OutboundError as error:
        return advise(error, url=agent.url, if_missing=wrong_server)
    if not (health := read_json_object(answer.body)):
        return not_json(answer.body)
    if health.get("platform") == "webhook":
        return Check(Level.OK, _("Hermes is running and takes webhooks."))
    return Check(Level.FAILED, wrong_server)


def _check_route(agent: Agent, inbox: Inbox) -> Iterator[Check]:
    has_number = inbox.captain_inbox_id is not None
    query = f"inbox_id={inbox.captain_inbox_id}" if has_number else f"slug={inbox.slug}"
    values = {"inbox": inbox.name, "url": f"{settings.PUBLIC_URL}{reverse('captain-callback')}?{query}"}
    if not has_number and not urlsplit(agent.url).path.strip("/"):
        text = _("Give “%(inbox)s” its inbox number in Captain, or end the agent's URL in /webhooks/ and the route.")
        yield Check(Level.FAILED, text % values)
    if Alarm.objects.filter(kind=Alarm.Kind.UNNAMED_TURN, subject=inbox.slug, cleared_at=None).exists():
        text = _("Replies for “%(inbox)s” have been refused. Add this line under its route's deliver_extra: %(line)s")
        yield Check(Level.WARNING, text % {**values, "line": THREAD_LINE})
    yield Check(Level.OK, _("Roteiro takes the replies for “%(inbox)s” at %(url)s") % values)
