"""Whether a webhook comes from the inbox's Chatwoot."""

import hmac
import re
from datetime import datetime

from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from conversations.models import Inbox
from conversations.models.chatwoot import ChatwootWebhooks

Refusal = ChatwootWebhooks.Refusal

_TOLERANCE_SECONDS = 300


def fault_in_proof(inbox: Inbox, request: HttpRequest, *, now: datetime) -> Refusal | None:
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
