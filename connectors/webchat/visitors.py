"""A visitor is whoever holds a signed random token. The server stores neither the token nor a way back to it."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from django.core.signing import BadSignature, Signer

from conversations.api.key_auth import BearerAuthentication
from plumbing.key_rotation import lasting_key


@dataclass(frozen=True)
class Visitor:
    conversation_id: str
    sender_id: str


def issue_token(inbox_slug: str) -> str:
    return _signer(inbox_slug).sign(secrets.token_urlsafe(32))


def find_visitor(inbox_slug: str, token: str) -> Visitor | None:
    try:
        secret = _signer(inbox_slug).unsign(token)
    except BadSignature:
        return None
    return Visitor(conversation_id=_derived_id("chat", secret), sender_id=_derived_id("visitor", secret))


class VisitorAuthentication(BearerAuthentication):
    scheme_name = "VisitorToken"
    description = "A token from `POST /chat/{inbox}/visitors`."
    refusal = "This token does not belong to this chat."

    def identify(self, token: str, route: dict[str, Any]) -> object | None:
        return find_visitor(route["inbox"], token)


def _signer(inbox_slug: str) -> Signer:
    """A token's random part is what guards a conversation: anyone may have a new one signed."""
    return Signer(key=lasting_key(), fallback_keys=[], salt=f"roteiro.webchat.{inbox_slug}", sep=".")


def _derived_id(purpose: str, secret: str) -> str:
    """One-way, because staff, agents and API clients all see these ids."""
    digest = hashlib.sha256(f"{purpose}:{secret}".encode()).hexdigest()
    return f"{purpose}-{digest[:32]}"
