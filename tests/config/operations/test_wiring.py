"""The engine and the settings make use of the log's events and of the probes."""

from conversations.models import Turn
from tests.support.peers import Answer

PHONE, WORDS = "5592" + "987654321", "meu CPF é " + "529.982.247-25"  # In parts, since a traceback shows source lines.


def test_a_troubled_turn_can_be_followed_in_the_log_which_quotes_nobody(hotel, log, monkeypatch):
    def choke(*args, **kwargs):
        raise ValueError(WORDS, hotel.inbox.secret)

    hotel.agent.script = [Answer(503, {"error": WORDS})]
    hotel.channel.script = [Answer(400, {"error": f"{PHONE}: {WORDS}"})]
    chat = hotel.chat(id=PHONE)
    chat.say(WORDS)
    hotel.wait(2)
    monkeypatch.setattr("scenarios.knowledge.lookup.articles_in", choke)
    chat.tool("faq_lookup", query=WORDS)
    monkeypatch.undo()
    token = chat.turn["token"]
    assert chat.reply("A diária custa R$ 987,65.") == "retry"
    assert chat.reply("Bom dia, Ana!") == "accepted"

    turn = Turn.objects.get()
    story = [entry for entry in log.entries if entry.get("turn") == turn.pk and entry["message"] != "Alarm raised"]
    assert [entry["message"] for entry in story] == [
        "Turn started",
        "The agent failed",
        "Tool faq_lookup hit a bug",
        "The agent's reply failed a check",
        "The agent answered",
        "Turn ended",
        "A delivery failed",
    ]
    assert {entry["turn_id"] for entry in story[:-1]} == {chat.turn["turn_id"]}
    secrets = [token, hotel.key, hotel.inbox.secret, hotel.inbox.agent.secret]
    for private in [PHONE, "529.982", "987,65", "Bom dia", "Ana", *secrets]:
        assert private not in log.getvalue()


def test_a_probe_may_call_a_process_by_any_address(client, db):
    inside = {"Host": "web-2:8000"}
    assert client.get("/healthz", headers=inside).status_code == 200
    assert client.get("/metrics", headers=inside).status_code == 401
    assert client.get("/admin/", headers=inside).status_code == 400
