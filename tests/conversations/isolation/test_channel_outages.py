"""A channel that is down is reported soon, and its customers are answered as soon as it is back."""

import pytest

from conversations.models import Alarm
from tests.support.peers import Answer


def answered(hotel, text="Olá!"):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply(text)
    return chat


def standing():
    return list(Alarm.objects.filter(cleared_at=None).values_list("kind", "subject"))


@pytest.mark.parametrize("refusal", [Answer(503), Answer(429, headers={"Retry-After": "600"})])
def test_an_alarm_is_raised_within_a_minute(hotel, refusal):
    hotel.channel.otherwise = refusal
    answered(hotel)
    hotel.wait(60)
    assert standing() == [("channel", "hotel")]


def test_a_blip_raises_none(hotel):
    hotel.channel.script = [Answer(503)] * 4
    chat = answered(hotel)
    hotel.wait(60)
    assert (chat.heard(), Alarm.objects.count()) == (["Olá!"], 0)


def test_the_first_success_releases_the_rest_unless_the_channel_asked_for_a_pause(hotel):
    hotel.channel.script, hotel.channel.otherwise = [Answer(429, headers={"Retry-After": "600"})], Answer(503)
    paused, *waiting = (answered(hotel) for _ in range(4))
    hotel.wait(8 * 60 + 20)
    hotel.channel.otherwise = Answer()
    answered(hotel)
    assert ([chat.heard() for chat in waiting], paused.heard(), standing()) == ([["Olá!"]] * 3, [], [])


def test_a_lone_customer_waits_at_most_half_a_minute_more(hotel):
    hotel.channel.otherwise = Answer(503)
    chat = answered(hotel)
    hotel.wait(4 * 60)
    hotel.channel.otherwise = Answer()
    hotel.wait(31)
    assert chat.heard() == ["Olá!"]


def test_one_message_that_always_fails_is_not_given_up_sooner_for_the_others_successes(hotel):
    hotel.channel.otherwise = lambda request: Answer(500 if request.json.get("text") == "Azar" else 202)
    unlucky = answered(hotel, "Azar")
    hotel.wait(60)
    for _ in range(10):
        answered(hotel)
        hotel.wait(5)
    assert (unlucky.status, Alarm.objects.count()) == (("bot", None), 1)
    hotel.wait(9 * 60)
    assert unlucky.status == ("triage", "delivery_failed")
