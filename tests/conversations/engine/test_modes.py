"""An inbox is live, draft-only or paused, and staff may send what the bot could not."""

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from conversations.engine.approval import NoLongerSendable, send_reply, sendable_attempts
from conversations.engine.ownership import AlreadyTaken, assign, take
from scenarios.tools.definitions import TOOLS, Tool, ToolOutput
from tests.support.hotel import make_scenario


@pytest.fixture
def rui(hotel):
    return User.objects.create_user("rui")


def send(chat, by, text=None):
    attempt = sendable_attempts(chat.row).last()
    chat.hotel.skip(1)
    send_reply(attempt, text or attempt.reply_text, now=timezone.now(), by=by)
    chat.hotel.wait()
    return attempt


def test_a_paused_inbox_runs_no_agent(hotel):
    hotel.configure(mode="paused")
    chat = hotel.chat()
    chat.say("tem vaga?")
    assert (chat.status, chat.dispatches, len(chat.heard("system"))) == (("triage", "paused"), [], 1)
    hotel.configure(mode="live")
    chat.act("release")
    assert chat.turn["text"] == "tem vaga?"


@pytest.mark.parametrize(("mode", "reason"), [("paused", "paused"), ("draft_only", "needs_approval")])
@pytest.mark.parametrize("is_already_queued", [False, True])
def test_a_switch_stops_a_reply_that_is_on_its_way(hotel, rui, mode, reason, is_already_queued):
    chat = hotel.chat()
    chat.say("oi")
    if is_already_queued:
        assert chat.answer("Olá!") == "accepted"
    hotel.configure(mode=mode)
    if not is_already_queued:
        assert chat.answer("Olá!") == "escalated"
    hotel.wait()
    assert (chat.heard(), chat.status) == ([], ("triage", reason))
    send(chat, rui)
    assert [event["text"] for event in chat.deliveries() if event["author"] != "system"] == ["Olá!"]


def test_each_draft_is_approved_once_and_the_bot_drafts_the_next(hotel, rui):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    chat.say("tem garagem?")
    assert hotel.channel.requests == []

    first = send(chat, rui)
    assert chat.heard() == ["Olá!"]
    assert chat.turn["text"] == "tem garagem?"
    assert "given it back" not in chat.turn["instructions"]
    with pytest.raises(NoLongerSendable):
        send_reply(first, "Olá!", now=timezone.now(), by=rui)

    chat.reply("Temos.")
    send(chat, rui, "Temos, sim.")
    assert (chat.heard("staff"), chat.status, len(chat.dispatches)) == (["Temos, sim."], ("bot", None), 2)


def test_a_bot_whose_draft_was_turned_down_never_left(hotel):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    chat.act("release")
    assert len(chat.dispatches) == 2
    assert "given it back" not in chat.turn["instructions"]


def test_a_bot_that_is_back_says_so_until_a_draft_of_its_is_sent(hotel, rui):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("oi")
    take(chat.row.pk, now=timezone.now(), by=rui)
    chat.act("release")
    chat.reply("Voltei!")
    chat.act("release")
    assert "given it back" in chat.turn["instructions"]
    chat.reply("Estou de volta!")
    send(chat, rui, "Estou de volta.")
    chat.say("tem garagem?")
    assert "given it back" not in chat.turn["instructions"]


def test_no_tool_acts_before_an_inbox_is_live(hotel, monkeypatch):
    monkeypatch.setitem(TOOLS, "book", Tool("book", "Book", "", "", {}, lambda context: ToolOutput("done"), True))
    hotel.configure(mode="draft_only", default_scenario=make_scenario("acting", tools=["book"]))
    chat = hotel.chat()
    chat.say("oi")
    assert chat.tool("book").json()["error"]["code"] == "inbox_not_live"


def test_sending_a_held_reply_takes_the_conversation_unless_a_colleague_has_it(hotel, rui):
    chat = hotel.chat()
    chat.say("quanto é?")
    chat.reply("Custa R$ 99.")
    chat.reply("Custa R$ 98.")
    take(chat.row.pk, now=timezone.now(), by=User.objects.create_user("eva"))
    with pytest.raises(AlreadyTaken):
        send(chat, rui)
    assign(chat.row.pk, rui, now=timezone.now())
    send(chat, rui, "Custa R$ 240.")
    assert (chat.heard("staff"), chat.row.state, chat.row.assignee) == (["Custa R$ 240."], "human", rui)
    assert not sendable_attempts(chat.row).exists()
