"""Runs the SDK, which is asynchronous, for one request of a threaded server.

`sync_to_async` hands database work back to the request's own thread, so no other thread opens a connection.
"""

import json
import logging
from collections.abc import Mapping, MutableMapping
from typing import Any

import anyio
from asgiref.sync import async_to_sync, sync_to_async
from django.http import HttpResponse
from django.utils import timezone
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from connectors.mcp.callers import Caller
from conversations.agents.base import ToolOutcome

logger = logging.getLogger(__name__)

_UNAVAILABLE = ToolOutcome(error_code="unavailable", error="Roteiro could not finish this call. Hand off.")


def handle_request(caller: Caller, headers: Mapping[str, str], body: bytes) -> HttpResponse:
    # Only the protocol's own headers go on. As in the API, a forgotten Content-Type or Accept is no error.
    passed = {name.lower(): value for name, value in headers.items() if name.lower().startswith("mcp-")}
    passed |= {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    return async_to_sync(_exchange)(_server_for(caller), passed, body)


def _server_for(caller: Caller) -> Server[Any]:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return await sync_to_async(_list_tools)(caller)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await sync_to_async(_call_tool)(caller, params.name, params.arguments or {})

    return Server(
        "roteiro",
        version="1",
        title="Roteiro",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda name: None,  # The gateway checks arguments, so a call needs no listing first.
    )


def _list_tools(caller: Caller) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=caller.schema_of(tool),
                annotations=types.ToolAnnotations(read_only_hint=not tool.changes_something),
            )
            for tool in caller.tools()
        ]
    )


def _call_tool(caller: Caller, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    """Never `isError`, and never raises: after three of either, Hermes drops the server for every conversation."""
    try:
        outcome = caller.call(name, arguments, now=timezone.now())
    except Exception:
        logger.exception("A tool call over MCP could not be finished")
        outcome = _UNAVAILABLE
    result = outcome.as_json()
    text = types.TextContent(text=json.dumps(result, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=result)


async def _exchange(server: Server[Any], headers: Mapping[str, str], body: bytes) -> HttpResponse:
    response = HttpResponse()
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> dict[str, Any]:
        if not unread:
            await anyio.sleep_forever()  # All that could follow is a disconnection, which WSGI does not report.
        return unread.pop()

    async def send(message: MutableMapping[str, Any]) -> None:
        if message["type"] == "http.response.start":
            response.status_code = message["status"]
            for name, value in message["headers"]:
                response[name.decode("latin-1")] = value.decode("latin-1")
        else:
            response.write(message.get("body", b""))

    raw_headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b"", "headers": raw_headers}
    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True, max_request_body_size=len(body))
    async with manager.run():
        await manager.handle_request(scope, receive, send)
    return response
