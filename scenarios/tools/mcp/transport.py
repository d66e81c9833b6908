"""Carries the SDK's asynchronous requests through `plumbing.http`, so that its address rules and limits hold."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import TypeVar

import httpx2
from anyio import to_thread

from plumbing import http

Result = TypeVar("Result")

_SECONDS_TO_END_SESSION = 1.0


class Transport(httpx2.AsyncBaseTransport):
    def __init__(self, *, headers: dict[str, str], hide: Callable[[str], str], seconds: float, max_bytes: int) -> None:
        self._headers, self._hide, self._seconds, self._max_bytes = headers, hide, seconds, max_bytes
        self._deadline = time.monotonic() + seconds
        # Of the latest request. The SDK swallows some failures, and reports others without their cause.
        self.failure: http.OutboundError | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # A connection lasts for one call, and has no use for the server's news.
        if request.method == "DELETE":
            await to_thread.run_sync(self._end_session, request, abandon_on_cancel=True)
            return httpx2.Response(204)
        self.failure = None
        seconds_left = max(self._deadline - time.monotonic(), 0.001)
        response = await self.in_thread(lambda: self._send(request, seconds_left))
        if response.is_success:
            return httpx2.Response(response.status_code, headers=response.headers, stream=_Body(response, self))
        body = await self.in_thread(response.read)
        self.failure = http.status_error(response, secret=self._hide)
        if response.status_code < 400:  # The SDK would follow it.
            raise self.failure
        # An old server refuses the first, modern request, and the SDK then tries the old way.
        return httpx2.Response(response.status_code, headers=response.headers, content=body)

    async def in_thread(self, work: Callable[[], Result]) -> Result:
        try:
            return await to_thread.run_sync(work, abandon_on_cancel=True)
        except (http.OutboundError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            self.failure = http.transport_error(error, self._seconds)
            raise self.failure from None

    def _send(self, request: httpx2.Request, seconds: float) -> httpx2.Response:
        protocol = ("accept", "content-type", "last-event-id")
        headers = httpx2.Headers(self._headers)
        headers.update({name: text for name, text in request.headers.items() if name in protocol or name[:4] == "mcp-"})
        outgoing = http.client().build_request(
            request.method,
            request.url,
            headers=headers,
            content=request.content,
            timeout=seconds,
            extensions={"max_bytes": self._max_bytes},
        )
        return http.client().send(outgoing, stream=True)

    def _end_session(self, request: httpx2.Request) -> None:
        """A courtesy, whose failure takes nothing from the answer."""
        with suppress(http.OutboundError, httpx2.HTTPError):
            self._send(request, _SECONDS_TO_END_SESSION).close()


class _Body(httpx2.AsyncByteStream):
    """Read piece by piece, since a server may keep its stream of events open after the answer."""

    def __init__(self, response: httpx2.Response, transport: Transport) -> None:
        self._response, self._transport = response, transport

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = self._response.iter_raw()
        while chunk := await self._transport.in_thread(lambda: next(chunks, b"")):
            yield chunk

    async def aclose(self) -> None:
        self._response.close()
