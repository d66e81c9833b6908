"""Delivery: in order, at least once, and never silently dropped."""

import pytest
from django.utils import timezone

from conversations.engine.delivery import retry_delivery
from conversations.engine.ownership import reply_as_staff
from conversations.models import Alarm, Delivery
from plumbing.signatures import verify
from tests.support.machine import free_port
from tests.support.peers import Answer


def test_a_delivery_is_signed_and_shaped_as_documented(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    (request,) = hotel.channel.requests
    verify(secret=hotel.inbox.secret, body=request.raw, headers=request.headers)
    assert request.json == {
        "type": "message",
        "id": request.headers["webhook-id"],
        "conversation": {"id": chat.id},
        "author": "agent",
        "text": "Olá!",
    }


@pytest.mark.parametrize(
    ("text_format", "sent"), [("whatsapp", "Olá, *Ana*"), ("markdown", "Olá, **Ana**"), ("plain", "Olá, Ana")]
)
def test_markdown_is_converted_once_for_the_channel(hotel, text_format, sent):
    hotel.configure(format=text_format)
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá, **Ana**")
    chat.say("tudo bem?")
    assert (chat.heard(), chat.turn["history"][-1]["text"]) == ([sent], "Olá, **Ana**")


def test_a_retry_comes_within_five_seconds_keeps_its_id_and_holds_up_only_its_own_conversation(hotel):
    hotel.channel.script = [Answer(503)]
    chat, other = hotel.chat(), hotel.chat()
    for text, answer in [("oi", "Olá!"), ("tudo bem?", "Tudo ótimo.")]:
        chat.say(text)
        chat.reply(answer)
    other.say("oi")
    other.reply("Bom dia!")
    assert (chat.heard(), other.heard()) == ([], ["Bom dia!"])
    hotel.wait(5)
    assert chat.heard() == ["Olá!", "Tudo ótimo."]
    assert hotel.channel.requests[0].headers["webhook-id"] == chat.deliveries()[0]["id"]


def test_retry_after_is_honoured(hotel):
    hotel.channel.script = [Answer(429, headers={"Retry-After": "20"})]
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    hotel.wait(19)
    assert chat.heard() == []
    hotel.wait(2)
    assert chat.heard() == ["Olá!"]


@pytest.mark.parametrize("refusal", [Answer(503), Answer(400), Answer(302, headers={"Location": "/elsewhere"})])
def test_a_channel_that_refuses_for_ever_gives_a_triage_item_and_a_delivery_to_retry(hotel, refusal):
    hotel.channel.otherwise = refusal
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    hotel.wait(3600)
    assert (chat.status, len(chat.record["notes"])) == (("triage", "delivery_failed"), 1)
    assert {request.path for request in hotel.channel.requests} == {"/"}
    assert Alarm.objects.get(cleared_at=None).kind == "channel"

    hotel.channel.otherwise = Answer()
    failed = Delivery.objects.get(text="Olá!", status="failed")
    retry_delivery(failed, now=timezone.now())
    hotel.wait()
    assert [(event["id"], event["text"]) for event in chat.deliveries()] == [(str(failed.uid), "Olá!")]
    assert not Alarm.objects.filter(cleared_at=None).exists()


def test_the_end_of_a_long_message_is_not_sent_without_its_start(hotel):
    hotel.configure(split_at_characters=50)
    hotel.channel.script = [Answer(400)]
    chat = hotel.chat()
    chat.say("como são os quartos?")
    chat.reply("Temos quartos de frente para a serra, bem amplos.\n\nTodos contam com varanda.")
    assert (chat.heard(), chat.status) == ([], ("triage", "delivery_failed"))


def test_a_staff_reply_that_cannot_be_delivered_comes_back_to_the_queue(hotel, admin_user):
    chat = hotel.chat()
    chat.staff_says("Já te respondo")
    hotel.configure(delivery_url=f"http://127.0.0.1:{free_port()}/hook?token=hush")
    reply_as_staff(chat.row.pk, "Temos sim", by=admin_user, now=timezone.now())
    hotel.wait(3600)
    assert chat.status == ("triage", "delivery_failed")
    assert "system" not in [message["role"] for message in chat.record["messages"]]
    assert "hush" not in str(chat.record) + Alarm.objects.get().detail


def test_a_reply_that_is_too_old_goes_to_a_person_instead(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.answer("Olá!")
    hotel.skip(2 * 3600)
    hotel.wait()
    assert (chat.heard(), len(chat.heard("system")), chat.status) == ([], 1, ("triage", "too_old"))
