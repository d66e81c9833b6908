"""Calls Chatwoot with a bot's token, and turns its refusals into what to change."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from conversations.models import Inbox
from plumbing.http import OutboundError, json_body, request
from plumbing.json_input import BadJSON, read_json


class NotChatwoot(OutboundError):
    def __init__(self) -> None:
        super().__init__(_("Something other than Chatwoot answered. Check Chatwoot's address."), is_permanent=True)


def call_api(inbox: Inbox, method: str, path: str, body: Any = None, *, timeout: float) -> dict[str, Any]:
    """`path` is under the account's conversations. Raises `OutboundError`."""
    return _call(inbox, method, path, None if body is None else json_body(body), {}, timeout)


def post_form(inbox: Inbox, path: str, form: bytes, headers: Mapping[str, str], *, timeout: float) -> dict[str, Any]:
    """As `call_api`, with what `multipart_body` gives."""
    return _call(inbox, "POST", path, form, headers, timeout)


def _call(
    inbox: Inbox, method: str, path: str, raw: bytes | None, headers: Mapping[str, str], timeout: float
) -> dict[str, Any]:
    if not (token := inbox.chatwoot_access_token):
        raise OutboundError(_("This inbox has no access token yet. Paste the bot's from Chatwoot."), is_permanent=True)
    url = f"{inbox.chatwoot_url.rstrip('/')}/api/v1/accounts/{inbox.chatwoot_account_id}/conversations/{path}"
    # nginx drops a header with underscores.
    headers = {**headers, "Api-Access-Token": token, "Accept": "application/json"}
    try:
        answer = read_json(request(method, url, body=raw, headers=headers, timeout=timeout, secret=token).body)
    except BadJSON:
        answer = {} if path.endswith("toggle_typing_status") else None  # The one call with an empty answer.
    if not isinstance(answer, dict):
        raise NotChatwoot
    return answer


def is_closed_to_bots(error: OutboundError) -> bool:
    return error.status == 401 and "authorized for bots" in str(error)


def explain_refusal(error: OutboundError) -> str:
    """Chatwoot answers 401 to four different mistakes, and only its words tell them apart."""
    if error.status != 401:
        return ""
    if is_closed_to_bots(error):
        return _("This version of Chatwoot does not let a bot do that.")
    if '"errors"' in str(error):
        return _("The access token did not reach Chatwoot. Have its proxy pass the Api-Access-Token header on.")
    if "account" in str(error).lower():
        return _("Chatwoot does not let this bot into that account. Check the account number.")
    return _("Chatwoot refused the access token. Paste the bot's access token again: it is not the webhook secret.")
