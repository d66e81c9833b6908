"""Turns a call that failed into what an administrator should change."""

import re
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_STATUS = re.compile(r"HTTP (\d{3})\.")
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_NAME_NOT_FOUND = re.compile(r"service not known|name resolution|nodename nor|No address associated|getaddrinfo")
_NOT_TLS = re.compile(r"WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE|PACKET_LENGTH_TOO_LONG")


def advise(error: OutboundError | str, *, url: str, if_refused: str = "", if_missing: str = "") -> Check:
    """A failed check, from an error or its stored message. Only the host of `url` is shown: the rest may be secret.

    `if_refused` says which field to change after a 401 or 403, and `if_missing` what to look at after a 404 or 405.
    """
    message = str(error)
    if answered := _STATUS.match(message):
        is_html = bool(_WEB_PAGE.search(message))
        text = _about_status(int(answered[1]), is_html, if_refused, if_missing)
        return Check(Level.FAILED, text, answered[0] if is_html else message)
    if text := _about_transport(message, url):
        return Check(Level.FAILED, text, message)
    return Check(Level.FAILED, message)  # Whoever raised it has already put it in plain words.


def is_web_page(body: bytes) -> bool:
    return bool(_WEB_PAGE.search(body[:2000].decode(errors="replace")))


def not_json(body: bytes, *, url: str = "") -> Check:
    """For a 2xx whose body is not what the service sends. Give `url` if such a service's address ends in /v1."""
    if is_web_page(body):
        text = _("That address gave a web page, not data. Use the address of the service's API, not of its site.")
    else:
        text = _("Something answered at that address, but not as this service does. Check the address.")
    return Check(Level.FAILED, f"{text} {base_url_advice(url) if url else ''}".strip())


def base_url_advice(base_url: str) -> str:
    """What is odd about the base URL of an OpenAI-compatible API, if anything."""
    path = urlsplit(base_url).path.rstrip("/")
    if path.endswith("/chat/completions"):
        return _("Remove /chat/completions from the end of the base URL.")
    return "" if re.search(r"/v\d", path) else _("The base URL usually ends in /v1: try adding that.")


def _about_status(status: int, is_html: bool, if_refused: str, if_missing: str) -> str:
    if status < 400:
        return _("The address redirects to another. Use the final address: check https://, www and the last slash.")
    if status in (401, 403) and is_html:
        return _("A login page or a firewall is in the way. Let Roteiro's requests through, or use a direct address.")
    if status in (401, 403):
        return _("Access was refused.") + " " + (if_refused or _("Check the key or the secret."))
    if status == 402:
        return _("The service asks for payment. Check the account's credit.")
    if status in (404, 405):
        return _("The server answers, but has nothing at that address.") + " " + (if_missing or _("Check the path."))
    if status == 429:
        return _("The service says that a limit was reached. Check the account's credit and limits, or try later.")
    if status in (502, 503, 504):
        return _("The service is down or overloaded. If it is yours, check that it runs behind its proxy.")
    if status >= 500:
        return _("The service had an error of its own. Look at its log, or try later.")
    return _("The service refused the request. Its own words are below.")


def _about_transport(message: str, url: str) -> str:
    host = {"host": urlsplit(url).hostname or ""}
    if message.startswith("No answer within"):
        return _("%(host)s did not answer in time. Check that it is running and that no firewall is in the way.") % host
    if message.startswith("The address or a header"):
        return _("The address or the key is malformed. Type them again, with no spaces or line breaks.")
    if not message.startswith("Could not connect"):
        return ""
    if _NAME_NOT_FOUND.search(message):
        return _("The name %(host)s was not found. Check its spelling.") % host
    if _NOT_TLS.search(message):
        return _("%(host)s does not speak HTTPS on that port. Check the port, or use http://.") % host
    if "SSL" in message:
        return _("The certificate of %(host)s was not accepted. It must be in date, trusted and for that name.") % host
    if "refused" not in message:
        return _("The connection to %(host)s failed. Check the port, and whether it needs http:// or https://.") % host
    text = _("%(host)s refused the connection. Check that the service is running, and the port.") % host
    if host["host"] in _LOOPBACK:
        text += " " + _("If Roteiro runs in a container, %(host)s is that container itself.") % host
    return text
