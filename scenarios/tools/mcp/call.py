"""A tool that was imported from an MCP server."""

from typing import Any

from django.utils.translation import gettext as _

from plumbing.http import OutboundError
from plumbing.json_input import read_json_or_raw
from scenarios.models import CustomTool
from scenarios.tools.custom import ToolKind
from scenarios.tools.definitions import Caller, ToolError
from scenarios.tools.mcp.advice import advise_on
from scenarios.tools.mcp.schemas import sanitize_schema

_LONGEST_ERROR = 1000


def _call(row: CustomTool, arguments: dict[str, Any], caller: Caller) -> Any:
    from scenarios.tools.mcp.client import call_tool  # The SDK is slow to import.

    assert row.server is not None
    meta = {"roteiro/idempotency_key": caller.idempotency_key, "roteiro/is_trial": caller.is_trial}
    try:
        answer = call_tool(row.server, row.remote_name, arguments, meta=meta, seconds=row.timeout_seconds)
    except OutboundError as error:
        advice = advise_on(error, row.server).text
        raise ToolError(
            str(error),
            may_have_happened=error.may_have_arrived,
            is_down=True,
            advice="" if advice == str(error) else advice,
        ) from None
    texts = [_text_of(block) for block in answer.get("content", [])]
    if answer.get("isError"):
        advice = _("The server was reached, and the tool reported a failure of its own.")
        raise ToolError("\n".join(texts)[:_LONGEST_ERROR] or "The tool failed.", advice=advice)
    if (structured := answer.get("structuredContent")) is not None:
        return structured
    if row.may_change_something and not "".join(texts).strip():
        return {"ok": True}  # An empty result would not count as proof that something was done.
    results = [_as_data(text) for text in texts]
    return results[0] if len(results) == 1 else results


def _text_of(block: dict[str, Any]) -> str:
    """What is not text is named, so that the agent knows that there was more."""
    if isinstance(text := block.get("resource", block).get("text"), str):
        return text
    if block.get("type") == "resource_link":
        return f"{block['name']}: {block['uri']}"
    return f"[{block.get('type', 'content')} left out]"


def _as_data(text: str) -> Any:
    """Older servers put JSON in their text. As data, the checks can tell one item's price from another's."""
    return read_json_or_raw(text) if text.lstrip().startswith(("{", "[")) else text


# A schema from a configuration file has not been through an import, so it is made plain here too.
KIND = ToolKind(parameters=lambda row: sanitize_schema(row.input_schema), call=_call)
