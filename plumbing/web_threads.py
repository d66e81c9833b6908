"""Keeps a request that waits for a model from using up one of the web server's few threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_MOST_WAITING = 250  # Half of the connections that the server takes.

_lock = threading.Lock()
_dispatcher: Any = None
_size = _waiting = 0


class TooManyWaiting(Exception):
    pass


def manage_threads_of(dispatcher: Any, size: int) -> None:
    """For Waitress's task dispatcher. Under another server, nothing is done."""
    global _dispatcher, _size
    _dispatcher, _size = dispatcher, size


@contextmanager
def replaced_web_thread() -> Iterator[None]:
    """If this is a web thread, the server has one more until the block ends. Raises `TooManyWaiting`."""
    if _dispatcher is None or not threading.current_thread().name.startswith("waitress"):
        yield
        return
    _resize(1)
    try:
        yield
    finally:
        _resize(-1)


def _resize(change: int) -> None:
    global _waiting
    with _lock:
        if _waiting + change > _MOST_WAITING:
            raise TooManyWaiting
        _waiting += change
        _dispatcher.set_thread_count(_size + _waiting)
