import pytest
import yaml

from scenarios.models import CustomTool
from tests.workbench.configuration.commands import bakery, dump, load, refusal

pytestmark = pytest.mark.one_database

TOOL = {
    "slug": "order_status",
    "description": "Finds an order.",
    "url": "${SHOP}/orders/{number}",
    "parameters": [{"name": "number", "type": "integer", "location": "url"}, {"name": "who", "type": "customer_id"}],
}


@pytest.fixture(autouse=True)
def variables(db, monkeypatch):
    monkeypatch.setenv("SHOP", "https://shop.example.com")
    monkeypatch.setenv("SHOP_KEY", "never-dumped")
    monkeypatch.setenv("TWO_LINES", "a\nX-Other: b")


def test_a_tool_loads_before_its_scenario_and_is_dumped_without_secrets():
    file = bakery() | {"tools": [TOOL | {"secret_headers": {"Authorization": "Bearer ${SHOP_KEY}"}}]}
    file["scenarios"][0]["tools"] = ["order_status"]
    load(file)
    dumped = dump()
    assert yaml.safe_load(dumped)["tools"] == [TOOL]
    load(dumped)
    tool = CustomTool.objects.get()
    assert tool.url == "https://shop.example.com/orders/{number}"
    assert tool.secret_headers == "Authorization: Bearer never-dumped"


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"url": None}, "url: Enter a full address"),
        ({"method": "DELETE", "changes_something": False}, "changes_something: A call with this method"),
        ({"secret_headers": {"X-Key": "${TWO_LINES}"}}, "secret_headers: A header cannot hold a line break"),
        ({"headers": {"X-A": "a\nX-Other: b"}}, "headers: Write line 1"),
        ({"headers": {"Host": "other.example"}}, "Roteiro sets the header Host"),
        ({"parameters": [{"name": "number", "type": "int"}]}, "parameters[0]: type: Expected one of"),
        ({"kind": "mcp"}, "server: An imported tool needs this"),
    ],
)
def test_a_bad_tool_is_refused_with_the_cause(keys, problem):
    assert problem in refusal({"format": 1, "tools": [TOOL | keys]})[0]
