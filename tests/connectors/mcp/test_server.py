"""Who may call /mcp, what they are shown, and what is refused."""

import logging
import threading

import pytest
from django.db import OperationalError
from django.db.backends.signals import connection_created
from django.test import Client
from django.utils import timezone

from conversations.engine.trials import start_trial
from conversations.models import Agent, Experiment, ToolCall
from scenarios.models import CustomTool, McpServer, Scenario
from scenarios.publishing import freeze_draft
from scenarios.tools.definitions import TOOLS
from tests.support.hotel import make_scenario, post

KEY = "a-fixed-key-of-24-or-more-characters"


def rpc(bearer, method, headers=None, **params):
    return post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, token=bearer, headers=headers)


def call(bearer, name, **arguments):
    result = rpc(bearer, "tools/call", name=name, arguments=arguments).json()["result"]
    assert not result["isError"]
    return result["structuredContent"]


@pytest.fixture
def chat(hotel):
    hotel.configure_agent(mcp_key=KEY)
    chat = hotel.chat()
    chat.say("Oi")
    return chat


def test_wrong_credentials_are_told_what_to_send(hotel, chat):
    Agent.objects.create(slug="keyless", name="Keyless", kind="faq")
    token = chat.turn["token"]
    for header in ["", "Bearer", "Bearer  ", f"Bearer {KEY[:-1]}", f"Bearer {token}x", f"Basic {KEY}", "Bearer é"]:
        response = rpc(None, "tools/list", {"Authorization": header})
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer"), header
        assert "MCP key" in response.json()["error"]["message"]
    assert rpc(hotel.key, "tools/list").status_code == 401


def test_a_key_lists_every_tool_that_its_inboxes_could_come_to_run(hotel, chat):
    server = McpServer.objects.create(slug="s", name="S", url=hotel.agent.url)
    hotel.inbox.mcp_servers.add(server)
    for name in ("live", "draft", "arm", "trial", "elsewhere"):
        CustomTool.objects.create(slug=name, name=name, kind="mcp", server=server, remote_name=name)
    hotel.inbox.scenarios.add(make_scenario("spa", tools=["live"]))
    Scenario.objects.filter(slug="spa").update(tools=["draft"])
    a, b = hotel.inbox.default_scenario, make_scenario("b", tools=["arm"])
    arms = {"scenario_a": a, "scenario_b": b, "version_a": a.versions.get(), "version_b": b.versions.get()}
    Experiment.objects.create(slug="e", name="E", inbox=hotel.inbox, created_at=timezone.now(), **arms)
    Scenario.objects.filter(slug="b").update(tools=[], live_version=None)
    draft = freeze_draft(make_scenario("new", tools=["trial"]), now=timezone.now())
    start_trial(hotel.inbox, draft=draft, now=timezone.now())
    make_scenario("unused", tools=["elsewhere"])

    tools = rpc(KEY, "tools/list").json()["result"]["tools"]

    assert [tool["name"] for tool in tools] == [
        *(name for name, tool in TOOLS.items() if not tool.comes_with_inbox),
        "arm",
        "draft",
        "live",
        "trial",
    ]
    assert "turn_token" not in TOOLS["faq_lookup"].parameters["properties"]
    assert call(KEY, "live", turn_token=chat.turn["token"])["error"]["code"] == "tool_not_allowed"


def test_a_key_needs_the_token_of_one_of_its_own_turns(chat):
    token = chat.turn["token"]
    other = Agent.objects.create(slug="other", name="Other", kind="faq", mcp_key=KEY.upper())
    for key, given in [(KEY, None), (KEY, ""), (KEY, [token]), (KEY, token[:-1]), (KEY, KEY), (other.mcp_key, token)]:
        assert call(key, "handoff", turn_token=given)["error"]["code"] == "bad_token"
    assert not ToolCall.objects.exists()

    other.mcp_key = KEY
    other.save()
    assert call(KEY, "faq_lookup", query="garagem", turn_token=f" {token}\n")["ok"]


def test_refusals_and_failures_are_ordinary_results(chat, monkeypatch):
    token = chat.turn["token"]
    assert call(token, "faq_lookup", query=5)["error"]["code"] == "bad_arguments"
    assert call(token, "made_up\x00", text="\ud800")["error"]["code"] == "tool_not_allowed"
    assert call(token, "add_label", label=" ")["error"]["code"] == "tool_failed"
    chat.reply("Olá!")
    assert call(token, "faq_lookup", query="garagem")["error"]["code"] == "attempt_closed"

    def database_is_away(*args, **kwargs):
        raise OperationalError

    monkeypatch.setattr("conversations.tools.gateway.locked", database_is_away)
    assert call(token, "faq_lookup", query="garagem")["error"]["code"] == "unavailable"


def test_a_token_is_neither_stored_nor_logged(chat, caplog):
    caplog.set_level(logging.DEBUG)
    token = chat.turn["token"]
    call(KEY, "faq_lookup", query=f"garagem {token}", turn_token=token)
    call(token, "faq_lookup", query="garagem", turn_token=token)
    call(KEY, token, turn_token=token, nested={token: [token]})
    rpc(KEY, "tools/call", arguments={"turn_token": token})

    assert [row.status for row in ToolCall.objects.all()] == ["ok", "ok", "refused"]
    assert token.partition(".")[2] not in f"{list(ToolCall.objects.values())} {caplog.text}"


def test_other_hosts_and_origins_and_outsize_requests_are_refused(chat, settings):
    assert rpc(KEY, "ping", {"Origin": settings.PUBLIC_URL}).status_code == 200
    assert rpc(KEY, "ping", {"Origin": "http://elsewhere.test"}).status_code == 403
    assert rpc(KEY, "ping", {"Host": "elsewhere.test"}).status_code == 400
    assert Client().get("/mcp/", headers={"Authorization": f"Bearer {KEY}"}).status_code == 405
    assert rpc(KEY, "ping", text="x" * settings.MAX_REQUEST_BYTES).status_code == 413
    assert "levels deep" in post("/mcp", b"[" * 100 + b"]" * 100, token=KEY).json()["error"]["message"]
    for body in (b"", b"\xff", b"{", b"[]", b"7", b"{}"):
        assert post("/mcp", body, token=KEY).status_code == 400, body


def test_a_request_for_a_stream_is_refused_rather_than_holding_a_thread(chat):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "subscriptions/listen"}
    response = rpc(KEY, "subscriptions/listen", headers, _meta=meta, notifications={"toolsListChanged": True})
    assert response.json()["error"]["code"] == -32601


def test_a_call_opens_no_connection_of_its_own(chat):
    opened = []

    def note(**_):
        opened.append(threading.current_thread())

    connection_created.connect(note)
    try:
        assert call(chat.turn["token"], "faq_lookup", query="garagem")["ok"]
    finally:
        connection_created.disconnect(note)
    assert opened == []
