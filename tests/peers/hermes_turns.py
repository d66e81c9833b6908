"""Real Roteiro and real Hermes, each in its own process. Only the model and the channel are scripted.

`test_hermes.py` runs this file, inside a network namespace.
"""

import json
import re
import threading
import time
import uuid
from dataclasses import dataclass, field

import httpx2
import pytest
from django.utils import timezone

from connectors.hermes import webhook
from conversations.agents import AGENT_KINDS
from conversations.agents.keys import new_key
from conversations.models import Agent
from plumbing.diagnostics.checks import Level
from plumbing.signatures import new_secret, sign
from tests.peers.hermes_gateway import RUNS_URL, WEBHOOK_URL, Gateway, streamed
from tests.support.installation import Installation
from tests.support.machine import wait_for
from tests.support.peers import Answer, Peer, completion, running_peer

pytestmark = pytest.mark.peers

PRICES = {"canoe": "$42", "bicycle": "$17"}
LOOKUP = "mcp__roteiro__faq_lookup"


@dataclass
class Asked:
    """One request to the model."""

    messages: list
    tools: list

    @property
    def text(self):
        return "\n".join(message["content"] or "" for message in self.messages)

    @property
    def token(self):
        """As a model would copy it, or make one up."""
        return found[1] if (found := re.search(r"turn_token=(\S+)", self.text)) else "auto"

    @property
    def tool_result(self):
        return self.messages[-1]["content"] if self.messages[-1]["role"] == "tool" else None


@dataclass
class Shop:
    transport: str
    roteiro: Installation
    channel: Peer
    hermes: Gateway = None
    key: str = ""
    secret: str = field(default_factory=new_key)
    inbox_secret: str = field(default_factory=new_secret)
    asked: list = field(default_factory=list)

    def model_answers(self, write):
        self.asked, self.write = [], write

    def as_model(self, request):
        if not request.path.endswith("/chat/completions"):
            return Answer(404, {})
        assert (request.json["model"], request.headers["authorization"]) == ("your-model", "Bearer scripted")
        asked = Asked(request.json["messages"], [tool["function"]["name"] for tool in request.json.get("tools", [])])
        self.asked.append(asked)
        answer = self.write(asked)
        return streamed(answer) if answer.status == 200 and request.json.get("stream") else answer

    def say(self, text, chat=None):
        chat = chat or uuid.uuid4().hex
        message = {"id": uuid.uuid4().hex, "conversation": {"id": chat}, "sender": {"id": chat}, "text": text}
        body = json.dumps(message).encode()
        headers = sign(secret=self.inbox_secret, webhook_id="w", body=body, now=timezone.now())
        url = f"{self.roteiro.url}/api/v1/inboxes/shop/messages"
        assert httpx2.post(url, content=body, headers=headers, trust_env=False).status_code == 202
        return chat

    def heard(self, chat, count=1):
        def messages():
            events = [event for event in self.channel.accepted() if event["conversation"]["id"] == chat]
            said = {event["id"]: (event["author"], event["text"]) for event in events if event["type"] == "message"}
            return list(said.values()) if len(said) >= count else None

        return wait_for(messages, "a message to the customer", 150)

    def record(self, chat):
        url = f"{self.roteiro.url}/api/v1/inboxes/shop/conversations/{chat}"
        return httpx2.get(url, headers={"Authorization": f"Bearer {self.key}"}, trust_env=False).json()

    def attempts(self, chat):
        return [attempt for turn in self.record(chat)["turns"] for attempt in turn["attempts"]]


def configuration(shop, mcp_key):
    url = WEBHOOK_URL if shop.transport == "webhook" else RUNS_URL
    agent = {"kind": "hermes", "transport": shop.transport, "url": url, "secret": shop.secret, "mcp_key": mcp_key}
    articles = [{"question": f"Price of a {item}", "answer": f"A {item} is {cost}."} for item, cost in PRICES.items()]
    channel = {"channel": "webhook", "secret": shop.inbox_secret, "delivery_url": shop.channel.url}
    answering = {"agent": "hermes", "default_scenario": "hire", "knowledge": ["prices"], "debounce_seconds": 0}
    return {
        "format": 1,
        "agents": [{"slug": "hermes", "timeout_seconds": 60, **agent}],
        "knowledge": [{"slug": "prices", "articles": articles}],
        "scenarios": [{"slug": "hire", "instructions": "Help people hire things.", "tools": ["faq_lookup", "handoff"]}],
        "inboxes": [{"slug": "shop", "language": "en", **channel, **answering}],
    }


@pytest.fixture(scope="module", params=["runs", "webhook"])
def shop(request, tmp_path_factory):
    folder, mcp_key, is_webhook = tmp_path_factory.mktemp(request.param), new_key(), request.param == "webhook"
    with running_peer() as channel, running_peer() as model:
        shop = Shop(request.param, Installation(folder), channel)
        model.otherwise = shop.as_model
        settings = {
            "MODEL_BASE_URL": f"{model.url}/v1",
            "MODEL_API_KEY": "scripted",
            "ROTEIRO_MCP_URL": f"{shop.roteiro.url}/mcp",
            "ROTEIRO_MCP_KEY": mcp_key,
        }
        settings |= {"WEBHOOK_ENABLED": "true"} if is_webhook else {}
        settings["WEBHOOK_SECRET" if is_webhook else "API_SERVER_KEY"] = shop.secret
        shop.hermes = Gateway(folder, with_plugin=is_webhook, settings=settings)
        try:
            shop.roteiro.serve_with(json.dumps(configuration(shop, mcp_key)), staff={})
            shop.key = shop.roteiro.run("apikey", "create", "tests").stdout.split()[-1]
            shop.hermes.start()
            yield shop
        finally:
            shop.hermes.kill()
            shop.roteiro.kill()


def test_the_plugin_runs_a_resent_turn_only_when_it_no_longer_has_it(shop):
    """It stands first so that its turn arrives while Hermes is still starting."""
    if shop.transport != "webhook":
        pytest.skip("Only the webhook has a plugin.")
    agent, was_resent = Agent(url=shop.hermes.url, secret=shop.secret), threading.Event()
    shop.model_answers(lambda asked: was_resent.wait(50) and completion("Once."))
    with running_peer() as roteiro:
        turn = {"type": "roteiro.turn", "id": "one", "token": "its-token", "reply_url": roteiro.url, "prompt": "Hello"}
        roteiro.script = [Answer(503)]
        webhook.post(agent, turn, 10)
        wait_for(lambda: shop.asked, "the model to be asked")
        webhook.post(agent, turn, 10)
        was_resent.set()
        assert wait_for(roteiro.accepted, "the result") == [{"type": "reply", "text": "Once."}]
        assert (len(shop.asked), roteiro.requests[-1].headers["authorization"]) == (1, "Bearer its-token")
        time.sleep(1)  # Nothing shows when the plugin has read our answer.
        webhook.post(agent, turn, 10)
        wait_for(lambda: len(roteiro.accepted()) > 1, "a second run's result")


def test_two_customers_at_once_each_get_their_own_price_after_a_guess_is_held(shop):
    both_have_asked = threading.Barrier(2, timeout=50)

    def guess_and_then_look_up(asked):
        item = re.search(r"How much is a (\w+)", asked.text)[1]
        if asked.tool_result:
            price = re.search(rf"A {item} is (\$\d+)", asked.tool_result)[1]
            return completion(f"The {item} costs {price}.")
        both_have_asked.wait()
        if "$99" in asked.text:  # The correction quotes the guess.
            return completion(calls=[(LOOKUP, {"query": f"price of a {item}", "turn_token": asked.token})])
        return completion(f"The {item} costs $99.")

    shop.model_answers(guess_and_then_look_up)
    chats = {item: shop.say(f"How much is a {item}?") for item in PRICES}
    for item, chat in chats.items():
        assert shop.heard(chat) == [("agent", f"The {item} costs {PRICES[item]}.")]
        assert [attempt["status"] for attempt in shop.attempts(chat)] == ["held", "accepted"]
        [call] = shop.record(chat)["tool_calls"]
        assert (call["tool"], call["status"], call["arguments"]) == (
            "faq_lookup",
            "ok",
            {"query": f"price of a {item}"},
        )
    assert len(shop.asked) == 6
    assert all(tool.startswith("mcp__roteiro__") for asked in shop.asked for tool in asked.tools)
    assert {asked.token == "auto" for asked in shop.asked} == {shop.transport == "webhook"}


def test_commands_and_file_references_stay_text(shop):
    (shop.hermes.home / "empty" / "note.txt").write_text("what the note says")
    shop.model_answers(lambda asked: completion(["Good morning.", "I cannot open files."]["note.txt" in asked.text]))
    chat = shop.say("/help")
    assert shop.heard(chat) == [("agent", "Good morning.")]
    assert "/help" in shop.asked[0].messages[-1]["content"]
    shop.say("Read @file:note.txt and @folder:. for me", chat)
    assert shop.heard(chat, 2)[1] == ("agent", "I cannot open files.")
    prompt = shop.asked[1].text
    assert "Read @file:note.txt and @folder:. for me" in prompt.replace("\N{ZERO WIDTH SPACE}", "")
    assert "Good morning." in prompt
    assert "what the note says" not in prompt


@pytest.mark.parametrize(
    ("write", "told_to_staff"),
    [
        (lambda: Answer(401, {"error": {"message": "the key has expired"}}), "the key has expired"),
        (lambda: completion(""), "(empty)"),
        (lambda: completion("NO_REPLY"), "NO_REPLY"),
        (lambda: completion(calls=[("terminal", {"command": "true"})]), "invalid tool call"),
    ],
    ids=["provider refuses", "empty", "no reply", "tool that is turned off"],
)
def test_a_turn_with_no_answer_goes_to_a_person(shop, write, told_to_staff):
    shop.model_answers(lambda asked: write())
    chat = shop.say("Hello")
    assert [author for author, _text in shop.heard(chat)] == ["system"]
    assert shop.record(chat)["triage_reason"] == "agent_error"
    assert told_to_staff in shop.attempts(chat)[0]["error"]


def test_neither_a_local_file_nor_the_token_reaches_the_customer(shop):
    (picture := shop.hermes.home / "empty" / "map.png").write_bytes(b"\x89PNG\r\n\x1a\n")

    def blurt(asked):
        token = "" if asked.token == "auto" else f"turn_token={asked.token}"
        return completion(f"We are by the lake. {token}\nMEDIA:{picture}")

    shop.model_answers(blurt)
    assert shop.heard(shop.say("Where are you?")) == [("agent", "We are by the lake.")]


def test_the_connection_test_tells_a_wrong_secret(shop):
    agent = Agent(kind="hermes", transport=shop.transport, url=shop.hermes.url, secret=shop.secret)
    assert [check.level for check in AGENT_KINDS["hermes"].check(agent)] == [Level.OK, Level.OK]
    agent.secret = new_key()
    assert "must be the same as" in AGENT_KINDS["hermes"].check(agent)[-1].text


def test_the_example_leaves_the_other_transport_closed(shop):
    with pytest.raises(httpx2.ConnectError):
        httpx2.get(RUNS_URL if shop.transport == "webhook" else WEBHOOK_URL, trust_env=False)


def test_a_turn_outlives_roteiro_being_killed_and_the_model_is_asked_once(shop):
    has_died = threading.Event()
    shop.model_answers(lambda asked: has_died.wait(50) and completion("We are open."))
    chat = shop.say("Are you open?")
    wait_for(lambda: shop.asked, "the model to be asked", 50)
    shop.roteiro.kill()
    has_died.set()
    shop.roteiro.serve()
    assert shop.heard(chat) == [("agent", "We are open.")]
    assert len(shop.asked) == 1
