"""Calls Evolution API for an inbox's instance. Every function raises `OutboundError`."""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from django.utils.translation import gettext as _

from connectors.evolution import payloads
from connectors.evolution.settings import API_KEY, INSTANCE, URL
from conversations.models import Inbox
from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, json_body, request
from plumbing.json_input import read_json_or_raw

_Answer = TypeVar("_Answer", bound=payloads.Payload)

_TIMEOUT_SECONDS = 10
_GROUPS_TIMEOUT_SECONDS = 45  # Evolution fetches each group's picture, one after another.
_GROUPS_MAX_BYTES = 8 * 1024 * 1024
_EVENTS = (
    "MESSAGES_UPSERT",
    "MESSAGES_UPDATE",
    "MESSAGES_EDITED",
    "MESSAGES_DELETE",
    "SEND_MESSAGE",
    "CONNECTION_UPDATE",
)


class NotEvolution(OutboundError):
    def __init__(self) -> None:
        message = _("Something other than Evolution API 2 answered. Check Evolution's address.")
        super().__init__(message, is_permanent=True, may_have_arrived=True)


def call_api(
    inbox: Inbox,
    method: str,
    action: str,
    body: Any = None,
    *,
    query: Mapping[str, str] | None = None,
    timeout: float = _TIMEOUT_SECONDS,
    max_bytes: int | None = None,
) -> Any:
    """`action` is such as "message/sendText". Gives the answer's JSON, or its bytes if it is not JSON."""
    instance = "" if action == "instance/create" else f"/{quote(INSTANCE.read(inbox), safe='')}"
    url = f"{URL.read(inbox).rstrip('/')}/{action}{instance}{f'?{urlencode(query)}' if query else ''}"
    key = API_KEY.read(inbox)
    answer = request(
        method,
        url,
        body=None if body is None else json_body(body),
        headers={"apikey": key},
        timeout=timeout,
        secret=partial(_hide, secrets=[key, inbox.secret]),
        max_bytes=max_bytes,
    )
    return read_json_or_raw(answer.body or b"null")


def read_answer(model: type[_Answer], answer: Any) -> _Answer:
    try:
        return model.read(answer)
    except payloads.BadPayload:
        raise NotEvolution from None


def is_unknown_instance(error: OutboundError) -> bool:
    return error.status == 404 and "instance does not exist" in str(error)


def explain_error(inbox: Inbox, error: OutboundError) -> Check:
    if is_unknown_instance(error):
        text = _("Evolution has no instance called “%(name)s”. Correct the name, or make it on the inbox's page.")
        return Check(Level.FAILED, text % {"name": INSTANCE.read(inbox)})
    if "LICENSE_REQUIRED" in str(error):
        return Check(Level.FAILED, _("Evolution has not been activated. Open its Manager, and activate its licence."))
    refused = _("Paste Evolution's API key again: the instance's token, or the global key.")
    return advise(error, url=URL.read(inbox), if_refused=refused, if_missing=_("Check Evolution's address."))


def fetch_state(inbox: Inbox) -> str:
    """One of "open", "connecting" and "close"."""
    return read_answer(payloads.InstanceState, call_api(inbox, "GET", "instance/connectionState")).instance.state


def create_instance(inbox: Inbox) -> None:
    call_api(
        inbox, "POST", "instance/create", {"instanceName": INSTANCE.read(inbox), "integration": "WHATSAPP-BAILEYS"}
    )


def connect(inbox: Inbox, number: str = "") -> payloads.Pairing:
    """Starts a pairing, or gives the codes of the one under way. Only the call that starts it reads `number`."""
    answer = call_api(inbox, "GET", "instance/connect", query={"number": number} if number else None)
    if (pairing := read_answer(payloads.Pairing, answer)).error:
        raise OutboundError(
            _("Evolution could not start the pairing. Look at its log, or try later."), is_permanent=False
        )
    return pairing


def log_out(inbox: Inbox) -> None:
    call_api(inbox, "DELETE", "instance/logout")


def fetch_webhook(inbox: Inbox) -> payloads.Webhook:
    return read_answer(payloads.Webhook, call_api(inbox, "GET", "webhook/find") or {})


def set_webhook(inbox: Inbox, url: str) -> None:
    """It replaces the instance's only one. With `base64`, a large file would make its message too large to accept."""
    options = {"enabled": True, "byEvents": False, "base64": False, "events": _EVENTS}
    call_api(inbox, "POST", "webhook/set", {"webhook": {"url": url, "headers": _webhook_headers(inbox), **options}})


def has_our_secret(inbox: Inbox, webhook: payloads.Webhook) -> bool:
    return any(value in webhook.headers.values() for value in _webhook_headers(inbox).values())


def has_our_options(inbox: Inbox, webhook: payloads.Webhook) -> bool:
    """Whether all but its address is as `set_webhook` would make it."""
    has_secret, has_events = has_our_secret(inbox, webhook), set(_EVENTS) <= set(webhook.events)
    return webhook.enabled and has_secret and has_events and not (webhook.webhook_by_events or webhook.webhook_base64)


def fetch_message(inbox: Inbox, message_id: str, *, timeout: float) -> payloads.MessageData | None:
    answer = call_api(inbox, "POST", "chat/findMessages", {"where": {"key": {"id": message_id}}}, timeout=timeout)
    records = read_answer(payloads.FoundMessages, answer).messages.records
    return next((record for record in records if record.key.id == message_id), None)


def fetch_members(inbox: Inbox, group_jid: str, *, timeout: float) -> list[payloads.Member]:
    answer = call_api(inbox, "GET", "group/participants", query={"groupJid": group_jid}, timeout=timeout)
    return read_answer(payloads.Members, answer).participants


def fetch_groups(inbox: Inbox) -> list[payloads.Group]:
    answer = call_api(
        inbox,
        "GET",
        "group/fetchAllGroups",
        query={"getParticipants": "false"},
        timeout=_GROUPS_TIMEOUT_SECONDS,
        max_bytes=_GROUPS_MAX_BYTES,
    )
    return read_answer(payloads.Groups, {"groups": answer}).groups


def _webhook_headers(inbox: Inbox) -> dict[str, str]:
    return {"Authorization": f"Bearer {inbox.secret}"}


def _hide(text: str, secrets: list[str]) -> str:
    for secret in filter(None, secrets):
        text = text.replace(secret, "…")
    return text
