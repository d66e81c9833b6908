"""A connection pool: a process's threads take turns with a bounded number of connections.

Hundreds of turns may wake at once. That would use up PostgreSQL's connections, and on SQLite each costs memory.
psycopg's pool is not used: after a restart it sleeps ever longer over each dead connection, and it hides why a
connection was refused.
"""

import atexit
import time
import weakref
from collections import defaultdict
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper

_WAIT_SECONDS, _WAIT_STEPS = 30, 6
_TRUSTED_SECONDS = 0.5


def new_slots(count: int) -> SimpleQueue[None]:
    """Unlike a semaphore, this may be given back to by the garbage collector, which can interrupt anything."""
    slots = SimpleQueue[None]()
    for _ in range(count):
        slots.put(None)
    return slots


_slots = new_slots(settings.DATABASE_CONNECTIONS)
_idle: dict[tuple[Any, ...], list[tuple[Any, float]]] = defaultdict(list)


def _take_slot() -> bool:
    """Waits in steps, so that a process which was frozen meanwhile has lost only one of them."""
    for _step in range(_WAIT_STEPS):
        with suppress(Empty):
            _slots.get(timeout=_WAIT_SECONDS / _WAIT_STEPS)
            return True
    return False


class PooledConnections(BaseDatabaseWrapper):
    """Closing a connection returns it to the pool."""

    Database: Any

    def is_idle(self) -> bool:
        """Whether the connection is open and in no transaction."""
        raise NotImplementedError

    def ping(self, spare: Any, *, was_just_used: bool) -> None:
        """Raises if it has been closed."""
        spare.execute("")

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not _take_slot():
            message = "This process's connections are all busy. See ROTEIRO_DB_CONNECTIONS."
            raise self.Database.OperationalError(message)
        # A thread that ends without closing its connection gives its slot back too.
        self._free_slot = weakref.finalize(self, _slots.put, None)
        try:
            return self._take_idle() or super().get_new_connection(conn_params)
        except BaseException:
            self._free_slot()
            raise

    def _close(self) -> None:
        try:
            # Inside a transaction Django keeps its reference, so that further queries fail.
            if self.is_idle() and not self.in_atomic_block:
                _idle[self._address].append((self.connection, time.monotonic()))
            else:
                self.connection.close()
        finally:
            self._free_slot()

    def _take_idle(self) -> Any:
        with suppress(IndexError):
            while True:
                spare, returned_at = _idle[self._address].pop()
                with suppress(self.Database.Error):
                    self.ping(spare, was_just_used=time.monotonic() - returned_at < _TRUSTED_SECONDS)
                    return spare
                spare.close()
        return None

    @property
    def _address(self) -> tuple[Any, ...]:
        return tuple(self.settings_dict[name] for name in ("HOST", "PORT", "USER", "NAME"))


@atexit.register
def close_idle_connections() -> None:
    """Closing the last one also folds SQLite's log back into its file."""
    for spares in list(_idle.values()):
        with suppress(IndexError):
            while True:
                spares.pop()[0].close()
