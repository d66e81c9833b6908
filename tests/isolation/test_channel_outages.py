"""A channel that is down is reported soon, and its customers are answered as soon as it is back."""

import pytest

from conversations.models import Alarm
from tests.support.peers import Answer


def answered(desk, text="Olá!"):
    chat = desk.chat()
    chat.say("oi")
    chat.reply(text)
    return chat


def standing():
    return list(Alarm.objects.filter(cleared_at=None).values_list("kind", "subject"))


@pytest.mark.parametrize("refusal", [Answer(503), Answer(429, headers={"Retry-After": "600"})])
def test_an_alarm_is_raised_within_a_minute(desk, refusal):
    desk.channel.otherwise = refusal
    answered(desk)
    desk.wait(60)
    assert standing() == [("channel", "hotel")]


def test_a_blip_raises_none(desk):
    desk.channel.script = [Answer(503)] * 4
    chat = answered(desk)
    desk.wait(60)
    assert (chat.heard(), Alarm.objects.count()) == (["Olá!"], 0)


def test_the_first_success_releases_the_rest_unless_the_channel_asked_for_a_pause(desk):
    desk.channel.script, desk.channel.otherwise = [Answer(429, headers={"Retry-After": "600"})], Answer(503)
    paused, *waiting = (answered(desk) for _ in range(4))
    desk.wait(8 * 60 + 20)
    desk.channel.otherwise = Answer()
    answered(desk)
    assert ([chat.heard() for chat in waiting], paused.heard(), standing()) == ([["Olá!"]] * 3, [], [])


def test_a_lone_customer_waits_at_most_half_a_minute_more(desk):
    desk.channel.otherwise = Answer(503)
    chat = answered(desk)
    desk.wait(4 * 60)
    desk.channel.otherwise = Answer()
    desk.wait(31)
    assert chat.heard() == ["Olá!"]


def test_one_message_that_always_fails_is_not_given_up_sooner_for_the_others_successes(desk):
    desk.channel.otherwise = lambda request: Answer(500 if request.json.get("text") == "Azar" else 202)
    unlucky = answered(desk, "Azar")
    desk.wait(60)
    for _ in range(10):
        answered(desk)
        desk.wait(5)
    assert (unlucky.status, Alarm.objects.count()) == (("bot", None), 1)
    desk.wait(9 * 60)
    assert unlucky.status == ("triage", "delivery_failed")
