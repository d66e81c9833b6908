"""Requests as a channel or an agent makes them, at little cost to the cores that they share with Roteiro."""

import json
import uuid
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlsplit

from plumbing.signatures import sign


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def request(
    method: str, url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None, *, timeout: float = 30
) -> Response | None:
    """On a connection of its own. None if no whole answer came."""
    address = urlsplit(url)
    target = address._replace(scheme="", netloc="").geturl()
    try:
        with closing(HTTPConnection(address.netloc, timeout=timeout)) as connection:
            connection.request(method, target, body, {"Content-Type": "application/json", **(headers or {})})
            answer = connection.getresponse()
            return Response(answer.status, answer.read())
    except (OSError, HTTPException):
        return None


def post_signed(url: str, payload: Any, *, secret: str, timeout: float = 30) -> Response | None:
    body = json.dumps(payload).encode()
    signature = sign(secret=secret, webhook_id=uuid.uuid4().hex, body=body, now=datetime.now(UTC))
    return request("POST", url, body, signature, timeout=timeout)


def post_with_token(url: str, payload: Any, *, token: str, timeout: float = 30) -> Response | None:
    """`token` is an attempt's, or an API key."""
    return request("POST", url, json.dumps(payload).encode(), {"Authorization": f"Bearer {token}"}, timeout=timeout)


def messages_path(inbox: str) -> str:
    return f"/api/v1/inboxes/{inbox}/messages"


def message(message_id: str, conversation: str, text: str, *, sender: str = "", **more: Any) -> dict[str, Any]:
    """What a channel posts to `messages_path`."""
    sender_id = sender or f"customer-of-{conversation}"
    return {"id": message_id, "conversation": {"id": conversation}, "sender": {"id": sender_id}, "text": text, **more}
