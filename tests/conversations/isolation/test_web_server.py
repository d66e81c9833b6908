"""Idle clients, and agents whose tool hangs, leave the real server free for others."""

import logging
import socket
import threading
from contextlib import ExitStack

import pytest
import waitress.server

from benchmarks.stage.client import message, messages_path, post_signed, post_with_token, request
from config.operations.log_privacy import safe_message
from plumbing.web_server import CONNECTION_LIMIT
from tests.support.machine import wait_for
from tests.support.peers import HANG, running_peer
from tests.workbench.configuration.commands import SECRET

pytestmark = pytest.mark.one_database

CONFIGURATION = """
format: 1
agents: [{{slug: outside, kind: webhook, url: "{agent}", secret: "{secret}"}}]
tools: [{{slug: stock, description: Lists the stock., method: GET, url: "{tool}", timeout_seconds: 45}}]
scenarios: [{{slug: shop, instructions: Sell., tools: [stock]}}]
inboxes:
  - {{slug: shop, channel: webhook, secret: "{secret}", delivery_url: "{agent}", agent: outside,
     default_scenario: shop, debounce_seconds: 0}}
"""


def test_new_clients_are_served_behind_idle_connections_and_hanging_tool_calls(installation):
    def call_the_tool(dispatch):
        url, token = f"{dispatch.json['tools_url']}/stock", dispatch.json["token"]
        threading.Thread(target=post_with_token, args=[url, {"arguments": {}}], kwargs={"token": token}).start()

    installation.env["ROTEIRO_WEB_THREADS"] = "2"
    with running_peer() as agent, running_peer() as tool, ExitStack() as idle:
        agent.otherwise, tool.otherwise = call_the_tool, HANG
        installation.serve_with(CONFIGURATION.format(agent=agent.url, tool=tool.url, secret=SECRET), staff={})
        for number in range(4):
            post_signed(installation.url + messages_path("shop"), message("m", f"c{number}", "Hello"), secret=SECRET)
        wait_for(lambda: len(tool.requests) == 4, "more calls than there are web threads")
        for number in range(CONNECTION_LIMIT + 20):
            client = idle.enter_context(socket.create_connection(("127.0.0.1", installation.port)))
            client.sendall(b"GET /healthz HT" if number % 2 else b"")
        assert request("GET", f"{installation.url}/healthz", timeout=20).status == 200


def test_the_log_quotes_a_librarys_message_that_is_written_in_pieces():
    text = "total open connections reached the connection limit, no longer accepting new connections"
    assert safe_message(logging.LogRecord("waitress", 30, waitress.server.__file__, 1, text, (), None)) == text
