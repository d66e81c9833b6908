"""An attempt's token is its signed id. It is never stored, and a resumed attempt gets the same one."""

from django.core.signing import BadSignature, Signer

from conversations.models import Attempt


def issue_token(attempt: Attempt) -> str:
    return _signer().sign(attempt.uid.hex)


def find_attempt(token: str) -> Attempt | None:
    try:
        uid = _signer().unsign(token)
    except BadSignature:
        return None
    return Attempt.objects.select_related("turn").defer("prompt").filter(uid=uid).first()


def _signer() -> Signer:
    return Signer(salt="roteiro.attempt", sep=".")
