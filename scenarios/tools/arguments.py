"""A tool's arguments: JSON Schemas for them, and checking a call against its schema."""

import json
import re
from collections.abc import Mapping
from typing import Any

_WRITTEN_AS = {
    "integer": re.compile(r"-?(?:0|[1-9][0-9]{0,17})"),
    # Not "1.200", which half the world means as twelve hundred.
    "number": re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?![0-9]{3}$)[0-9]{1,15})?"),
    "boolean": re.compile("true|false"),
}


def coerce_arguments(value: Any, schema: Mapping[str, Any]) -> Any:
    """Models write null or "" for an optional argument that they mean to leave out, and numbers in quotes."""
    branches = [schema, *schema.get("anyOf", ()), *schema.get("allOf", ())]
    if isinstance(value, dict):
        known = {name: part for branch in branches for name, part in branch.get("properties", {}).items()}
        required = {name for one in (schema, *schema.get("allOf", ())) for name in one.get("required", ())}
        optional = known.keys() - required
        given = {name: item for name, item in value.items() if not (name in optional and item in (None, ""))}
        return {name: coerce_arguments(item, known.get(name, {})) for name, item in given.items()}
    if isinstance(value, list):
        items: Any = next((branch["items"] for branch in branches if "items" in branch), {})
        return [coerce_arguments(item, items) for item in value]
    types = str([branch.get("type") for branch in branches])
    forms = [form for name, form in _WRITTEN_AS.items() if name in types and "string" not in types]
    return json.loads(value) if isinstance(value, str) and any(form.fullmatch(value) for form in forms) else value


def argument_problem(parameters: Mapping[str, Any], arguments: dict[str, Any]) -> str:
    """Why the arguments do not fit the schema, for the agent."""
    from jsonschema import Draft202012Validator, FormatChecker
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # Left to itself, jsonschema would fetch any URL that an imported schema refers to.
    validator = Draft202012Validator(parameters, registry=Registry(), format_checker=FormatChecker(["date"]))
    try:
        error = best_match(validator.iter_errors(arguments))
    except (Unresolvable, re.error, RecursionError):
        return "This tool's own schema cannot be read, so it cannot be called."
    return f"{error.json_path.replace('$', 'arguments', 1)}: {error.message[-300:]}" if error else ""


def object_schema(*, required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def string_schema(description: str, longest: int) -> dict[str, Any]:
    return {"type": "string", "description": description, "maxLength": longest}
