"""Sends one Web Push message (RFC 8030), encrypted for its browser (RFC 8291) and signed (RFC 8292)."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.core.exceptions import ValidationError

from plumbing.database import write_transaction
from plumbing.fields import validate_http_url
from plumbing.http import json_body, request
from plumbing.ip_addresses import is_public, parse_address
from plumbing.key_rotation import lasting_digest
from workbench.models.push import PushDevice, VapidKey

TIMEOUT_SECONDS = 5
_LONGEST_ENDPOINT = 2000
_LONGEST_ANSWER_BYTES = 64 * 1024
_AUTH_SECRET_BYTES = 16
_TOKEN_LIFE = timedelta(hours=12)  # Push services refuse more than 24.


def send_push(device: PushDevice, message: Mapping[str, Any], *, life: timedelta, now: datetime) -> None:
    """Raises `OutboundError`. While the device is offline, a message replaces any earlier one with its `tag`."""
    import http_ece

    body = http_ece.encrypt(
        json_body(message),
        private_key=ec.generate_private_key(ec.SECP256R1()),
        dh=_decode(device.public_key),
        auth_secret=_decode(device.auth_secret),
    )
    hour = now.replace(minute=0, second=0, microsecond=0)  # Apple asks for a new token no more than once an hour.
    headers = {
        "Authorization": _authorization(_private_key(), _origin(device.endpoint), _contact(), hour + _TOKEN_LIFE),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(max(int(life.total_seconds()), 1)),
        "Urgency": "high",  # Or a dozing Android phone waits for its next maintenance window.
        # The push service reads this. Apple decodes it as base64, so not every length will do.
        "Topic": lasting_digest("roteiro.push", f"{device.pk}:{message['tag']}")[:32],
    }
    request(
        "POST",
        device.endpoint,
        body=body,
        headers=headers,
        timeout=TIMEOUT_SECONDS,
        max_bytes=_LONGEST_ANSWER_BYTES,
        only_public=True,
    )


def is_valid_subscription(endpoint: str, public_key: str, auth_secret: str) -> bool:
    """A host's name is checked only when it is called, since what it resolves to may change."""
    try:
        validate_http_url(endpoint)
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decode(public_key))
        has_secret = len(_decode(auth_secret)) == _AUTH_SECRET_BYTES
    except (ValidationError, ValueError):
        return False
    host = urlsplit(endpoint).hostname or ""
    is_private = parse_address(host) is not None and not is_public(host)
    return has_secret and endpoint.startswith("https://") and len(endpoint) <= _LONGEST_ENDPOINT and not is_private


def vapid_public_key() -> str:
    """What a browser subscribes with. The key is made on the first call."""
    return _public_key(_load(_private_key()))


def _private_key() -> str:
    if stored := VapidKey.objects.values_list("private_key", flat=True).first():
        return stored
    with write_transaction():
        row, _is_new = VapidKey.objects.select_for_update().get_or_create(pk=1)
        if not row.private_key:  # Also after a restore that forgot secrets.
            row.private_key = f"{ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value:x}"
            row.save()
        return row.private_key


@lru_cache(maxsize=32)
def _authorization(private_key: str, audience: str, contact: str, expires_at: datetime) -> str:
    import jwt

    key = _load(private_key)
    token = jwt.encode({"aud": audience, "sub": contact, "exp": expires_at}, key, algorithm="ES256")
    return f"vapid t={token}, k={_public_key(key)}"


def _contact() -> str:
    """Apple refuses a token whose contact is at localhost, so the public address comes first."""
    if settings.PUBLIC_URL.startswith("https://"):
        return f"https://{urlsplit(settings.PUBLIC_URL).hostname}"
    return "mailto:" + settings.DEFAULT_FROM_EMAIL.rpartition("<")[2].strip("> ")


def _origin(endpoint: str) -> str:
    return "https://" + urlsplit(endpoint).netloc.lower().removesuffix(":443")


def _load(private_key: str) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int(private_key, 16), ec.SECP256R1())


def _public_key(key: ec.EllipticCurvePrivateKey) -> str:
    point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(point).decode().rstrip("=")


def _decode(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")
