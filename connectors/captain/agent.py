"""The `captain` agent kind, which sends each turn as Captain's dispatch. The answer comes to `views`."""

from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from connectors.captain import dispatches
from connectors.captain.checks import check_agent
from connectors.captain.protocol import sign_body
from conversations.agents.base import CHECK_FIELDS, MEMORY_FIELDS, AgentKind, AgentRuntime, Briefing
from conversations.agents.keys import new_key, validate_key
from conversations.agents.text_prompt import build_text_prompt, neutralise
from conversations.models import Agent, Inbox
from plumbing.http import OutboundError, json_body, request
from plumbing.json_input import read_json_object

_CORRECTION = "force_factual_tool"


def run(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> None:
    dispatch = dispatches.record_dispatch(briefing.id, now=timezone.now())
    payload = dispatch_payload(briefing, dispatch.inbox)
    rest = {key: value for key, value in payload.items() if key != "message"}
    recorded = {"messages": [{"role": "user", "content": payload["message"]}], **rest}
    runtime.record_prompt(recorded, shared=map(neutralise, briefing.instruction_parts))
    try:
        status = _send(agent, route_url(agent, dispatch.inbox), payload, runtime.seconds_left())
    except OutboundError as error:
        if not error.may_have_arrived:
            dispatches.delete_dispatch(dispatch)
        raise
    if status == "duplicate":  # An earlier try arrived after all. Its run may yet answer, so wait for it.
        dispatches.delete_if_repeated(dispatch)
    elif status == "ignored":
        dispatches.delete_dispatch(dispatch)
        advice = gettext("Hermes ignored the turn. Remove the route's events, filters or script that leave it out.")
        raise OutboundError(advice, is_permanent=True)


def route_url(agent: Agent, inbox: Inbox) -> str:
    """The agent's URL is one route's, or the gateway's, where Captain has a route for each inbox."""
    parts = urlsplit(agent.url)
    if parts.path.strip("/") or inbox.captain_inbox_id is None:
        return agent.url
    return parts._replace(path=f"/webhooks/captain-inbox-{inbox.captain_inbox_id}").geturl()


def dispatch_payload(briefing: Briefing, inbox: Inbox) -> dict[str, Any]:
    """A route's template may put any of these in the prompt, and `message` is the only one that it surely does."""
    customers = [line for line in [*briefing.history, *briefing.messages] if line.role == "customer"]
    name = " ".join(customers[-1].sender_name.split()) if customers else ""
    payload = {
        "message": build_text_prompt(briefing, with_token=True),
        "attempt_id": briefing.id,
        "conversation_id": neutralise(briefing.conversation_id),
        "inbox_id": inbox.slug if inbox.captain_inbox_id is None else inbox.captain_inbox_id,
        "inbox_name": neutralise(inbox.name),
        "message_id": neutralise(briefing.messages[-1].id) if briefing.messages else 0,
        "contact_name": neutralise(name),
        "contact_first_name": neutralise(name.partition(" ")[0]),
        "timestamp": int(timezone.now().timestamp()),
    }
    if briefing.correction:
        message = f"[SISTEMA: {_CORRECTION}] {payload['message']}"
        payload |= {"message": message, "message_id": 0, "is_system_event": True, "event_type": _CORRECTION}
    return payload


def _send(agent: Agent, url: str, payload: dict[str, Any], timeout: float) -> Any:
    """The `status` of Hermes's answer, if it has one."""
    body = json_body(payload)
    headers = {"X-Hub-Signature-256": sign_body(body, agent.secret), "X-Request-ID": payload["attempt_id"]}
    answer = request("POST", url, body=body, headers=headers, timeout=timeout, secret=agent.secret)
    return read_json_object(answer.body).get("status")


KIND = AgentKind(
    title=_("Hermes Agent with Captain's plugin"),
    run=run,
    required_fields=("url", "secret", "callback_secret"),
    optional_fields=("mcp_key", *CHECK_FIELDS, *MEMORY_FIELDS),
    help_texts={
        "url": _("The Hermes route that Captain used, such as http://127.0.0.1:8644/webhooks/captain-inbox-7."),
        "secret": _("The secret of that route in Hermes."),
        "callback_secret": _("The value of CAPTAIN_HTTP_CALLBACK_SECRET in Hermes."),
        "mcp_key": _("Hermes needs it to use Roteiro's tools. Once the agent is saved, its page can make one."),
    },
    validate_secret=validate_key,
    new_secret=new_key,
    calls_back=True,
    check=check_agent,
)
