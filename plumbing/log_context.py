"""Fields added to every log line of the current request or job, such as which turn it serves."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any

_NOTHING: Mapping[str, object] = MappingProxyType({})
_fields: ContextVar[Mapping[str, object]] = ContextVar("log_fields", default=_NOTHING)


def log_fields() -> Mapping[str, object]:
    return _fields.get()


def add_log_fields(**fields: object) -> None:
    """They stay until the request or job ends. Give only ids of our own: a channel's may be a phone number."""
    _fields.set({**_fields.get(), **fields})


@contextmanager
def log_scope(**fields: object) -> Iterator[None]:
    reset_token = _fields.set(fields)
    try:
        yield
    finally:
        _fields.reset(reset_token)


def clear_log_fields(**signal: Any) -> None:
    """A thread serves one request after another."""
    _fields.set(_NOTHING)
