"""Django's logging settings, and the JSON and text formatters."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from config.operations.log_privacy import OWN_PACKAGES, describe_error, safe_message, safe_traceback
from plumbing.log_context import log_fields

_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")


class JSONFormatter(logging.Formatter):
    """Our own code adds to a line with `extra={"fields": {…}}`."""

    def __init__(self, *, reveals: bool = False) -> None:
        super().__init__()
        self._reveals = reveals

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.entry(record), default=str)

    def entry(self, record: logging.LogRecord) -> dict[str, Any]:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage() if self._reveals else safe_message(record),
            "process": record.process,
            **log_fields(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = describe_error(error)
            entry["traceback"] = self.formatException(record.exc_info) if self._reveals else safe_traceback(error)
        return entry


class TextFormatter(JSONFormatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = self.entry(record)
        for name in ("time", "process", "error"):
            entry.pop(name, None)
        level, logger, message, trace = (entry.pop(name, "") for name in ("level", "logger", "message", "traceback"))
        fields = "".join(f" {name}={value}" for name, value in entry.items())
        return f"{self.formatTime(record)} {level} {logger}: {message}{fields}\n{trace}".rstrip()


_FORMATTERS = {"json": JSONFormatter, "text": TextFormatter}


def logging_settings(env: environ.Env) -> dict[str, Any]:
    level = env.str("ROTEIRO_LOG_LEVEL", "").upper() or "WARNING"
    style = env.str("ROTEIRO_LOG_FORMAT", "").lower() or ("text" if sys.stderr and sys.stderr.isatty() else "json")
    if level not in _LEVELS:
        raise ImproperlyConfigured(f"ROTEIRO_LOG_LEVEL must be one of {', '.join(_LEVELS)}.")
    if style not in _FORMATTERS:
        raise ImproperlyConfigured("ROTEIRO_LOG_FORMAT must be json or text.")
    library_level = max(level, "WARNING", key=_LEVELS.index)
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {style: {"()": _FORMATTERS[style], "reveals": env.bool("ROTEIRO_DEBUG", False)}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": style}},
        "root": {"handlers": ["stderr"], "level": library_level},
        "loggers": {
            **{name: {"level": level} for name in OWN_PACKAGES},
            "django": {"handlers": [], "level": library_level},
            "waitress.queue": {"level": "ERROR"},
            # Below WARNING these log whole URLs and request bodies, so they stay quiet whoever lowers the root's level.
            **{name: {"level": library_level} for name in ("httpx2", "httpcore2", "mcp", "openai")},
        },
    }
