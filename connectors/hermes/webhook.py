"""Hermes with our plugin (`integrations/hermes`), which answers at the ordinary `reply_url`."""

import base64
import hmac
import re
import uuid
from contextlib import suppress
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from connectors.hermes.health import CHECK_SECONDS, WEBHOOK_SERVER, fetch_health
from conversations.agents.base import AgentRuntime, Briefing
from conversations.agents.text_prompt import build_text_prompt, neutralise
from conversations.models import Agent
from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, json_body, request
from plumbing.json_input import read_json_object

_ROUTE = re.compile(r"(?:/p/[^/]+)?/webhooks/[^/]+\Z")
_USUAL_ROUTE = "/webhooks/roteiro"


def dispatch(agent: Agent, briefing: Briefing, runtime: AgentRuntime) -> None:
    prompt = build_text_prompt(briefing, with_token=False)
    runtime.record_prompt({"instructions": prompt}, shared=map(neutralise, briefing.instruction_parts))
    turn = {"id": briefing.id, "token": briefing.token, "reply_url": briefing.reply_url, "prompt": prompt}
    status = post(agent, {"type": "roteiro.turn", **turn}, runtime.seconds_left()).get("status")
    if status == "ignored":
        raise OutboundError(_("Hermes ignored the turn. Its route's events must be [roteiro.turn]."), is_permanent=True)
    if status not in ("accepted", "duplicate"):
        raise OutboundError(_("The answer is not one that Hermes gives. Check the address."), is_permanent=True)


def check(agent: Agent) -> list[Check]:
    health = fetch_health(_ROUTE.sub("", _route_url(agent)), WEBHOOK_SERVER)
    if isinstance(health, Check):
        return [health]
    if "roteiro_plugin" not in health:
        advice = _(
            "Hermes answers, but without Roteiro's plugin. Copy it to plugins/roteiro in Hermes's folder, "
            "list it under plugins.enabled in config.yaml, and restart Hermes."
        )
        return [Check(Level.FAILED, advice)]
    answers = Check(Level.OK, _("Hermes answers, with Roteiro's plugin."))
    try:
        post(agent, {"type": "roteiro.ping"}, CHECK_SECONDS)
    except OutboundError as error:
        if_refused = _(
            "The signing secret here must be the same as WEBHOOK_SECRET in Hermes, and the clocks must agree."
        )
        if_missing = _("Add the route from the example config.yaml, and restart Hermes.")
        return [answers, advise(error, url=agent.url, if_refused=if_refused, if_missing=if_missing)]
    return [answers, Check(Level.OK, _("Hermes accepts the secret."))]


def post(agent: Agent, payload: dict[str, str], seconds: float) -> dict[str, Any]:
    """Of the schemes that Hermes takes, only Svix's signs the delivery id as well as the time.

    The id is new each time. Hermes drops one that it has seen, which would leave a resumed attempt unanswered; the
    plugin, which knows whether the attempt is still in hand, drops the repeats instead.
    """
    body, delivery_id, timestamp = json_body(payload), uuid.uuid4().hex, str(int(timezone.now().timestamp()))
    digest = hmac.digest(_key(agent.secret), f"{delivery_id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "svix-id": delivery_id,
        "svix-timestamp": timestamp,
        "svix-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
    return read_json_object(request("POST", _route_url(agent), body=body, headers=headers, timeout=seconds).body)


def _key(secret: str) -> bytes:
    if secret.startswith("whsec_"):
        with suppress(ValueError):
            return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    return secret.encode()


def _route_url(agent: Agent) -> str:
    url = agent.url.rstrip("/")
    return url if _ROUTE.search(url) else url + _USUAL_ROUTE
