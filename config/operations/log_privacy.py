"""Keeps secrets and customers' words out of the log, by letting in only what is known to hold neither.

A path may hold a phone number, an exception may quote whatever it choked on, and a library may log anything.
"""

import ast
import errno
import linecache
import logging
import sqlite3
import traceback
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.core.exceptions import ImproperlyConfigured

OWN_PACKAGES = ("config", "workbench", "connectors", "conversations", "scenarios", "guardrails", "plumbing")
_WITHHELD = "[withheld]"


def safe_message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in OWN_PACKAGES:
        return record.getMessage()
    if hasattr(request := getattr(record, "request", None), "resolver_match"):
        return _describe_request(request, getattr(record, "status_code", "an error"))
    template = record.msg if isinstance(record.msg, str) else ""
    if record.args:
        if isinstance(record.args, tuple):  # Or it is a mapping, whose very keys may be private.
            with suppress(TypeError, ValueError):
                return template % tuple(map(_masked, record.args))
        return template
    # With no arguments it may have been formatted already, unless it stands word for word in the library's code.
    is_literal = template and template in _string_literals(record.pathname)
    return template if is_literal else f"{_WITHHELD} from {record.filename}:{record.lineno}"


def describe_error(error: BaseException) -> str:
    """Its type, and its code if it has one."""
    name, detail = type(error).__name__, _safe_detail(error)
    return f"{name}: {detail}" if detail else name


def safe_traceback(error: BaseException) -> str:
    """As Python prints it, causes first, but for the exceptions' own words."""
    return "\n".join(_traceback_lines(error, seen=set()))


@lru_cache(maxsize=32)
def _string_literals(path: str) -> frozenset[object]:
    """Parsed, since a long one is written in pieces."""
    try:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(path))))
    except (SyntaxError, ValueError):
        return frozenset()
    return frozenset(node.value for node in nodes if isinstance(node, ast.Constant))


def _traceback_lines(error: BaseException, *, seen: set[int]) -> list[str]:
    if id(error) in seen:
        return []
    seen.add(id(error))
    causes = list(error.exceptions) if isinstance(error, BaseExceptionGroup) else []
    if cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        causes.append(cause)
    earlier = [line for cause in causes for line in _traceback_lines(cause, seen=seen)]
    frames = [frame.rstrip() for frame in traceback.format_tb(error.__traceback__)]
    return [*earlier, "Which led to:" if earlier else "Traceback:", *frames, describe_error(error)]


def _safe_detail(error: BaseException) -> str:
    if isinstance(error, ImproperlyConfigured):
        return str(error)
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return errno.errorcode.get(error.errno, "")
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "")
    if type(error).__module__.startswith("psycopg"):
        # With no SQLSTATE, an operational error is about the connection and never about a query.
        is_about_the_connection = type(error).__name__ == "OperationalError"
        return getattr(error, "sqlstate", "") or (str(error).partition("\n")[0] if is_about_the_connection else "")
    return ""


def _describe_request(request: Any, status: object) -> str:
    """By the pattern of its route, and never by its path."""
    route = f"/{request.resolver_match.route.removesuffix('$')}" if request.resolver_match else "(no route)"
    method = request.method if request.method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE") else "A request to"
    return f"{method} {route} was answered with {status}"


def _masked(value: object) -> object:
    if isinstance(value, BaseException):
        return describe_error(value)
    return value if isinstance(value, int | float) else _WITHHELD
