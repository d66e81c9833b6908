import pytest

from scenarios.models import CustomTool
from tests.support.hotel import make_scenario
from tests.support.peers import running_peer

KEY = "k3y/of+the-shop"


@pytest.fixture
def api():
    with running_peer() as peer:
        yield peer


@pytest.fixture
def make_tool(hotel, api):
    """Adds the tool `orders`, and gives it to the inbox's default scenario."""

    def make(path="/orders", *parameters, **fields):
        fields = {
            "name": "Pedidos",
            "description": "Orders.",
            "secret_headers": f"Authorization: Bearer {KEY}",
        } | fields
        tool = CustomTool(slug="orders", url=api.url + path, parameters=list(parameters), **fields)
        tool.full_clean()
        tool.save()
        hotel.inbox.tools.add(tool)
        hotel.configure(default_scenario=make_scenario("shop", tools=["orders"]))
        return tool

    return make
