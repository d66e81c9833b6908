from typing import Any

import psycopg
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.pq import ExecStatus, TransactionStatus

from plumbing.backends.pool import PooledConnections, close_idle_connections


class DatabaseWrapper(PooledConnections, base.DatabaseWrapper):
    def is_idle(self) -> bool:
        return self.connection.info.transaction_status == TransactionStatus.IDLE

    def ping(self, spare: Any, *, was_just_used: bool) -> None:
        if not was_just_used:
            return _run_directly(spare, "")
        # With no round trip. A server that has stopped has left its last message and then the end of the stream.
        spare.pgconn.consume_input()
        return spare.pgconn.consume_input()

    def begin_with(self, statement: str) -> None:
        """Opens the transaction of a new atomic block, in one round trip with its first statement."""
        with self.wrap_database_errors:
            _run_directly(self.connection, f"BEGIN; {statement}")

    def preparing_cursor(self) -> CursorWrapper:
        """The server keeps the plan of what this runs. Planning a wide join takes longer than running it."""
        if self.queries_logged:  # Django's debug log cannot show a prepared statement.
            return self.cursor()
        self.ensure_connection()
        with self.wrap_database_errors:
            return self._prepare_cursor(psycopg.Cursor(self.connection))  # type: ignore[attr-defined]

    def close_pool(self) -> None:
        """Django calls this before it drops a database."""
        close_idle_connections()


def _run_directly(connection: psycopg.Connection[Any], sql: str) -> None:
    """Through libpq. A cursor costs more than the round trip, and each turn makes a dozen of these."""
    result = connection.pgconn.exec_(sql.encode())
    if result.status not in (ExecStatus.COMMAND_OK, ExecStatus.EMPTY_QUERY):
        raise psycopg.OperationalError(result.get_error_message())
