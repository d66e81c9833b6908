"""Which IP addresses may be called, against SSRF. `plumbing.http` applies these rules to what it connects to."""

import socket
import unicodedata
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

# Cloud hosts hand out their credentials at a link-local address, and two of them at these as well.
_OTHER_METADATA_SERVICES = {ip_address("fd00:ec2::254"), ip_address("100.100.100.200")}
_ENDING_IN_IPV4 = [ip_network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/32")]


def parse_address(host: str) -> Address | None:
    """The address that `host` spells, in any form that a resolver takes (one number, hex, octal). None for a name."""
    host = unicodedata.normalize("NFKC", host).replace("。", ".").strip("[]").partition("%")[0].removesuffix(".")
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_link_local(host: str) -> bool:
    """Such an address is never called, whoever asks."""
    return any(address.is_link_local or address in _OTHER_METADATA_SERVICES for address in _address_forms(host))


def is_public(host: str) -> bool:
    """False for a name: only what it resolves to can tell."""
    forms = _address_forms(host)
    if not forms or is_link_local(host):
        return False
    address = forms[-1]
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


def is_on_host(url: str, own_url: str) -> bool:
    """The port counts, since another one on a private host is another service. Those of http and https are as one."""
    place = _host_and_port(url)
    return place is not None and place == _host_and_port(own_url)


def _address_forms(host: str) -> list[Address]:
    """The address, and then the IPv4 address that it carries, if any."""
    address = parse_address(host)
    if not isinstance(address, IPv6Address):
        return [address] if address else []
    if any(address in network for network in _ENDING_IN_IPV4):
        return [address, IPv4Address(address.packed[-4:])]
    carried = address.sixtofour or (address.teredo and address.teredo[1])
    return [address, carried] if carried else [address]


def _host_and_port(url: str) -> tuple[str, int | None] | None:
    try:
        parts = urlsplit(url)
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        port = None if parts.port == usual_port else parts.port
    except (ValueError, KeyError):
        return None
    if not parts.hostname or "@" in parts.netloc or "\\" in parts.netloc:  # Parsers disagree on where such a host ends.
        return None
    return parts.hostname, port
