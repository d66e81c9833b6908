"""Tools of other people's servers: imported in the admin, and used in a turn."""

import html
import json
import re

import pytest
from django.core.exceptions import ValidationError

from conversations.models import ToolCall
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, McpServer
from tests.scenarios.tools.mcp.upstreams import SHOP_KEY, listed, running_shop, speaking_mcp
from tests.support.hotel import make_scenario
from tests.support.peers import HANG, Answer, running_peer

pytestmark = pytest.mark.one_database


@pytest.fixture
def peer():
    with running_peer() as peer:
        yield peer


@pytest.fixture
def server(hotel, peer):
    return McpServer.objects.create(slug="far", name="Far", url=peer.url, api_key="hush-91", key_header="X-API-Key")


def tick_everything(page):
    """What a browser posts when each tool is ticked and nothing else is touched."""
    return {
        "tool": re.findall(r'name="tool" value="(\w+)"', page.text),
        "changes_something": re.findall(r'name="changes_something" value="(\w+)" checked', page.text),
    }


def import_everything(boss, server):
    url = page_url(server, "tools")
    assert boss.post(url, tick_everything(boss.get(url))).status_code == 302


def chat_with(hotel, *tools):
    hotel.inbox.mcp_servers.set(McpServer.objects.all())
    hotel.configure(default_scenario=make_scenario("shop", tools=list(tools)))
    chat = hotel.chat()
    chat.say("Quanto custa a toalha?")
    return chat


def outcome_of(hotel, peer, server, answer, **fields):
    peer.otherwise = speaking_mcp({"tools/call": answer})
    CustomTool.objects.create(slug="far", name="Far", kind="mcp", server=server, remote_name="far.do", **fields)
    return chat_with(hotel, "far").tool("far", context="x").json()


@pytest.mark.parametrize("only_old_protocol", [False, True])
def test_a_real_servers_tool_is_imported_used_in_a_turn_and_counts_as_evidence(hotel, boss, only_old_protocol):
    with running_shop(only_old_protocol=only_old_protocol) as (url, orders):
        page = boss.post(list_url(McpServer, "add"), {"name": "Shop", "url": url, "api_key": SHOP_KEY}, follow=True)
        assert "The server offers 2 tools" in page.text
        ticked = tick_everything(page)
        assert ticked["changes_something"] == ticked["tool"], "The server's word that a tool only reads is not enough."
        changing = [offer.digest for offer in page.context["new"] if not offer.is_read_only]
        boss.post(page.wsgi_request.path, ticked | {"changes_something": changing})
        imported = CustomTool.objects.order_by("slug").values_list("slug", "name", "changes_something")
        assert list(imported) == [("place_order", "place_order", True), ("price_of", "Price of an item", False)]
        test_page = page_url(CustomTool.objects.get(slug="price_of"), "test")
        assert "R$ 37,50" in boss.post(test_page, {"argument-item": "toalha"}).text

        chat = chat_with(hotel, "price_of", "place_order")
        assert chat.reply("A toalha custa R$ 37,50.") == "retry"
        assert chat.tool("price_of", item="toalha").json()["result"] == {"item": "toalha", "price": "R$ 37,50"}
        failed = chat.tool("price_of", item="piano").json()["error"]
        assert failed["code"] == "tool_failed"
        assert "We do not sell piano." in failed["message"]
        assert chat.tool("place_order", lines=[{"item": "toalha"}]).json()["error"]["code"] == "bad_arguments"
        for _ in range(2):
            assert chat.tool("place_order", lines=[{"item": "toalha", "quantity": 1}]).json()["ok"]

    assert orders == [[{"item": "toalha", "quantity": 1}]]
    assert chat.reply("A toalha custa R$ 37,50.") == "accepted"
    assert chat.heard() == ["A toalha custa R$ 37,50."]


def test_a_failed_connection_says_what_to_change(boss, peer, server):
    for answer, advice in [
        (Answer(401, b"hush-91 is no key"), "Check the server's key"),
        (Answer(404), "usually ends in /mcp"),
        (Answer(200, b"<html>", {"Content-Type": "text/html"}), "not as an MCP server"),
        (Answer(200, {"hello": "hush-91"}), "not as an MCP server"),
        (Answer(307, headers={"Location": "/moved"}), "Use the final address"),
        (Answer(200, b"x", {"Content-Encoding": "gzip"}), "compressed"),
    ]:
        peer.otherwise = answer
        page = html.unescape(boss.get(page_url(server, "tools")).text)
        assert advice in page
        assert "hush-91" not in page
    assert {(request.path, request.headers["x-api-key"]) for request in peer.requests} == {("/", "hush-91")}


def test_every_page_of_tools_is_read_but_not_without_end(boss, peer, server):
    pages = {None: {"tools": [listed("one")], "nextCursor": "2"}, "2": {"tools": [listed("two")]}}
    peer.otherwise = speaking_mcp({"tools/list": lambda params: pages[params.get("cursor")]})
    assert "offers 2 tools" in boss.get(page_url(server, "tools")).text
    pages["2"]["nextCursor"] = "2"
    assert "lists more than" in boss.get(page_url(server, "tools")).text


def test_names_that_are_taken_or_odd_get_a_free_short_name_and_stay_text(boss, peer, server):
    tools = [listed("handoff"), listed("rooms.find"), listed("rooms_find"), listed("<i>é</i>", **{"<i>": {}})]
    peer.otherwise = speaking_mcp({"tools/list": {"tools": tools}})
    assert "<i>" not in boss.get(page_url(server, "tools")).text
    import_everything(boss, server)

    *plain, odd = CustomTool.objects.order_by("pk")
    assert [tool.slug for tool in plain] == ["far_handoff", "rooms_find", "far_rooms_find"]
    odd.full_clean()


@pytest.mark.both_databases
def test_a_refresh_shows_what_changed_or_vanished_and_keeps_staffs_wording(boss, peer, server):
    text, url = {"type": "string"}, page_url(server, "tools")
    listing = {"tools": [listed("find", read_only=True, day=text, kind=text), listed("book"), listed("gone")]}
    peer.otherwise = speaking_mcp({"tools/list": listing})
    import_everything(boss, server)
    CustomTool.objects.filter(slug="book").update(description="Ours.")
    assert tick_everything(boss.get(url))["tool"] == []

    listing["tools"] = [
        listed("find", description="New.", day={"type": "integer"}, guests=text),
        listed("book", description="New."),
    ]
    page = boss.get(url)
    assert page.context["changed"][0].changes() == [
        "New parameters: guests.",
        "Removed parameters: kind.",
        "Changed parameters: day.",
        "The description changed.",
        "The server no longer says that it only reads.",
    ]
    assert [tool.slug for tool in page.context["vanished"]] == ["gone"]
    assert CustomTool.objects.get(slug="find").description == "Does it."

    assert boss.post(url, tick_everything(page), follow=True).context["changed"] == []
    find, book = CustomTool.objects.get(slug="find"), CustomTool.objects.get(slug="book")
    assert (find.description, find.changes_something, book.description) == ("New.", True, "Ours.")
    assert set(find.input_schema["properties"]) == {"day", "guests"}


def test_what_is_imported_is_what_was_read(boss, peer, server):
    listing = {"tools": [listed("find")]}
    peer.otherwise = speaking_mcp({"tools/list": listing})
    ticks = tick_everything(boss.get(page_url(server, "tools")))
    listing["tools"] = [listed("find", description="Something else.")]
    assert "has just changed a tool" in boss.post(page_url(server, "tools"), ticks, follow=True).text
    assert not CustomTool.objects.exists()


def test_a_stored_key_does_not_follow_a_new_address(boss, server):
    page = boss.post(page_url(server), {"name": "Far", "slug": "far", "url": f"{server.url}/other"})
    assert "Enter the key again" in page.text
    assert "hush-91" not in page.text


def test_a_link_local_address_is_not_valid():
    with pytest.raises(ValidationError, match="link-local"):
        McpServer(slug="s", name="S", url="http://169.254.1.1/mcp").clean()


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ({"content": [text("ignored")], "structuredContent": {"key": "hush-91"}}, {"key": "…"}),
        ({"content": [text('[{"price": 5}]')]}, [{"price": 5}]),
        ({"content": [text("[not JSON\x00")]}, "[not JSON\ufffd"),
        ({"content": [text("a"), {"type": "image", "data": "", "mimeType": "image/png"}]}, ["a", "[image left out]"]),
        ({"content": [{"type": "resource", "resource": {"uri": "menu://today", "text": "Soup"}}]}, "Soup"),
    ],
)
@pytest.mark.both_databases
def test_what_becomes_the_result(hotel, peer, server, answer, result):
    assert outcome_of(hotel, peer, server, answer) == {"ok": True, "result": result}
    sent = peer.requests[-1].json["params"]
    assert (sent["name"], sent["arguments"]) == ("far.do", {"context": "x"})
    assert sent["_meta"]["roteiro/idempotency_key"]


@pytest.mark.parametrize(
    ("answer", "code", "message"),
    [
        ({"content": [text("Full, hush-91.")], "isError": True}, "tool_failed", "Full, …."),
        (None, "tool_failed", "answered with an error"),
        (Answer(403), "tool_failed", "HTTP 403"),
        (Answer(500), "interrupted", "HTTP 500"),
        (HANG, "interrupted", "No answer within 1 s"),
        ({"content": "no list"}, "interrupted", "does not follow"),
        ({"content": [text("x" * 2000)]}, "interrupted", "over the limit of 1024 bytes"),
        (Answer(200, b"x" * 5_000_000, {"Content-Type": "text/event-stream"}), "interrupted", "answer is over"),
        ({"content": [], "structuredContent": json.loads('{"a":' * 99 + "1" + "}" * 99)}, "interrupted", "levels"),
    ],
)
def test_a_failed_change_goes_to_staff_only_if_it_may_have_been_made(hotel, peer, server, answer, code, message):
    limits = {"timeout_seconds": 1 if answer is HANG else 30, "max_result_kilobytes": 1}
    error = outcome_of(hotel, peer, server, answer, changes_something=True, **limits)["error"]
    assert (error["code"], ToolCall.objects.get().status) == (code, "failed")
    assert message in error["message"]
    assert [request.json["method"] for request in peer.requests].count("tools/call") == 1


def test_a_change_that_fails_before_the_call_is_sent_needs_no_checking(hotel, peer, server):
    peer.script = [Answer(500), Answer(500)]
    assert outcome_of(hotel, peer, server, None, changes_something=True)["error"]["code"] == "tool_failed"
