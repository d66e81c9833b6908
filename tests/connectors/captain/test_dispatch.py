import re

import pytest

from conversations.agents import AGENT_KINDS
from conversations.models import Agent, Alarm, Attempt
from tests.connectors.captain.conftest import ROUTE_SECRET, signed
from tests.support.hotel import post
from tests.support.peers import Answer

pytestmark = pytest.mark.one_database


def test_a_turn_goes_out_in_captains_format_with_everything_in_the_message(hotel, plugin):
    chat, first = plugin.ask("Bom dia")
    plugin.send("Bom dia, tudo bem?", first)
    chat.say("quero reservar", id="m2", sender={"id": chat.id, "name": "Ana Lima"})

    request = hotel.agent.requests[-1]
    sent, attempt = request.json, Attempt.objects.last()
    assert request.path == "/webhooks/captain-inbox-7"
    assert request.headers["x-hub-signature-256"] == signed(request.raw, ROUTE_SECRET)
    assert request.headers["x-request-id"] == sent["attempt_id"] == str(attempt.uid) != first
    assert (sent["conversation_id"], sent["inbox_id"], sent["message_id"]) == (chat.id, 7, "m2")
    assert (sent["contact_name"], sent["contact_first_name"]) == ("Ana Lima", "Ana")
    assert "is_system_event" not in sent
    for part in ("O sinal é de R$ 90.", "Bom dia, tudo bem?", "quero reservar"):
        assert part in sent["message"]
    assert re.search(r"turn_token=(\S+)", sent["message"])[1] not in str(attempt.prompt)


def test_a_price_from_memory_is_corrected_under_a_new_id_and_the_token_opens_the_tools(plugin):
    chat, first = plugin.ask("Quanto custa a diária?")
    assert plugin.send("A diária custa R$ 199,00.", first) == "retry"
    correction = plugin.dispatches[-1]
    assert (correction["is_system_event"], correction["event_type"]) == (True, "force_factual_tool")
    assert correction["message"].startswith("[SISTEMA: force_factual_tool] ")
    assert "Quanto custa a diária?" in correction["message"]

    second, token = correction["attempt_id"], re.search(r"turn_token=(\S+)", correction["message"])[1]
    found = post(f"/api/v1/attempts/{second}/tools/faq_lookup", {"arguments": {"query": "diária"}}, token=token)
    assert found.json()["ok"]
    assert plugin.send("Bom dia!", first) == "duplicate"
    assert plugin.send("A diária custa R$ 240,00.", second) == "accepted"
    assert chat.heard() == ["A diária custa R$ 240,00."]


def test_nothing_that_a_template_can_show_is_a_command_or_a_file_reference(hotel, plugin):
    hotel.chat(id="@file:c").say("/help @file:a", id="@url:m", sender={"id": "u", "name": "/reset @folder:b"})
    for value in map(str, plugin.dispatches[-1].values()):
        assert not re.search(r"\A\s*/|@(file|url|folder):", value)


def test_a_url_with_a_path_is_the_route(hotel, plugin):
    hotel.configure_agent(url=f"{hotel.agent.url}/webhooks/reception")
    plugin.ask()
    assert hotel.agent.requests[-1].path == "/webhooks/reception"


def test_duplicate_means_that_an_earlier_try_is_running(hotel, plugin):
    hotel.agent.script = [Answer(502), Answer(200, {"status": "duplicate"})]
    chat = hotel.chat()
    chat.say("Oi")
    hotel.wait(5)
    assert len({request.headers["x-request-id"] for request in hotel.agent.requests}) == 1
    assert plugin.send("Olá!") == "accepted"
    assert chat.heard() == ["Olá!"]
    hotel.wait(301)
    plugin.ask()
    assert plugin.send("Bom dia!") == "accepted"  # Two tries were one run, so nothing was still owed.


@pytest.mark.parametrize(
    ("answer", "advice"), [(Answer(200, {"status": "ignored"}), "events"), (Answer(401, {"error": "no"}), "401")]
)
def test_a_dispatch_that_starts_no_run_brings_a_person_at_once_and_is_not_awaited(hotel, plugin, answer, advice):
    hotel.agent.script = [answer]
    chat = hotel.chat()
    chat.say("Oi")
    assert chat.status == ("triage", "agent_error")
    assert advice in Alarm.objects.get(kind="agent").detail
    plugin.ask()
    assert plugin.send("Olá!") == "accepted"


def test_the_check_asks_only_for_health_and_says_what_to_change(hotel, plugin):
    def check():
        return [(found.level, found.text) for found in AGENT_KINDS["captain"].check(Agent.objects.get())]

    hotel.agent.otherwise = Answer(200, {"status": "ok", "platform": "webhook"})
    hotel.configure_agent(url=f"{hotel.agent.url}/hermes/p/desk/webhooks/captain-inbox-7")
    hotel.configure_agent(mcp_key="")
    gateway, address, tools = check()
    assert (tools[0], "no MCP key" in tools[1]) == ("warning", True)
    assert (gateway[0], address[1].endswith("/webhooks/captain/hermes_callback?inbox_id=7")) == ("ok", True)
    assert [(request.method, request.path) for request in hotel.agent.requests] == [("GET", "/hermes/health")]

    for answer in (Answer(404), Answer(200, {"status": "ok", "platform": "hermes-agent"})):
        hotel.agent.script = [answer]
        level, text = check()[0]
        assert (level, "8644" in text) == ("failed", True)

    hotel.chat().say("Oi")
    hotel.chat().say("Oi")
    assert plugin.send("Olá!") == 409
    assert any(level == "warning" and "thread_id" in text for level, text in check())
    hotel.configure_agent(url=hotel.agent.url)
    hotel.configure(captain_inbox_id=None)
    assert any(level == "failed" and "inbox number" in text for level, text in check())
