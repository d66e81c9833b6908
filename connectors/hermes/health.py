"""Asks /health which of Hermes's two servers is at an address, for the connection test of either transport."""

from typing import Any

from django.utils.translation import gettext as _

from plumbing.diagnostics.advice import advise, not_json
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, request
from plumbing.json_input import read_json_object

CHECK_SECONDS = 10
API_SERVER, WEBHOOK_SERVER = "hermes-agent", "webhook"  # As each names itself at /health.


def fetch_health(base_url: str, wanted: str) -> dict[str, Any] | Check:
    """What the server says of itself, or why it is not the one that is wanted."""
    try:
        answer = request("GET", f"{base_url}/health", timeout=CHECK_SECONDS)
    except OutboundError as error:
        return advise(error, url=base_url, if_missing=_("Give only Hermes's host and port."))
    health = read_json_object(answer.body)
    if health.get("platform") == wanted:
        return health
    if health.get("platform") == API_SERVER:
        return Check(Level.FAILED, _("That is Hermes's runs API. Choose that connection, or use the webhook's port."))
    if health.get("platform") == WEBHOOK_SERVER:
        return Check(Level.FAILED, _("That is Hermes's webhook. Choose that connection, or use the runs API's port."))
    return not_json(answer.body)
