"""A cache that processes share through Redis, and that each keeps for itself while Redis does not answer."""

import logging
import time
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 1
_PAUSE_SECONDS = 15
_REDIS_OPTIONS = {
    "socket_connect_timeout": _TIMEOUT_SECONDS,
    "socket_timeout": _TIMEOUT_SECONDS,
    "serializer": "django.core.signing.JSONSerializer",  # With pickle, whoever can write to Redis could run code here.
}

# When to try each Redis that has failed again. Django makes a backend for each thread, and they all go by this.
_retry_at: dict[str, float] = {}


def _forwarded(method: str) -> Any:
    def forward(cache: "SharedCache", *args: Any, **kwargs: Any) -> Any:
        return cache.call(method, *args, **kwargs)

    return forward


class SharedCache(BaseCache):
    """Its values must be JSON, and may be lost at any time."""

    def __init__(self, url: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self._url = url
        self._shared = RedisCache(url, {**params, "OPTIONS": _REDIS_OPTIONS})
        self._own = LocMemCache(url, params)

    add = _forwarded("add")
    get = _forwarded("get")
    set = _forwarded("set")
    incr = _forwarded("incr")
    touch = _forwarded("touch")
    delete = _forwarded("delete")

    def call(self, method: str, *args: Any, **kwargs: Any) -> Any:
        if self._is_worth_trying():
            try:
                result = getattr(self._shared, method)(*args, **kwargs)
            except RedisError as error:
                if self._url not in _retry_at:
                    logger.warning("Redis failed (%s), so this process keeps its own rate limits", type(error).__name__)
                _retry_at[self._url] = time.monotonic() + _PAUSE_SECONDS
            else:
                _retry_at.pop(self._url, None)
                return result
        return getattr(self._own, method)(*args, **kwargs)

    def _is_worth_trying(self) -> bool:
        if (retry_at := _retry_at.get(self._url)) is None:
            return True
        if is_due := retry_at <= time.monotonic():
            _retry_at[self._url] = time.monotonic() + _PAUSE_SECONDS  # So that the other threads do not wait too.
        return is_due
