"""Tests an inbox's connection in both directions. It asks about conversation 0, which no account has."""

from typing import Any

from django.utils.translation import gettext as _

from connectors.chatwoot.client import NotChatwoot, call_api, explain_refusal, is_closed_to_bots
from connectors.chatwoot.signatures import Refusal
from conversations.models import Inbox
from conversations.webhook_status import check_last_webhook, format_time, read_webhook_status
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError

_TIMEOUT_SECONDS = 8


def check_connection(inbox: Inbox) -> list[Check]:
    token = _check_token(inbox)
    labels = _check_labels(inbox) if token.level == Level.OK else []
    return [token, *labels, *check_webhooks(inbox)]


def check_webhooks(inbox: Inbox) -> list[Check]:
    """From what is stored, with no call."""
    if not inbox.secret:
        return [Check(Level.FAILED, str(Refusal.NO_SECRET.label))]
    found = []
    if accepted_at := read_webhook_status(inbox).accepted_at:
        text = _("Chatwoot last reached this inbox on %(time)s.") % {"time": format_time(accepted_at, inbox)}
        found.append(Check(Level.OK, text))
    advice = _(
        "Chatwoot opens each conversation whose webhook is refused, so mark those as pending to give them back to "
        "the bot."
    )
    found += check_last_webhook(inbox, Refusal, advice=advice)
    silence = _(
        "Nothing has come from Chatwoot yet. Choose the bot in the settings of Chatwoot's inbox, and send that inbox "
        "a message. For a private address, Chatwoot needs SAFE_FETCH_ALLOW_PRIVATE_NETWORK=true."
    )
    return found or [Check(Level.WARNING, silence)]


def check_readiness(inbox: Inbox) -> list[Check]:
    """In English, since only the doctor gets this far: "Test connection" has failed at `check_webhooks`."""
    text = "It has no secret, so Chatwoot's webhooks are refused. Enter it on the inbox's page."
    return [] if inbox.secret else [Check(Level.FAILED, text)]


def _check_token(inbox: Inbox) -> Check:
    error = _probe(inbox, "POST", "0/toggle_status", {"status": "pending"})
    if error and error.status == 404 and '{"error"' in str(error).replace(" ", ""):
        return Check(Level.OK, _("Chatwoot accepts the access token."))
    if error and error.status is None and error.is_permanent:
        return Check(Level.FAILED, str(error))
    if error and error.status is None:
        return Check(
            Level.FAILED, _("Chatwoot could not be reached. Check its address, and that it is running."), str(error)
        )
    return Check(Level.FAILED, (error and explain_refusal(error)) or str(NotChatwoot()), str(error or ""))


def _check_labels(inbox: Inbox) -> list[Check]:
    error = _probe(inbox, "GET", "0/labels")
    if error and is_closed_to_bots(error):
        return [Check(Level.WARNING, _("This version of Chatwoot lets no bot set labels, so they stay in Roteiro."))]
    return []


def _probe(inbox: Inbox, method: str, path: str, body: Any = None) -> OutboundError | None:
    try:
        call_api(inbox, method, path, body, timeout=_TIMEOUT_SECONDS)
    except OutboundError as error:
        return error
    return None
