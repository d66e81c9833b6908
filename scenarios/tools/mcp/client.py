"""Lists and calls a server's tools with the official SDK. Each use is a connection of its own."""

from collections.abc import Awaitable, Callable
from typing import Any, Generic, TypeVar, cast

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from plumbing.database import release_connection
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.json_input import read_json
from scenarios.http_calls.headers import Scrubber
from scenarios.models import McpServer
from scenarios.tools.mcp.advice import NotMcp
from scenarios.tools.mcp.transport import Transport

Result = TypeVar("Result")

_SECONDS_TO_LIST = 15
_MOST_PAGES = 20
_MOST_TOOLS = 500
_MOST_BYTES = 4 * 1024 * 1024  # Of one answer on the wire, which may hold a result twice and pictures beside it.
_REFUSED_UNRUN = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)


def list_tools(server: McpServer) -> list[dict[str, Any]]:
    """As they are on the wire. Raises `OutboundError`."""

    async def every_page(client: Client) -> list[types.Tool]:
        tools, cursor = [], None
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if len(tools) > _MOST_TOOLS:
                break
            if not (cursor := page.next_cursor):
                return tools
        message = f"The server lists more than {_MOST_TOOLS} tools or {_MOST_PAGES} pages of them."
        raise OutboundError(message, is_permanent=True)

    return [_plain(tool, server) for tool in _Connection(server, every_page, _SECONDS_TO_LIST).run()]


def call_tool(
    server: McpServer, name: str, arguments: dict[str, Any], *, meta: dict[str, Any], seconds: float
) -> dict[str, Any]:
    """The result as it is on the wire. Raises `OutboundError`."""

    async def call(client: Client) -> types.CallToolResult:
        return await client.call_tool(name, arguments, meta=cast(types.RequestParamsMeta, meta))

    return _plain(_Connection(server, call, seconds).run(), server)


def _plain(answer: types.Tool | types.CallToolResult, server: McpServer) -> dict[str, Any]:
    scrub = Scrubber(server.headers.values())
    try:
        return scrub(read_json(answer.model_dump_json(by_alias=True, exclude_unset=True)))
    except ValueError as error:
        raise OutboundError(str(error), is_permanent=True, may_have_arrived=True) from None


class _Connection(Generic[Result]):
    def __init__(self, server: McpServer, work: Callable[[Client], Awaitable[Result]], seconds: float) -> None:
        self._server, self._work, self._seconds = server, work, seconds
        self._scrub = Scrubber(server.headers.values())
        self._transport = Transport(headers=server.headers, hide=self._scrub, seconds=seconds, max_bytes=_MOST_BYTES)
        self._is_connected = False
        self._results: list[Result] = []

    def run(self) -> Result:
        release_connection()
        try:
            anyio.run(self._run)
        except Exception as error:
            if not self._results:  # Otherwise only closing the session failed.
                failure = self._explain(error)
                failure.may_have_arrived &= self._is_connected
                raise failure from None
        return self._results[0]

    async def _run(self) -> None:
        with anyio.fail_after(self._seconds):
            async with (
                httpx2.AsyncClient(transport=self._transport, trust_env=False) as http,
                Client(
                    streamable_http_client(self._server.url, http_client=http, max_sse_event_size=None),
                    client_info=types.Implementation(name="roteiro", version="1"),
                    validate_tool_results=False,  # That would run the server's own schema, patterns and all.
                    cache=None,
                ) as client,
            ):
                self._is_connected = True
                self._results.append(await self._work(client))

    def _explain(self, error: BaseException) -> OutboundError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, OutboundError):
            return error
        if self._transport.failure:
            return self._transport.failure
        if isinstance(error, TimeoutError):
            return OutboundTimeout(self._seconds)
        if isinstance(error, MCPError) and self._is_connected:
            message = f"The server answered with an error: {self._scrub(error.message)[:300]}"
            return OutboundError(message, is_permanent=True, may_have_arrived=error.code not in _REFUSED_UNRUN)
        return NotMcp()
