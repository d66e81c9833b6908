"""The client for all outbound HTTP. It owns deadlines, size limits, redirects, address rules and what to retry."""

import json
import math
import re
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.message import Message
from email.utils import collapse_rfc2231_value, parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2
from django.conf import settings
from django.utils import timezone

from plumbing.database import release_connection
from plumbing.ip_addresses import is_link_local, is_on_host, is_public, parse_address
from plumbing.signatures import sign
from plumbing.text import storable
from plumbing.url_secrets import tokens_in

_TEMPORARY_STATUSES = {408, 409, 425, 429}
_GAVE_UP_MIDWAY = {500, 502, 504, 520, 524}  # The last two are Cloudflare's.
_EXCERPT_CHARACTERS = 300
_MOST_REDIRECTS = 5  # As many as RFC 9309 asks for.
_WRITE_BYTES = 16 * 1024

_deadline: ContextVar[float] = ContextVar("deadline")  # Of the exchange that this thread is in.


class OutboundError(Exception):
    """A call that failed. The message is for staff and never holds the URL, which may carry a secret."""

    def __init__(
        self,
        message: str,
        *,
        is_permanent: bool,
        retry_after: float | None = None,
        status: int | None = None,
        may_have_arrived: bool = False,
        is_about_one_message: bool = False,
        answer: str = "",
    ) -> None:
        super().__init__(storable(message))
        self.is_permanent = is_permanent
        self.retry_after = retry_after
        self.status = status  # None when there was no answer.
        self.may_have_arrived = may_have_arrived  # The far end may have acted on the request all the same.
        self.is_about_one_message = is_about_one_message  # Or about its recipient: the far end works for the others.
        self.answer = answer  # The whole body of a refusal, to parse. It may quote a secret, so never show it.


class OutboundTimeout(OutboundError):
    def __init__(self, seconds: float, *, may_have_arrived: bool = True) -> None:
        super().__init__(f"No answer within {seconds:.0f} s.", is_permanent=False, may_have_arrived=may_have_arrived)


class AddressRefused(OutboundError):
    def __init__(self, message: str) -> None:
        super().__init__(message, is_permanent=True)


class AnswerTooLarge(OutboundError):
    def __init__(self, max_bytes: int) -> None:
        super().__init__(f"The answer is over {max_bytes} bytes.", is_permanent=True, may_have_arrived=True)


class TooManyRedirects(OutboundError):
    def __init__(self) -> None:
        super().__init__(f"The address redirects more than {_MOST_REDIRECTS} times.", is_permanent=True)


@dataclass(frozen=True)
class OutboundResponse:
    status: int
    body: bytes
    content_type: str = ""  # In lower case, without its parameters.
    charset: str = "utf-8"  # The one stated, if Python knows it.
    states_charset: bool = False
    url: str = field(default="", repr=False)  # After any redirects.
    file_name: str = ""  # The one that the server suggests.


@cache
def client(*, only_public: bool = False) -> httpx2.Client:
    """The shared client. Its time-out runs from the name's look-up to the last byte, and it keeps no cookies."""
    made = httpx2.Client(
        follow_redirects=False,
        # Compression is declined because the size limit counts bytes on the wire.
        headers={"User-Agent": "Roteiro", "Accept-Encoding": "identity"},
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=2),
        mounts={"all://localhost": None, "all://127.0.0.1": None},  # Never through a proxy.
        event_hooks={"request": [_before_request], "response": [_bound_response]},
    )
    if only_public:
        made._mounts.clear()  # A proxy would look the name up itself, out of our sight.
    for transport in filter(None, [made._transport, *made._mounts.values()]):
        # httpx has no public way to pass httpcore its backend.
        transport._pool._network_backend = _Backend(only_public)  # type: ignore[attr-defined]
    return made


def post_signed(
    url: str, payload: Mapping[str, Any], *, secret: str, webhook_id: str, timeout: float
) -> OutboundResponse:
    """POST a Standard Webhook. Anything but a 2xx raises `OutboundError`."""
    body = json_body(payload)
    headers = sign(secret=secret, webhook_id=webhook_id, body=body, now=timezone.now())
    return request("POST", url, body=body, headers=headers, timeout=timeout)


def json_body(payload: Any) -> bytes:
    return json.dumps(payload, ensure_ascii=False).encode()


def multipart_body(
    fields: Mapping[str, str], files: Mapping[str, tuple[str, bytes, str]]
) -> tuple[bytes, dict[str, str]]:
    """A form's body and its header. Each file is a name, its bytes and their media type."""
    encoded = httpx2.Request("POST", "/", data=fields, files=files)
    return encoded.read(), {"Content-Type": encoded.headers["Content-Type"]}


def request(
    method: str,
    url: str,
    *,
    timeout: float,
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    secret: str | Callable[[str], str] = "",
    max_bytes: int | None = None,
    only_public: bool = False,
) -> OutboundResponse:
    """Anything but a 2xx raises `OutboundError`, whose message has `secret` taken out.

    A body is JSON unless `headers` say otherwise. For several secrets, pass a function that takes them out of a text.
    Set `only_public` for a URL that no administrator chose.
    """
    if timeout <= 0:  # The caller's deadline passed while this process was frozen or overloaded.
        raise OutboundTimeout(0, may_have_arrived=False)
    headers = {**({"Content-Type": "application/json"} if body is not None else {}), **(headers or {})}
    try:
        response = (client(only_public=True) if only_public else client()).request(
            method, url, content=body, headers=headers, timeout=timeout, extensions={"max_bytes": max_bytes}
        )
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise transport_error(error, timeout) from None
    if not response.is_success:
        raise status_error(response, secret=secret)
    return _read_response(response)


def download(
    url: str,
    *,
    own_url: str,
    timeout: float,
    max_bytes: int,
    headers: Mapping[str, str] | None = None,
    check_url: Callable[[str], None] | None = None,
) -> OutboundResponse:
    """GET an untrusted URL, if it is public or on the host of `own_url` (which may be "").

    A few redirects are followed, each under the same rule. `check_url` is called before each request, and may raise.
    """
    deadline = time.monotonic() + timeout
    for _ in range(_MOST_REDIRECTS + 1):
        if check_url:
            check_url(url)
        if (seconds_left := deadline - time.monotonic()) <= 0:
            raise OutboundTimeout(timeout)
        fetcher = client() if is_on_host(url, own_url) else client(only_public=True)
        try:
            response = fetcher.get(url, headers=headers, timeout=seconds_left, extensions={"max_bytes": max_bytes})
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise transport_error(error, timeout) from None
        except ValueError:  # From a host that cannot be encoded.
            raise OutboundError("The address is malformed.", is_permanent=True) from None
        if response.is_success:
            return replace(_read_response(response), url=url, file_name=_suggested_file_name(response))
        if response.next_request is None:
            raise status_error(response)
        url = str(response.next_request.url)
    raise TooManyRedirects


def check_addresses(addresses: Iterable[str], *, only_public: bool = False) -> None:
    """One bad address among those of a name refuses them all."""
    for address in addresses:
        if is_link_local(address):
            raise AddressRefused("The address is link-local, and those are never called.")
        if only_public and not is_public(address):
            raise AddressRefused("The address is neither public nor on the channel's own host.")


def _read_response(response: httpx2.Response) -> OutboundResponse:
    content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    charset, states_charset = response.encoding or "utf-8", response.encoding == response.charset_encoding
    return OutboundResponse(response.status_code, response.content, content_type, charset, states_charset)


def _suggested_file_name(response: httpx2.Response) -> str:
    """`filename*`, which keeps accents, comes after the plain `filename` where there are both."""
    message = Message()
    message["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    names = [value for key, value in message.get_params([], "Content-Disposition") if key == "filename"]
    return storable(collapse_rfc2231_value(names[-1])) if names else ""


def transport_error(error: BaseException, timeout: float) -> OutboundError:
    if isinstance(error, OutboundError):
        return error
    was_sent = not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.PoolTimeout)
    if isinstance(error, httpx2.TimeoutException):
        return OutboundTimeout(timeout, may_have_arrived=was_sent)
    if isinstance(error, httpx2.InvalidURL | httpx2.LocalProtocolError | httpx2.UnsupportedProtocol | UnicodeError):
        return OutboundError("The address or a header is malformed.", is_permanent=True)
    message = f"Could not connect: {error or type(error).__name__}"
    return OutboundError(message, is_permanent=False, may_have_arrived=was_sent)


def status_error(response: httpx2.Response, *, secret: str | Callable[[str], str] = "") -> OutboundError:
    status = response.status_code
    detail = "Redirects are not followed; use the final address." if 300 <= status < 400 else response.text
    for token in tokens_in(str(response.request.url)):  # As in "Cannot POST /hooks/…".
        detail = detail.replace(token, "…")
    if secret:  # Some servers quote the key that they refuse.
        detail = secret(detail) if callable(secret) else detail.replace(secret, "…")
    return OutboundError(
        f"HTTP {status}. {' '.join(detail.split())[:_EXCERPT_CHARACTERS]}".strip(),
        is_permanent=status < 500 and status not in _TEMPORARY_STATUSES,
        retry_after=_seconds_until(response.headers.get("Retry-After", ""), timezone.now()),
        status=status,
        may_have_arrived=status in _GAVE_UP_MIDWAY,
        answer=response.text,
    )


def _seconds_until(retry_after: str, now: datetime) -> float | None:
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(retry_after) - now).total_seconds()
        except (TypeError, ValueError):
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def _before_request(request: httpx2.Request) -> None:
    check_addresses([request.url.host])  # Through a proxy, this is all that can be checked.
    release_connection()
    request.extensions["deadline"] = time.monotonic() + request.extensions["timeout"]["read"]
    _deadline.set(request.extensions["deadline"])


def _bound_response(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.SyncByteStream)
    is_packed = re.search("gzip|deflate|br|zstd", response.headers.get("Content-Encoding", "").lower())
    if is_packed and response.request.extensions.get("max_bytes"):  # It could unpack to any size.
        message = "The answer is compressed, though it was asked not to be."
        raise OutboundError(message, is_permanent=True, may_have_arrived=True)
    response.stream = _BoundedStream(response.stream, response.request)


class _Backend:
    """Looks a name up once and connects to what it checked, so a second answer from DNS cannot slip in."""

    def __init__(self, only_public: bool) -> None:
        self._only_public = only_public

    def connect_tcp(self, host: str, port: int, timeout: float | None = None, **options: Any) -> "_TimedSocket":
        import httpcore2  # Slow to import, and most commands call nothing.

        def connect(address: str, *, untried: int) -> _TimedSocket:
            seconds = _seconds_left(httpcore2.ConnectTimeout) / untried
            return _TimedSocket(httpcore2.SyncBackend().connect_tcp(address, port, seconds, **options))

        try:
            *others, last = addresses = _resolve(host, port, _seconds_left(httpcore2.ConnectTimeout))
        except TimeoutError:
            raise httpcore2.ConnectTimeout from None
        except (OSError, UnicodeError, OverflowError) as error:
            raise httpcore2.ConnectError(str(error)) from None
        check_addresses(addresses, only_public=self._only_public)
        for tried, address in enumerate(others):
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return connect(address, untried=len(addresses) - tried)
        return connect(last, untried=1)


def _resolve(host: str, port: int, seconds: float) -> list[str]:
    """The resolver takes no time-out, so a name is looked up in a thread that can be left behind."""
    found = Future[list[str]]()

    def look_up() -> None:
        try:
            entries = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            found.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in entries)))
        except Exception as error:
            found.set_exception(error)

    if parse_address(host):
        look_up()
    else:
        threading.Thread(target=look_up, name="resolver", daemon=True).start()
    return found.result(seconds)


def _seconds_left(timeout_error: type[Exception]) -> float:
    if (seconds := _deadline.get() - time.monotonic()) <= 0:
        raise timeout_error
    return seconds


class _TimedSocket:
    """httpcore gives each read and write the whole time-out afresh, so a far end could drip bytes for ever."""

    def __init__(self, stream: Any) -> None:
        import httpcore2

        self._stream, self._errors = stream, httpcore2
        self.close, self.get_extra_info = stream.close, stream.get_extra_info

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _seconds_left(self._errors.ReadTimeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), _WRITE_BYTES):
            self._stream.write(buffer[start : start + _WRITE_BYTES], _seconds_left(self._errors.WriteTimeout))

    def start_tls(self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None) -> Any:
        seconds = _seconds_left(self._errors.ConnectTimeout)
        return _TimedSocket(self._stream.start_tls(ssl_context, server_hostname, seconds))


class _BoundedStream(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, request: httpx2.Request) -> None:
        self._stream = stream
        self._request = request

    def __iter__(self) -> Iterator[bytes]:
        size, limit = 0, self._request.extensions.get("max_bytes") or settings.MAX_REQUEST_BYTES
        chunks = iter(self._stream)
        while True:
            _deadline.set(self._request.extensions["deadline"])  # The MCP client reads each piece in another thread.
            if (chunk := next(chunks, None)) is None:
                return
            size += len(chunk)
            if size > limit:
                raise AnswerTooLarge(limit)
            yield chunk

    def close(self) -> None:
        self._stream.close()
