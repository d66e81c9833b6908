"""Whether others can reach Roteiro at ROTEIRO_PUBLIC_URL. Only they could say for sure, so nothing here fails."""

from enum import IntEnum
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from plumbing import http
from plumbing.diagnostics.advice import advise
from plumbing.diagnostics.checks import Check, Level

_SECONDS = 5
_PRIVATE_ENDINGS = (".local", ".internal", ".lan", ".home.arpa")


class Exposure(IntEnum):
    """From how far an address can be used."""

    MACHINE = 1
    NETWORK = 2
    INTERNET = 3


def exposure_of(url: str) -> Exposure:
    """Judged by how the host is written: no name is looked up."""
    host = (urlsplit(url).hostname or "localhost").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        if host == "localhost" or host.endswith(".localhost"):
            return Exposure.MACHINE
        return Exposure.NETWORK if "." not in host or host.endswith(_PRIVATE_ENDINGS) else Exposure.INTERNET
    if address.is_loopback or address.is_unspecified:
        return Exposure.MACHINE
    return Exposure.INTERNET if address.is_global else Exposure.NETWORK


def check_callback_address(far_url: str) -> list[Check]:
    """For a service at `far_url` that has to call Roteiro."""
    names = {"url": settings.PUBLIC_URL, "host": urlsplit(far_url).hostname}
    if exposure_of(settings.PUBLIC_URL) >= exposure_of(far_url):
        return [check_own_page("/healthz", expected=b'"status"')]
    if exposure_of(settings.PUBLIC_URL) == Exposure.MACHINE:
        text = _("Roteiro's address is %(url)s, which %(host)s cannot call from another machine or container.")
    else:
        text = _("Roteiro's address is %(url)s, which %(host)s cannot call from outside this network.")
    remedy = _("Set ROTEIRO_PUBLIC_URL to an address that it can reach, and restart Roteiro.")
    return [Check(Level.WARNING, f"{text % names} {remedy}")]


def check_own_page(path: str, *, expected: bytes) -> Check:
    """Asks for one of Roteiro's pages the way that others do, through any proxy."""
    names = {"url": settings.PUBLIC_URL}
    works = Check(Level.OK, _("Roteiro answers at its address, %(url)s.") % names)
    try:
        if expected in http.request("GET", settings.PUBLIC_URL + path, timeout=_SECONDS).body:
            return works
    except http.OutboundError as error:
        if '"not_ready"' in str(error):  # The health check's own words: the address is right, and the workers are not.
            return works
        text = _("Roteiro could not reach itself at %(url)s. If others cannot either, correct ROTEIRO_PUBLIC_URL.")
        advice = advise(error, url=settings.PUBLIC_URL)
        return Check(Level.WARNING, f"{text % names} {advice.text}", advice.detail)
    text = _("Something other than Roteiro answers at %(url)s. Correct ROTEIRO_PUBLIC_URL, or the proxy.")
    return Check(Level.WARNING, text % names)
