"""Tools that an administrator added. Each row is run by the `ToolKind` that its `kind` names."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext

from plumbing.registry import Registry
from scenarios.models import CustomTool
from scenarios.tools.definitions import Caller, Tool, ToolError, ToolOutput
from scenarios.tools.response_fields import select_fields


@dataclass(frozen=True)
class ToolKind:
    parameters: Callable[[CustomTool], Mapping[str, Any]]  # A JSON Schema, made with no query.
    # Takes arguments that fit the schema, and returns JSON with no secret in it. It fails with `ToolError`.
    call: Callable[[CustomTool, dict[str, Any], Caller], Any]


TOOL_KINDS = Registry[ToolKind]()  # By `CustomTool.Kind`.


def as_tool(row: CustomTool) -> Tool:
    kind = TOOL_KINDS[row.kind]

    def run(context: Any, /, **arguments: Any) -> ToolOutput:
        return ToolOutput(trim_result(row, kind.call(row, arguments, context.caller(row.slug, arguments))))

    summary = Truncator(" ".join(row.description.split())).chars(160)
    if row.may_change_something:
        summary = gettext("Changes something: %(summary)s") % {"summary": summary}
    return Tool(
        name=row.slug,
        title=row.name,
        summary=summary,
        description=row.description,
        parameters=kind.parameters(row),
        run=run,
        changes_something=row.may_change_something,
        calls_out=True,
        success_label=row.success_label,
    )


def trim_result(row: CustomTool, whole: Any) -> Any:
    result = select_fields(whole, row.response_fields)
    limit = min(row.max_result_kilobytes * 1024, settings.MAX_TOOL_RESULT_BYTES)
    if len(json.dumps(result, ensure_ascii=False).encode(errors="replace")) > limit:
        raise ToolError(
            f"The result is over the limit of {limit} bytes.",
            may_have_happened=True,
            advice=gettext("Pick fewer fields, or allow a larger result."),
        )
    return result
