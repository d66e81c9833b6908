"""Every API error has one shape: {"error": {"code", "message"}}, with "field" when one is at fault."""

from collections.abc import Iterator
from typing import Any

from rest_framework import exceptions


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code = "too_large"


class Conflict(exceptions.APIException):
    status_code = 409
    default_code = "conflict"


def error_body(code: str, message: str, field: str = "") -> dict[str, Any]:
    return {"error": {"code": code, "message": message, **({"field": field} if field else {})}}


def describe_errors(detail: Any) -> str:
    return " ".join(f"{field}: {problem}" if field else str(problem) for field, problem in flatten_errors(detail))


def flatten_errors(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Turn a serializer's nested errors into pairs such as ("sender.id", "This field is required.")."""
    if isinstance(detail, dict):
        for key, item in detail.items():
            is_general = key in ("non_field_errors", "__all__")
            step = "" if is_general else f"[{key}]" if isinstance(key, int) else f".{key}"
            yield from flatten_errors(item, (path + step).lstrip("."))
    elif isinstance(detail, list):
        for index, item in enumerate(detail):
            yield from flatten_errors(item, path if isinstance(item, str) else f"{path}[{index}]")
    else:
        yield path, detail
