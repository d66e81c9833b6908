"""Keeps only some fields of a result. A path such as `rooms.price` goes through lists as if they were not there."""

from collections.abc import Collection, Iterator
from typing import Any


def select_fields(result: Any, paths: Collection[str]) -> Any:
    """With no paths, or no fields to pick from, all of it."""
    return _picked(result, paths, "") if paths and isinstance(result, dict | list) else result


def fields_in(result: Any) -> dict[str, Any]:
    """The path of each innermost field, with its first value."""
    found: dict[str, Any] = {}
    for path, value in _leaves(result, ""):
        if path and found.get(path) is None:
            found[path] = value
    return found


def _picked(value: Any, paths: Collection[str], prefix: str) -> Any:
    if isinstance(value, list):
        return [_picked(item, paths, prefix) for item in value]
    if not isinstance(value, dict):
        return value  # Such as a null in place of an object, which is itself an answer.
    kept = {}
    for key, item in value.items():
        if prefix + key in paths:
            kept[key] = item
        elif any(path.startswith(f"{prefix}{key}.") for path in paths):
            kept[key] = _picked(item, paths, f"{prefix}{key}.")
    return kept


def _leaves(value: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{prefix}{key}.")
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(item, prefix)
    else:
        yield prefix[:-1], value
