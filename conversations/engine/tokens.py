"""An attempt's token is its signed id. It is never stored, and a resumed attempt gets the same one."""

import re

from django.core.signing import BadSignature, Signer

from conversations.models import Attempt

# Also with the argument's name before it, as a model may copy it.
_TOKEN = re.compile(r"""(?:turn_token[ =:`'*]{1,6})?[0-9a-f]{32}\.[A-Za-z0-9_-]{43}""")
_SIGNATURE = re.compile(r"\.[A-Za-z0-9_-]{43}")  # Far quicker to look for in a long prompt.


def issue_token(attempt: Attempt) -> str:
    return _signer().sign(attempt.uid.hex)


def find_attempt(token: str) -> Attempt | None:
    try:
        uid = _signer().unsign(token)
    except BadSignature:
        return None
    return Attempt.objects.select_related("turn").defer("prompt").filter(uid=uid).first()


def without_tokens(text: str) -> str:
    """A model that is told a token may copy it anywhere, and whoever holds one can answer for the business."""
    return _TOKEN.sub("", text) if _SIGNATURE.search(text) else text


def _signer() -> Signer:
    return Signer(salt="roteiro.attempt", sep=".")
