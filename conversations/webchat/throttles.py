"""Rate limits. Anyone can ask for a new token, so the limits by address are the ones that stop a flood."""

from ipaddress import IPv6Address, IPv6Network

from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle
from rest_framework.views import APIView

from conversations.webchat.visitors import Visitor


class VisitorWriting(SimpleRateThrottle):
    scope = "chat_visitor"

    def get_cache_key(self, request: Request, view: APIView) -> str:
        assert isinstance(request.auth, Visitor)
        return f"throttle:{self.scope}:{request.auth.sender_id}"


class _ByAddress(SimpleRateThrottle):
    def get_cache_key(self, request: Request, view: APIView) -> str:
        return f"throttle:{self.scope}:{_subscriber(self.get_ident(request) or '')}"


class AddressWriting(_ByAddress):
    scope = "chat_address"


class AddressReading(_ByAddress):
    scope = "chat_reading"


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to write from."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
