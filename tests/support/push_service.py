"""A push service on loopback, and the browsers behind it. It uses neither of the sender's libraries."""

import hmac
import json
import re
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from benchmarks.stage.stand_in import Answer

ORIGIN = "https://push.example"


class Subscription:
    """What a browser holds, and the messages that it has decrypted."""

    def __init__(self, server_key):
        self.server_key, self.path = server_key, f"/send/{secrets.token_urlsafe(24)}"
        self.key, self.secret = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)
        self.point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.fields = {"endpoint": ORIGIN + self.path, "p256dh": _encode(self.point), "auth": _encode(self.secret)}
        self.messages = []

    def take(self):
        taken, self.messages = self.messages, []
        return taken

    def titles(self):
        return [message["title"] for message in self.take()]

    def decrypt(self, body):
        """RFC 8291, section 3.4, over the one record of RFC 8188 that it allows."""
        salt, record_size, sender, record = body[:16], int.from_bytes(body[16:20]), body[21:86], body[86:]
        assert body[20] == 65
        assert len(record) <= record_size
        shared = self.key.exchange(ec.ECDH(), _public_key(sender))
        material = _hkdf(self.secret, shared, b"WebPush: info\0" + self.point + sender)
        key = _hkdf(salt, material, b"Content-Encoding: aes128gcm\0")[:16]
        nonce = _hkdf(salt, material, b"Content-Encoding: nonce\0")[:12]
        padded = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
        assert padded[-1] == 2
        return json.loads(padded[:-1])


class PushService:
    """It is as strict as the strictest of Apple, Google and Mozilla on each point."""

    def __init__(self):
        self.subscriptions = {}

    def subscribe(self, server_key):
        subscription = Subscription(server_key)
        self.subscriptions[subscription.path] = subscription
        return subscription

    def __call__(self, request):
        headers, subscription = request.headers, self.subscriptions.get(request.path)
        if subscription is None:
            return Answer(410, {"reason": f"Unregistered: {request.path}"})
        if not _is_authorised(headers.get("authorization", ""), subscription.server_key):
            return Answer(403, {"reason": "BadJwtToken"})
        if len(request.raw) > 4096:
            return Answer(413, {"reason": "PayloadTooLarge"})
        topic = headers.get("topic", "none")
        is_well_formed = (
            headers.get("ttl", "").isdigit()
            and headers.get("content-encoding") == "aes128gcm"
            and headers.get("urgency", "normal") in ("very-low", "low", "normal", "high")
            and re.fullmatch(r"[\w-]{1,32}", topic, re.ASCII)
            and len(topic) % 4 != 1
        )
        if not is_well_formed:
            return Answer(400, {"reason": "BadWebPushRequest"})
        subscription.messages.append(subscription.decrypt(request.raw))
        return Answer(201)


def _is_authorised(header, server_key):
    found = re.fullmatch(r"vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), ?k=([\w-]+)", header)
    if not found or found[4] != server_key:
        return False
    head, claims, raw = json.loads(_decode(found[1])), json.loads(_decode(found[2])), _decode(found[3])
    signature = encode_dss_signature(int.from_bytes(raw[:32]), int.from_bytes(raw[32:]))
    try:
        _public_key(_decode(server_key)).verify(signature, f"{found[1]}.{found[2]}".encode(), ec.ECDSA(SHA256()))
    except InvalidSignature:
        return False
    return (
        head["alg"] == "ES256"
        and claims["aud"] == ORIGIN
        and 0 < claims["exp"] - time.time() <= 24 * 3600
        and re.fullmatch(r"(https://|mailto:[^@\s]+@)[\w-]+(\.[\w-]+)+", claims["sub"])
    )


def _hkdf(salt, material, info):
    return hmac.digest(hmac.digest(salt, material, "sha256"), info + b"\1", "sha256")


def _public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def _encode(raw):
    return urlsafe_b64encode(raw).decode().rstrip("=")


def _decode(text):
    return urlsafe_b64decode(text + "==")
