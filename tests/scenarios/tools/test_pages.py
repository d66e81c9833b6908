"""Adding, testing and removing a tool in the admin."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import ToolCall
from plumbing.admin.display import list_url, page_url
from scenarios.models import CustomTool, McpServer, Scenario
from tests.scenarios.tools.conftest import KEY
from tests.support.peers import Answer
from tests.workbench.admin.pages import press, read, submit, words

pytestmark = pytest.mark.one_database

ADD = list_url(CustomTool, "add")


def row(index, **fields):
    fields = {"type": "text", "location": "query", "required": "on"} | fields
    return {f"parameters-{index}-{key}": value for key, value in fields.items()}


def test_a_tool_is_added_tested_narrowed_and_offered_to_scenarios(boss, api):
    typed = {"name": "Ver quartos", "description": "Free rooms.", "secret_headers": f"X-Key: {KEY}"}
    typed |= row(0, name="day", type="date", location="url") | row(1, name="") | row(2, name="bed", choices="a, b")
    refused = submit(boss, ADD, url=f"{api.url}/rooms", **typed)
    assert "Write {day} where" in words(refused)
    assert KEY not in refused.text
    assert 'value="a, b"' in refused.text

    assert "Run the test" in words(submit(boss, ADD, url=f"{api.url}/rooms/{{day}}", **typed))
    tool = CustomTool.objects.get()
    api.otherwise = Answer(200, {"rooms": [{"price": 300, "cost": 120, "<b>": "<i>"}]})
    values = {"argument-day": "2031-01-15", "argument-bed": "1"}
    tested = press(boss, tool, "test", **values)
    assert (api.requests[0].path, api.requests[0].headers["roteiro-trial"]) == ("/rooms/2031-01-15?bed=b", "true")
    assert 'value="rooms.cost"' in tested.text
    assert "<i>" not in tested.text

    press(boss, tool, "pick", fields=["rooms.price", "gone"])
    page = words(press(boss, tool, "test", **values))
    assert '{ "rooms": [ { "price": 300 } ] }' in page
    assert "lacks some of the fields picked: gone" in page
    assert "Ver quartosFree rooms." in read(boss, Scenario.objects.get(slug="general"))


def test_secrets_stay_unless_removed_and_never_follow_a_new_host(boss, make_tool):
    tool = make_tool("/orders", {"name": "item"})
    assert KEY not in boss.get(page_url(tool)).text
    submit(boss, page_url(tool), name="Outro")
    assert "The host changed" in words(submit(boss, page_url(tool), url="https://other.example"))
    assert "Write line 2" in words(submit(boss, page_url(tool), secret_headers=f"A: b\n{KEY}"))
    tool.refresh_from_db()
    assert (tool.name, tool.http_parameters[0].name, KEY in tool.secret_headers) == ("Outro", "item", True)
    submit(boss, page_url(tool), url="https://other.example", forget_secret_headers="on")
    assert CustomTool.objects.get().secret_headers == ""


def test_a_tool_that_changes_something_is_tested_only_on_purpose(boss, make_tool, api):
    tool = make_tool("/orders", {"name": "who", "type": "customer_id"}, method="POST", changes_something=True)
    assert "the test is a real call" in words(press(boss, tool, "test", customer_id="55"))
    assert not api.requests
    api.script = [Answer(401, {"error": f"bad key {KEY}"})]
    page = words(press(boss, tool, "test", customer_id="55", is_meant="on"))
    assert "Check the secret headers" in page
    assert "bad key …" in page
    assert api.requests[0].path == "/orders?who=55"


def test_a_tool_keeps_its_name_while_a_scenario_uses_it(boss, make_tool):
    tool = make_tool()
    assert "A built-in tool has this name" in words(submit(boss, page_url(tool), slug="Handoff"))
    Scenario.objects.filter(slug="shop").update(tools=[])  # The live version still has it.
    assert "These scenarios use the tool" in words(submit(boss, page_url(tool), slug="other"))
    assert "These scenarios use the tool" in words(press(boss, tool, "delete", post="yes"))
    Scenario.objects.filter(slug="shop").update(live_version=None)
    press(boss, tool, "delete", post="yes")
    assert not CustomTool.objects.exists()


def test_an_imported_tool_is_edited_and_tested_by_its_own_schema(boss, api):
    properties = {"tags": {"type": "array", "items": {"type": "string"}}, "filter": {"type": "object"}}
    properties["size"] = {"anyOf": [{"type": "integer", "maximum": 5}, {"type": "null"}]}
    server = McpServer.objects.create(slug="shop", name="Shop", url=api.url)
    fields = {"slug": "find", "name": "Find", "description": "D", "kind": "mcp", "server": server, "remote_name": "f"}
    tool = CustomTool.objects.create(
        **fields, changes_something=False, input_schema={"type": "object", "properties": properties}
    )
    submit(boss, page_url(tool), success_label="achou")
    assert CustomTool.objects.get().success_label == "achou"
    assert "not valid JSON" in words(press(boss, tool, "test", **{"argument-filter": "{"}))
    page = words(press(boss, tool, "test", **{"argument-tags": "a\nb", "argument-filter": "{}", "argument-size": "6"}))
    assert "arguments.size" in page
    assert not api.requests


def test_a_list_of_calls_reads_the_tools_titles_once(hotel, boss, make_tool):
    make_tool("/orders", {"name": "item"})
    chat = hotel.chat()
    chat.say("oi")
    for item in "abc":
        chat.tool("orders", item=item)
    with CaptureQueriesContext(connection) as queries:
        assert words(boss.get(list_url(ToolCall), {"tool": "orders"})).count("Pedidos") >= 3
    assert sum("scenarios_customtool" in query["sql"] for query in queries) == 2  # The filter's, and the titles.
