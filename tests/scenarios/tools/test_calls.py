"""An agent calls the business's API through the gateway."""

import pytest
from django.utils import timezone

from conversations.models import Assignment, ToolCall
from scenarios.models import Scenario
from scenarios.publishing import publish
from scenarios.tools.catalogue import find_tools
from tests.scenarios.tools.conftest import KEY
from tests.support.peers import HANG, Answer
from tests.workbench.experiments.helpers import make_experiment

CHANGING = {"method": "POST", "changes_something": True, "success_label": "pediu"}
ITEM = {"name": "item", "location": "body"}
CUSTOMER = {"name": "phone", "type": "customer_id"}


@pytest.fixture
def chat(hotel):
    return hotel.chat(id="+5511")


def test_a_picked_result_is_evidence_for_the_reply(make_tool, api, chat):
    number = {"name": "number", "type": "integer", "location": "url"}
    full = {"name": "full", "type": "boolean", "required": False}
    make_tool("/orders/{number}?v=2", number, full, CUSTOMER, response_fields=["total"], headers={"X-Shop": "north"})
    api.script = [Answer(200, {"total": 87.5, "margin": 31})]
    chat.say("quanto deu o pedido 12?")
    assert list(chat.turn["tools"][0]["parameters"]["properties"]) == ["number", "full"]
    assert chat.tool("orders", number=12.0, full=True).json() == {"ok": True, "result": {"total": 87.5}}
    (request,) = api.requests
    assert (request.method, request.path, request.raw) == ("GET", "/orders/12?v=2&full=true&phone=%2B5511", b"")
    assert (request.headers["authorization"], request.headers["x-shop"]) == (f"Bearer {KEY}", "north")
    assert "roteiro-trial" not in request.headers
    chat.reply("Deu R$ 87,50.")
    assert chat.heard() == ["Deu R$ 87,50."]


def test_bad_arguments_never_reach_the_api(make_tool, api, chat):
    day = {"name": "day", "type": "date", "required": False}
    make_tool("/orders/{context}", {"name": "context", "location": "url"}, day, CUSTOMER)
    chat.say("oi")
    for arguments, named in [({"context": "../admin"}, "context"), ({"phone": "1"}, "phone"), ({"day": "31/2"}, "day")]:
        assert named in chat.tool("orders", **{"context": "a"} | arguments).json()["error"]["message"]
    assert not api.requests


def test_in_a_group_the_customer_is_whoever_the_turn_answers(hotel, make_tool, api):
    make_tool("/orders", CUSTOMER)
    group = hotel.chat(kind="group")
    for sender in ("first", "second"):
        group.say("meu pedido?", sender={"id": sender, "name": sender}, mentions_bot=True)
        group.tool("orders")
        group.reply(f"Certo, {sender}.")
    assert [request.path for request in api.requests] == ["/orders?phone=first", "/orders?phone=second"]


def test_the_idempotency_key_lasts_for_one_call_in_one_turn(make_tool, api, chat):
    make_tool("/orders", {"name": "item"})
    chat.say("oi")
    chat.tool("orders", item="a")
    chat.reply("Custa R$ 999.")
    assert chat.turn["attempt"] == 2
    chat.tool("orders", item="a")
    chat.tool("orders", item="b")
    chat.reply("Certo.")
    chat.say("de novo")
    chat.tool("orders", item="a")
    first, corrected, *others = [request.headers["idempotency-key"] for request in api.requests]
    assert first == corrected
    assert len({first, *others}) == 3


def test_a_change_is_made_once_and_labels_the_conversation(make_tool, api, chat):
    make_tool("/orders", ITEM, **CHANGING)
    api.script = [Answer(409, {"error": "sold out"}), Answer(204)]
    chat.say("oi")
    assert "sold out" in chat.tool("orders", item="bolo").json()["error"]["message"]
    assert (chat.row.state, chat.row.labellings.count()) == ("bot", 0)
    for _ in range(2):
        assert chat.tool("orders", item='pão "\r\nX: 1').json()["result"] == {"ok": True}
    assert [request.json for request in api.requests] == [{"item": "bolo"}, {"item": 'pão "\r\nX: 1'}]
    assert list(chat.row.labellings.values_list("tag__name", "source")) == [("pediu", "tool")]


@pytest.mark.parametrize("answer", [HANG, Answer(504), Answer(303, headers={"Location": "/done"})])
def test_staff_check_a_change_that_may_have_happened(make_tool, api, chat, answer):
    make_tool("/orders", ITEM, **CHANGING, timeout_seconds=1)
    api.script = [answer]
    chat.say("oi")
    assert chat.tool("orders", item="bolo").json()["error"]["code"] == "interrupted"
    assert (chat.row.state, chat.row.triage_reason, len(api.requests)) == ("triage", "tool_interrupted", 1)
    assert not chat.row.labellings.filter(source="tool")


def test_a_lookup_that_fails_tells_only_the_agent_and_keeps_the_secret(make_tool, api, chat):
    make_tool("/orders", {"name": "n", "type": "integer"}, max_result_kilobytes=1)
    api.script = [
        Answer(500, {"bad": "x" * 280 + KEY}),
        Answer(200, "x" * 1100),
        Answer(200, {"sent": f"Bearer {KEY}"}),
    ]
    chat.say("oi")
    failed, too_large, echoed = (chat.tool("orders", n=n).json() for n in range(3))
    assert failed["error"]["message"].startswith("HTTP 500")
    assert "1024 bytes" in too_large["error"]["message"]
    assert echoed["result"] == {"sent": "…"}
    assert KEY[:5] not in str(list(ToolCall.objects.values()))
    assert chat.row.state == "bot"


def test_a_tools_label_is_an_experiments_goal_though_the_agents_own_are_not(hotel, make_tool, chat):
    make_tool("/orders", ITEM, **CHANGING)
    Scenario.objects.filter(slug="booking").update(tools=["orders"])
    publish(Scenario.objects.get(slug="booking"), now=timezone.now())
    make_experiment(hotel, goal="label", goal_label="Pediu")
    chat.say("reservar")
    chat.tool("orders", item="bolo")
    assert Assignment.objects.get().has_goal_label


def test_built_in_tools_cost_no_query(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert [tool.name for tool in find_tools(["handoff", "faq_lookup"])] == ["handoff", "faq_lookup"]


@pytest.mark.parametrize(("charset", "encoding"), [("ISO-8859-1", "latin-1"), ("made-up", "utf-8"), ("", "utf-8-sig")])
def test_an_answer_is_read_in_its_stated_charset_or_else_as_utf_8(make_tool, api, chat, charset, encoding):
    make_tool()
    api.script = [Answer(200, '{"item": "pão"}'.encode(encoding), {"Content-Type": f"text/plain; charset={charset}"})]
    chat.say("oi")
    assert chat.tool("orders").json()["result"] == {"item": "pão"}
