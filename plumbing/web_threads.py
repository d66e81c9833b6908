"""Keeps a request that waits for a model or a tool from using up one of the web server's few threads."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from plumbing.fair_shares import may_take_thread

_WAITING_THREADS = 200  # With the shares that come on top, well under the connections that the server takes.

_lock = threading.Lock()
_dispatcher: Any = None
_size = 0
_waiting: Counter[str] = Counter()


class TooManyWaiting(Exception):
    pass


def set_web_dispatcher(dispatcher: Any, size: int) -> None:
    """For Waitress's task dispatcher. Under another server, nothing is done."""
    global _dispatcher, _size
    _dispatcher, _size = dispatcher, size


@contextmanager
def extra_web_thread(far_end: str) -> Iterator[None]:
    """If this is a web thread, the server has one more until the block ends.

    Raises `TooManyWaiting` if `far_end`, which names what is waited for, already has its share.
    """
    if _dispatcher is None or not threading.current_thread().name.startswith("waitress"):
        yield
        return
    _resize(far_end, 1)
    try:
        yield
    finally:
        _resize(far_end, -1)


def _resize(far_end: str, change: int) -> None:
    with _lock:
        if change > 0 and not may_take_thread(far_end, _waiting, size=_WAITING_THREADS):
            raise TooManyWaiting
        _waiting[far_end] += change
        _dispatcher.set_thread_count(_size + _waiting.total())
