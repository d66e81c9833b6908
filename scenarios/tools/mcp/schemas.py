"""Rewrites an untrusted JSON Schema as one that is safe to check arguments with.

The result has no reference to follow and no pattern to run. It may accept more than the original, never less: the
server checks its own arguments too.
"""

import math
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

_MOST_PARTS = 1000  # References that are written out can multiply without end.
_DEEPEST = 12
_TYPES = ("string", "number", "integer", "boolean", "null", "array", "object")
_DESCRIPTIVE = {"title", "description", "default", "format"}


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value) and len(set(value)) == len(value)


def _is_type(value: Any) -> bool:
    return value in _TYPES or (_is_names(value) and bool(value) and all(name in _TYPES for name in value))


_COPIED: dict[str, Callable[[Any], bool]] = {
    "type": _is_type,
    "required": _is_names,
    "enum": lambda value: isinstance(value, list),
    **dict.fromkeys(("const", "default"), lambda value: True),
    **dict.fromkeys(("title", "description", "format"), lambda value: isinstance(value, str)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), lambda v: type(v) is int and v >= 0),
}


def sanitize_schema(schema: Any) -> dict[str, Any]:
    plain = _Rewriter(schema).rewrite(schema, depth=0, following=frozenset({"#"}))
    return {**plain, "type": "object", "properties": plain.get("properties", {})}


class _Rewriter:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._parts = 0

    def rewrite(self, schema: Any, *, depth: int, following: frozenset[str]) -> dict[str, Any]:
        self._parts += 1
        if not isinstance(schema, dict) or depth > _DEEPEST or self._parts > _MOST_PARTS:
            return {}

        def inner(part: Any) -> dict[str, Any]:
            return self.rewrite(part, depth=depth + 1, following=following)

        plain = {key: value for key, value in schema.items() if key in _COPIED and _COPIED[key](value)}
        if isinstance(pattern := schema.get("pattern"), str):
            plain["description"] = f"{plain.get('description', '')} Must match the pattern {pattern}".strip()
        if isinstance(properties := schema.get("properties"), dict):
            plain["properties"] = {name: inner(part) for name, part in properties.items()}
        # Each of these two covers what its dropped neighbour leaves, so alone it would refuse too much.
        if "patternProperties" not in schema and isinstance(others := schema.get("additionalProperties"), bool | dict):
            plain["additionalProperties"] = others if isinstance(others, bool) else inner(others)
        if "items" in schema or "prefixItems" in schema:
            plain["items"] = {} if "prefixItems" in schema else inner(schema["items"])
        for key, plain_key in (("allOf", "allOf"), ("oneOf", "anyOf"), ("anyOf", "anyOf")):
            if isinstance(parts := schema.get(key), list) and parts:
                plain[plain_key] = [inner(part) for part in parts]

        if not isinstance(reference := schema.get("$ref"), str) or reference in following:
            return plain
        target = self.rewrite(self._find(reference), depth=depth + 1, following=following | {reference})
        return target | {key: value for key, value in plain.items() if key in _DESCRIPTIVE} if target else plain

    def _find(self, reference: str) -> Any:
        """Only within the schema itself. Anything else is taken to allow any value."""
        if not reference.startswith("#/"):
            return None
        found = self._root
        for step in unquote(reference[2:]).split("/"):
            if isinstance(found, list):
                found = {str(index): item for index, item in enumerate(found)}
            found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
        return found
