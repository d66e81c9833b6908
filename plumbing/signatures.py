"""Standard Webhooks signatures, in both directions."""

import base64
import re
import secrets
from collections.abc import Mapping
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

# Libraries decode the secret as base64 and disagree about anything else, so nothing else is stored.
_SECRET = re.compile(r"(?:whsec_)?([A-Za-z0-9+/]{22,})={0,2}")


class BadSignature(Exception):
    pass


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def validate_secret(secret: str) -> None:
    match = _SECRET.fullmatch(secret)
    if not match or len(match[1]) % 4 == 1:
        raise ValidationError(
            _("A secret is “whsec_” followed by 16 or more random bytes in base64. Make one with: %(command)s"),
            code="invalid",
            params={"command": 'echo "whsec_$(openssl rand -base64 32)"'},
        )


def sign(*, secret: str, webhook_id: str, body: bytes, now: datetime) -> dict[str, str]:
    return {
        "webhook-id": webhook_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(webhook_id, now, body),
    }


def verify(*, secret: str, body: bytes, headers: Mapping[str, str]) -> None:
    if not secret:
        raise BadSignature("No secret is set")
    try:
        Webhook(secret).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError as error:
        raise BadSignature(str(error)) from None
