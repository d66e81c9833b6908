"""One deadline covers a whole exchange, however slowly the far end keeps it alive."""

import socket
import threading
from contextlib import contextmanager, suppress

import pytest

from conversations.models import Agent
from plumbing import http
from scenarios.models import McpServer, Provider
from scenarios.tools.mcp.client import call_tool
from tests.support.peers import completion, running_peer

HEADERS = b"HTTP/1.1 200 OK\r\nX-Slow: "
BODY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 100000\r\n\r\n"


@contextmanager
def dripping(opening):
    """Yields its URL, and an event that is set when the caller hangs up. It ends only then, or with the test."""
    hung_up, is_over = threading.Event(), threading.Event()

    def drip(server):
        with suppress(OSError), server.accept()[0] as caller:
            caller.recv(1_000_000)
            caller.sendall(opening)
            while not is_over.wait(0.02):
                caller.sendall(b" ")
        hung_up.set()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=drip, args=[server], daemon=True).start()
        (limit := threading.Timer(20, is_over.set)).start()
        try:
            yield f"http://127.0.0.1:{server.getsockname()[1]}", hung_up
            assert not is_over.is_set(), "the caller never gave up"
        finally:
            limit.cancel()
            is_over.set()


@pytest.mark.parametrize("opening", [HEADERS, BODY])
def test_a_dripped_answer_times_out(opening):
    with dripping(opening) as (url, _hung_up), pytest.raises(http.OutboundTimeout) as failure:
        http.request("POST", url, body=b"{}", timeout=0.3)
    assert failure.value.may_have_arrived


def test_a_dripping_proxy_times_out(monkeypatch):
    with dripping(HEADERS) as (url, _hung_up):
        monkeypatch.setenv("http_proxy", url)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setattr(http, "client", http.client.__wrapped__)
        with pytest.raises(http.OutboundTimeout):
            http.request("GET", "http://channel.test/", timeout=0.3)


def test_a_name_that_is_never_resolved_times_out(monkeypatch):
    is_over = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: is_over.wait(20) and [])
    with pytest.raises(http.OutboundTimeout) as failure:
        http.request("GET", "http://localhost/", timeout=0.1)
    is_over.set()
    assert not failure.value.may_have_arrived


@pytest.mark.parametrize("opening", [HEADERS, BODY])
def test_the_mcp_client_leaves_no_thread_reading_a_dripped_answer(opening):
    with dripping(opening) as (url, hung_up):
        with pytest.raises(http.OutboundTimeout):
            call_tool(McpServer(url=url), "stock", {}, meta={}, seconds=1)
        assert hung_up.wait(30)


@pytest.mark.one_database
def test_the_fallback_is_asked_when_a_provider_drips_its_headers(hotel):
    with dripping(HEADERS) as (url, _hung_up), running_peer() as fallback:
        fallback.script = [completion("Olá!")]
        providers = {
            role: Provider.objects.create(slug=role, name=role, base_url=address, model="m", timeout_seconds=seconds)
            for role, address, seconds in [("provider", url, 1), ("fallback_provider", fallback.url, 30)]
        }
        hotel.configure(agent=Agent.objects.create(slug="llm", name="LLM", kind="llm", **providers))
        chat = hotel.chat()
        chat.say("oi")
    assert chat.heard() == ["Olá!"]
