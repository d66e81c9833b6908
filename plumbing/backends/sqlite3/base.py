from functools import lru_cache
from typing import Any

from django.db.backends.sqlite3 import base

from plumbing.backends.pool import PooledConnections

_LONGEST_REMEMBERED = 16_000


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        is_repeated = param_names is None and len(query) < _LONGEST_REMEMBERED
        return _with_question_marks(query) if is_repeated else super().convert_query(query, param_names=param_names)


@lru_cache(maxsize=256)
def _with_question_marks(query: str) -> str:
    """Django searches every query for its placeholders anew, which for a wide one takes longer than running it."""
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class DatabaseWrapper(PooledConnections, base.DatabaseWrapper):
    def is_idle(self) -> bool:
        return not self.connection.in_transaction

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)
