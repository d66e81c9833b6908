"""A tool works only in the inboxes that have been given it."""

import pytest
import yaml
from django.test import Client

from connectors.mcp.callers import identify_caller
from conversations.models import Inbox, ToolCall
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, McpServer, Scenario
from tests.support.hotel import make_scenario
from tests.support.peers import Answer
from tests.workbench.admin.pages import read, submit, words
from tests.workbench.configuration.commands import bakery, dump, load, refusal
from workbench.models.rehearsal import Rehearsal


@pytest.fixture
def rival(hotel):
    scenario = make_scenario("rival")
    return Inbox.objects.create(
        slug="rival", name="Rival", channel="webchat", agent=hotel.inbox.agent, default_scenario=scenario
    )


@pytest.fixture(params=["http", "mcp"])
def tool(request, api, rival):
    """The rival's."""
    server = McpServer.objects.create(slug="pms", name="PMS", url=api.url) if request.param == "mcp" else None
    fields = {"kind": request.param, "server": server, "remote_name": "ledger", "url": api.url}
    tool = CustomTool.objects.create(slug="ledger", name="Livro-caixa", description="Takings.", **fields)
    tool.owner.inboxes.add(rival)
    return tool


def test_another_inboxs_tool_is_not_shown_to_the_agent_or_called(hotel, api, tool):
    hotel.configure(default_scenario=make_scenario("shop", tools=["ledger", "handoff"]))
    chat = hotel.chat()
    chat.say("quanto faturaram?")
    assert [one["name"] for one in chat.turn["tools"]] == ["handoff"]
    assert [one.name for one in identify_caller(chat.turn["token"]).tools()] == ["handoff"]
    chat.tool("ledger")
    assert (ToolCall.objects.get().error_code, api.requests) == ("tool_not_allowed", [])


def test_a_limited_publisher_neither_sees_nor_ticks_it(hotel, sign_in, tool):
    publisher, scenario = sign_in(roles=["Publisher"], inboxes=[hotel.inbox]), hotel.inbox.default_scenario
    limited = sign_in(roles=["Administrator"], inboxes=[hotel.inbox])
    for url in (page_url(scenario), list_url(Scenario, "add"), list_url(Rehearsal, "add")):
        assert "Livro-caixa" not in words(publisher.get(url)), url
    assert "Livro-caixa" not in words(limited.get(list_url(ToolCall)))
    assert "tools" in submit(publisher, page_url(scenario), tools=["ledger"]).context["adminform"].form.errors

    submit(limited, page_url(hotel.inbox), tools=[tool.pk], mcp_servers=[tool.owner.pk])
    assert not tool.owner.inboxes.contains(hotel.inbox)


def test_the_editor_and_the_api_take_it_once_the_inbox_has_been_given_it(hotel, boss, rival, tool):
    def patch():
        client = Client(headers={"Authorization": f"Bearer {hotel.key}"})
        return client.patch(f"/api/v1/scenarios/{scenario.slug}", {"tools": ["ledger"]}, "application/json")

    scenario = hotel.inbox.default_scenario
    assert "has been given these tools: Livro-caixa" in words(submit(boss, page_url(scenario), tools=["ledger"]))
    assert "has been given these tools: Livro-caixa" in patch().json()["error"]["message"]
    submit(boss, page_url(tool.owner), inboxes=[hotel.inbox.pk, rival.pk])
    assert patch().json()["tools"] == ["ledger"]


def test_branches_share_a_scenario_but_not_its_tool(hotel, sign_in, rival, tool):
    shared = make_scenario("shared", tools=["ledger"])
    shared.inboxes.set([hotel.inbox, rival])
    editor = sign_in(roles=["Editor"], inboxes=[hotel.inbox])
    assert f"cannot use these tools in “{hotel.inbox}”" in read(editor, shared)
    assert "Takings" not in read(editor, shared)
    submit(editor, page_url(shared), description="Ours.")
    assert Scenario.objects.values_list("description", "tools").get(slug="shared") == ("Ours.", ["ledger"])


def test_a_new_tool_works_where_it_was_ticked(hotel, boss, api):
    fields = {"name": "Orders", "description": "Orders.", "url": api.url}
    assert "No inbox uses this yet" in words(submit(boss, list_url(CustomTool, "add"), **fields))
    hotel.configure(default_scenario=make_scenario("shop", tools=["orders"]))
    submit(boss, page_url(hotel.inbox), tools=[CustomTool.objects.get().pk])
    api.script = [Answer(200, {"open": 2})]
    chat = hotel.chat()
    chat.say("meus pedidos?")
    chat.tool("orders")
    assert ToolCall.objects.get().result == {"open": 2}


@pytest.mark.django_db
class TestInAFile:
    @pytest.fixture
    def file(self):
        file = bakery()
        file["mcp_servers"] = [{"slug": "pms", "url": "https://pms.example/mcp"}]
        file["tools"] = [
            {"slug": "orders", "description": "D", "url": "https://shop.example/"},
            {"slug": "idle", "description": "D", "url": "https://shop.example/"},
            {"slug": "rooms", "description": "D", "kind": "mcp", "server": "pms", "remote_name": "rooms"},
        ]
        file["scenarios"][0]["tools"] = ["orders", "rooms"]
        return file

    def given(self):
        inbox = Inbox.objects.get()
        return [row.slug for row in (*inbox.tools.all(), *inbox.mcp_servers.all())]

    def test_an_inbox_that_lists_none_gets_those_of_its_scenarios_once(self, file):
        load(file)
        assert self.given() == ["orders", "pms"]
        Inbox.objects.get().tools.clear()
        load(file)
        assert self.given() == ["pms"]

    def test_a_list_is_final_and_a_dump_keeps_a_refusal(self, file):
        file["inboxes"][0]["tools"] = []
        load(file)
        assert self.given() == ["pms"]
        entry = yaml.safe_load(dump())["inboxes"][0]
        assert (entry["tools"], entry["mcp_servers"]) == ([], ["pms"])

    def test_an_imported_tool_is_given_by_its_server(self, file):
        file["inboxes"][0]["tools"] = ["rooms"]
        assert 'List "pms" under mcp_servers' in refusal(file)[0]

    def test_only_a_get_is_taken_to_just_read(self, file):
        post = {"description": "D", "url": "https://shop.example/", "method": "POST"}
        file["tools"] += [{"slug": "book", **post}, {"slug": "search", "changes_something": False, **post}]
        load(file)
        load(dump())
        assert {tool.slug for tool in CustomTool.objects.all() if tool.may_change_something} == {"book", "rooms"}
