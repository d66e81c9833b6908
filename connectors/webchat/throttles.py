"""Rate limits. Anyone can ask for a new token, so the limits by address are the ones that stop a flood."""

from typing import Any

from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle
from rest_framework.views import APIView

from connectors.webchat.visitors import Visitor
from plumbing.client_address import client_address

_VISITORS_WITH_AN_ALLOWANCE = 60  # At one address, in one period.
_ALLOWANCES_IN_THE_RATE = 15  # So an address can use five times its rate in all.


class _CounterThrottle(SimpleRateThrottle):
    """One counter for each minute or hour of the clock. DRF's own list of times loses requests that come together."""

    duration: Any
    num_requests: Any

    def allow_request(self, request: Request, view: APIView) -> bool:
        self._period, self._elapsed = divmod(self.timer(), self.duration)
        return self._is_within_limit(request)

    def wait(self) -> float:
        return self.duration - self._elapsed

    def _is_within_limit(self, request: Request) -> bool:
        raise NotImplementedError

    def _count(self, name: object, amount: int = 1) -> int:
        key = f"throttle:{self.scope}:{name}:{self._period:.0f}"
        for _try in range(2):  # Another request may add the counter in between.
            try:
                return self.cache.incr(key, amount)
            except ValueError:
                if self.cache.add(key, amount, self.duration):
                    break
        return amount


class VisitorWriteThrottle(_CounterThrottle):
    scope = "chat_visitor"

    def _is_within_limit(self, request: Request) -> bool:
        return self._count(_sender_id(request)) <= self.num_requests


class NewVisitorThrottle(_CounterThrottle):
    scope = "chat_reading"

    def _is_within_limit(self, request: Request) -> bool:
        return self._count(f"tokens:{client_address(request)}") <= self.num_requests


class _AddressThrottle(_CounterThrottle):
    """Guests on one Wi-Fi share an address, so its first visitors each have an allowance that nobody else can use up.

    Beyond it they draw on the address's rate, of which no visitor may take more than half.
    """

    def _is_within_limit(self, request: Request) -> bool:
        address, allowance = client_address(request), self.num_requests // _ALLOWANCES_IN_THE_RATE
        used = self._count(visitor := f"{address}:{_sender_id(request)}")
        if used == 1 and self._count(f"visitors:{address}") > _VISITORS_WITH_AN_ALLOWANCE:
            used = self._count(visitor, allowance)
        if used <= allowance:
            return True
        return used - allowance <= (self.num_requests + 1) // 2 and self._count(address) <= self.num_requests


class AddressWriteThrottle(_AddressThrottle):
    scope = "chat_address"


class AddressReadThrottle(_AddressThrottle):
    scope = "chat_reading"


class AddressFileThrottle(_AddressThrottle):
    scope = "chat_files"


class FileBytesThrottle(_CounterThrottle):
    """The bytes that an address may store in a day, of which no visitor may take more than half."""

    scope = "chat_bytes"

    @staticmethod
    def visitor_limit() -> int:
        return settings.CHAT_ADDRESS_FILE_BYTES // 2

    def get_rate(self) -> str:
        return f"{settings.CHAT_ADDRESS_FILE_BYTES}/day"

    def allow_bytes(self, request: Request, size: int) -> bool:
        """A file that does not fit is not counted, so a smaller one still may."""
        self._period = self.timer() // self.duration
        limits = {_sender_id(request): self.visitor_limit(), client_address(request): self.num_requests}
        exceeded = [name for name, limit in limits.items() if self._count(name, size) > limit]
        if exceeded:
            for name in limits:
                self._count(name, -size)
        return not exceeded


def _sender_id(request: Request) -> str:
    assert isinstance(request.auth, Visitor)
    return request.auth.sender_id
