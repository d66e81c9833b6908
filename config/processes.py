"""Starts a `serve` or `worker` process, and shuts it down gracefully."""

import ctypes
import gc
import logging
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from plumbing.backends.pool import close_idle_connections
from plumbing.jobs import wakeups
from plumbing.jobs.runner import Runner

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 7  # Docker waits 10 before it kills.
_M_ARENA_MAX = -8  # From malloc.h.

# On import, so before any thread starts. Otherwise each keeps a heap as large as the largest page that it has drawn.
if platform.libc_ver()[0] == "glibc":
    ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def run_until_stopped(
    listen: Callable[[], object], lanes: Collection[str], *, greeting: str, close: Callable[[], object] | None = None
) -> None:
    """Listen, and run these lanes' jobs, until Ctrl+C or SIGTERM.

    Listening goes on while the last jobs finish, since their agents may still call back.
    """
    # A turn makes thousands of short-lived objects, and the default looks every 700. Older ones are looked at as
    # often as by default, since a request's cycles can hold a whole table.
    gc.set_threshold(10_000, 2, 2)
    if settings.REDIS_URL:
        from config.celery import WakeupPublisher

        wakeups.remote_wakers.append(WakeupPublisher().wake)
    runner = Runner(lanes=lanes)
    runner.start()
    connection.close()
    listener = threading.Thread(target=listen, name="listener", daemon=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    with suppress(KeyboardInterrupt):
        listener.start()
        print(f"{greeting}\n\nPress Ctrl+C to stop.", flush=True)
        while listener.is_alive():
            listener.join(1)  # With no time-out, Windows would ignore Ctrl+C.
        status = 1  # It ends only by crashing.
    try:
        runner.stop(grace_seconds=_GRACE_SECONDS)
        if close:
            close()
        connection.close()
        close_idle_connections()
    except (DatabaseError, InterfaceError, KeyboardInterrupt) as error:
        logger.warning("Stopped in a hurry (%s), so unfinished work waits for its lease", type(error).__name__)
        status = 1
    # Python would wait for any job that is still running. Another process resumes it.
    sys.stderr.flush()
    os._exit(status)
