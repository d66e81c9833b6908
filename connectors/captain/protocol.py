"""What both directions of Captain's protocol share."""

import hashlib
import hmac

# The line that a Hermes route needs under `deliver_extra`. It is filled in from the dispatch.
THREAD_LINE = 'thread_id: "{attempt_id}"'


def sign_body(body: bytes, secret: str) -> str:
    return "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
