"""Verifies that a webhook comes from the inbox's Chatwoot, by its signature or by the secret in its URL."""

import hmac
import re
from datetime import datetime

from django.db.models import TextChoices
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _

from conversations.models import Inbox

_TOLERANCE_SECONDS = 300


class Refusal(TextChoices):
    """Why a webhook was refused. The values are stored, and are the error codes in the answer."""

    NO_SECRET = "no_secret", _("This inbox has no secret yet. Paste the bot's webhook secret from Chatwoot.")
    UNSIGNED = (
        "unsigned",
        _("It had no signature. If your Chatwoot is older than 4.13, tick “Chatwoot is older than 4.13”."),
    )
    BAD_SIGNATURE = (
        "bad_signature",
        _("Its signature did not match. Paste the bot's webhook secret again: it is not the access token."),
    )
    BAD_TIME = "bad_time", _("It was signed over five minutes away from our time. Check both servers' clocks.")
    BAD_URL_SECRET = (
        "bad_url_secret",
        _("Its address did not end in this inbox's secret. Correct the bot's webhook URL in Chatwoot."),
    )
    WRONG_ACCOUNT = "wrong_account", _("It came from another Chatwoot account. Check the account number.")
    TOO_LARGE = "too_large", _("It was too large. ROTEIRO_MAX_REQUEST_BYTES sets the limit.")
    UNREADABLE = "bad_payload", _("It was not in the form that a Chatwoot bot's webhooks have.")


def verify_webhook(inbox: Inbox, request: HttpRequest, *, now: datetime) -> Refusal | None:
    if not inbox.secret:
        return Refusal.NO_SECRET
    if inbox.chatwoot_secret_in_url:  # Signatures are not read, so that upgrading Chatwoot breaks nothing.
        return None if constant_time_compare(request.GET.get("secret", ""), inbox.secret) else Refusal.BAD_URL_SECRET
    if not (signature := request.headers.get("X-Chatwoot-Signature")):
        return Refusal.UNSIGNED
    timestamp = request.headers.get("X-Chatwoot-Timestamp", "")
    if not re.fullmatch("[0-9]{1,15}", timestamp):
        return Refusal.BAD_SIGNATURE
    digest = hmac.new(inbox.secret.encode(), f"{timestamp}.".encode() + request.body, "sha256").hexdigest()
    if not constant_time_compare(signature, f"sha256={digest}"):
        return Refusal.BAD_SIGNATURE
    return Refusal.BAD_TIME if abs(now.timestamp() - int(timestamp)) > _TOLERANCE_SECONDS else None
