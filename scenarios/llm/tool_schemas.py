"""A tool's JSON Schema in a form that providers take. The gateway checks arguments against the original."""

from collections.abc import Mapping
from typing import Any

_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
_COMBINATIONS = ("allOf", "anyOf", "oneOf")


def wire_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAI wants a plain object at the top, and `items` in every array. Gemini refuses `const` and `exclusive…`."""
    merged = _simplified(_merged(schema))
    return {key: value for key, value in merged.items() if key != "enum"} | {"type": "object"}


def _merged(schema: Mapping[str, Any]) -> dict[str, Any]:
    """One object with the properties of every branch, which requires only what each alternative does."""
    merged = {key: value for key, value in schema.items() if key not in _COMBINATIONS}
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    for key in filter(schema.__contains__, _COMBINATIONS):
        branches = [_merged(branch) for branch in schema[key]]
        for name in dict.fromkeys(name for branch in branches for name in branch["properties"]):
            forms = [branch["properties"][name] for branch in branches if name in branch["properties"]]
            forms = [form for index, form in enumerate(forms) if form not in forms[:index]]
            properties.setdefault(name, forms[0] if len(forms) == 1 or key == "allOf" else {"anyOf": forms})
        demands = [branch.get("required", ()) for branch in branches]
        named = (name for demand in demands for name in demand)
        required += [name for name in named if key == "allOf" or all(name in demand for demand in demands)]
    return merged | {"properties": properties} | ({"required": list(dict.fromkeys(required))} if required else {})


def _simplified(schema: Mapping[str, Any]) -> dict[str, Any]:
    simple = {_BOUNDS.get(key, key): value for key, value in schema.items()}
    if "const" in simple:
        simple["enum"] = [simple.pop("const")]
    if "array" in simple.get("type", ()):
        simple.setdefault("items", {})
    if "properties" in simple:
        simple["properties"] = {name: _simplified(part) for name, part in simple["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(simple.get(key), Mapping):
            simple[key] = _simplified(simple[key])
    for key in filter(simple.__contains__, _COMBINATIONS):
        simple[key] = [_simplified(part) for part in simple[key]]
    return simple
