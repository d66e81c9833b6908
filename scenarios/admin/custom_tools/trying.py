"""Runs a tool once for an administrator, and says what an agent would have got."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext

from plumbing.text import storable, storable_json
from scenarios.models import CustomTool
from scenarios.tools.custom import TOOL_KINDS, trim_result
from scenarios.tools.definitions import Caller, ToolError
from scenarios.tools.response_fields import fields_in

_MOST_FIELDS = 200


@dataclass(frozen=True)
class Field:
    path: str
    example: str
    is_picked: bool


@dataclass
class Tried:
    milliseconds: int = 0
    result: str = ""
    error: ToolError | None = None
    warning: str = ""
    fields: list[Field] = field(default_factory=list)


def try_tool(tool: CustomTool, arguments: dict[str, Any], caller: Caller) -> Tried:
    tried, began = Tried(), time.monotonic()
    try:
        whole = storable_json(TOOL_KINDS[tool.kind].call(tool, arguments, caller))
        tried.fields, tried.warning = _fields(tool, whole), _warning(tool, whole)
        tried.result = storable(json.dumps(trim_result(tool, whole), ensure_ascii=False, indent=2))
    except ToolError as error:
        tried.error = error
    tried.milliseconds = round((time.monotonic() - began) * 1000)
    return tried


def _fields(tool: CustomTool, whole: Any) -> list[Field]:
    """Those already picked stay on offer, since another answer may have them."""
    found = list(fields_in(whole).items())[:_MOST_FIELDS]
    examples = {path: Truncator(json.dumps(value, ensure_ascii=False)).chars(80) for path, value in found}
    paths = dict.fromkeys([*examples, *tool.response_fields])
    return [Field(path, examples.get(path, ""), path in tool.response_fields) for path in paths]


def _warning(tool: CustomTool, whole: Any) -> str:
    if isinstance(whole, str) and whole.lower().startswith(("<!doctype html", "<html")):
        return gettext("This is a web page, not data. Check that the address is the API's.")
    found = fields_in(whole)
    missing = [path for path in tool.response_fields if not any(f"{one}.".startswith(f"{path}.") for one in found)]
    if missing:
        return gettext("This answer lacks some of the fields picked: %(names)s.") % {"names": ", ".join(missing)}
    return ""
