"""Django's e-mail settings, from one URL."""

from email.utils import parseaddr
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

_USUAL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_ADVICE = (
    "EMAIL_URL must look like smtp+tls://user:password@host:587, or start with smtp+ssl:// or smtp://. "
    "In the user and the password, write @ as %40, / as %2F, # as %23 and ? as %3F."
)


def mail_settings(url: str, sender: str) -> dict[str, Any]:
    """With no URL there is no host, where Django would try this machine's port 25."""
    if not url:
        return {"EMAIL_HOST": ""}
    try:
        port = _USUAL_PORTS[urlsplit(url).scheme]
        found = environ.Env.email_url_config(url)
    except (KeyError, ValueError):
        raise ImproperlyConfigured(_ADVICE) from None  # The error itself may quote the password.
    if not found["EMAIL_HOST"] or "@" in "".join(urlsplit(url)[2:]):
        raise ImproperlyConfigured(_ADVICE)
    sender = sender or found["EMAIL_HOST_USER"] or ""
    if "@" not in parseaddr(sender)[1] or not sender.isprintable():
        raise ImproperlyConfigured("Set ROTEIRO_EMAIL_FROM to the address that alerts come from.")
    given = {name: value for name, value in found.items() if name.startswith("EMAIL_") and value}
    return {"EMAIL_PORT": port, **given, "DEFAULT_FROM_EMAIL": sender}
