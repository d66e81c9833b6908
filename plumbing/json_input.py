"""Reads JSON that came from outside."""

import json
import math
from typing import Any

from django.conf import settings
from json_repair import repair_json

from plumbing.text import storable_json

_MOST_CHARACTERS_REPAIRED = 20_000  # Repair can take quadratic time.


class BadJSON(ValueError):
    pass


def read_json(raw: bytes | str) -> Any:
    """Parse to a value that both databases can store, or raise `BadJSON` with the cause."""
    too_deep = BadJSON(f"The JSON is nested more than {settings.MAX_JSON_DEPTH} levels deep.")
    try:
        value = json.loads(raw, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise BadJSON(f"This is not valid JSON: {error}.") from None
    if _is_deeper_than(value, settings.MAX_JSON_DEPTH):
        raise too_deep
    return storable_json(value)


def read_json_or_raw(raw: bytes | str) -> Any:
    try:
        return read_json(raw)
    except BadJSON:
        return raw


def read_loose_json(text: str) -> Any:
    """Parse a model's nearly-JSON, amid prose or not, or raise `BadJSON`. Several values come as a list.

    Repair closes what was cut off and drops what it cannot read, so it is never for a tool's arguments or a verdict.
    """
    try:
        repaired = repair_json(text[:_MOST_CHARACTERS_REPAIRED])
    except (ValueError, RecursionError):
        raise BadJSON("This JSON is beyond repair.") from None
    return read_json(repaired)


def read_json_object(raw: bytes | str) -> dict[str, Any]:
    """The fields of a JSON object. Empty for anything else."""
    value = read_json_or_raw(raw)
    return value if isinstance(value, dict) else {}


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return number


def _is_deeper_than(value: Any, limit: int) -> bool:
    level = [value]
    for _depth in range(limit + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return True
