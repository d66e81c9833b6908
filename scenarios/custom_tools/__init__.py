"""Tools that an administrator added. Each kind is a module with a `ToolKind` called `KIND`."""

import json
from importlib import import_module
from typing import Any

from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext

from scenarios.custom_tools.base import ToolKind
from scenarios.custom_tools.picking import pick
from scenarios.models import CustomTool
from scenarios.tools import Tool, ToolError, ToolOutput

# By name, so that a kind's libraries load only when one of its tools is used.
_MODULES = {"http": "scenarios.custom_tools.http", "mcp": "scenarios.custom_tools.mcp"}


def kind_of(row: CustomTool) -> ToolKind:
    kind: ToolKind = import_module(_MODULES[row.kind]).KIND
    return kind


def as_tool(row: CustomTool) -> Tool:
    def run(context: Any, /, **arguments: Any) -> ToolOutput:
        return ToolOutput(for_the_agent(row, kind_of(row).call(row, arguments, context.caller(row.slug, arguments))))

    summary = Truncator(" ".join(row.description.split())).chars(160)
    if row.may_change_something:
        summary = gettext("Changes something: %(summary)s") % {"summary": summary}
    return Tool(
        name=row.slug,
        title=row.name,
        summary=summary,
        description=row.description,
        parameters=kind_of(row).parameters(row),
        run=run,
        changes_something=row.may_change_something,
        calls_out=True,
        success_label=row.success_label,
    )


def for_the_agent(row: CustomTool, whole: Any) -> Any:
    result = pick(whole, row.response_fields)
    limit = min(row.max_result_kilobytes * 1024, settings.MAX_TOOL_RESULT_BYTES)
    if len(json.dumps(result, ensure_ascii=False).encode(errors="replace")) > limit:
        raise ToolError(
            f"The result is over the limit of {limit} bytes.",
            may_have_happened=True,
            advice=gettext("Pick fewer fields, or allow a larger result."),
        )
    return result
