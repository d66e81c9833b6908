"""The IP address that a request comes from, for the limits that count by address."""

import re
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from rest_framework.throttling import BaseThrottle

_WITH_A_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")  # As Azure's proxies write it.


def client_address(request: Any) -> str | None:
    """Only what the declared proxies added to X-Forwarded-For is believed. An IPv6 subscriber has a whole /64."""
    for written in (BaseThrottle().get_ident(request) or "", request.META.get("REMOTE_ADDR", "")):
        match = _WITH_A_PORT.fullmatch(written)
        with suppress(ValueError):
            address = ip_address(match[1] or match[2] if match else written)
            if isinstance(address, IPv6Address):
                return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
            return str(address)
    return None
