"""What a failing tool does to replies and to the alarms."""

import pytest

from conversations.alarms import alarms_affecting
from conversations.models import Alarm, Inbox
from tests.support.peers import Answer


def standing():
    return list(Alarm.objects.filter(cleared_at=None).values_list("kind", "subject"))


def call_as_new_customers(hotel, times):
    for _ in range(times):
        chat = hotel.chat()
        chat.say("cadê meu pedido?")
        chat.tool("orders")


def test_a_status_is_held_after_the_tool_failed_and_the_agent_is_not_shown_the_failure_again(make_tool, api, hotel):
    make_tool()
    api.otherwise = Answer(503)
    chat = hotel.chat()
    chat.say("cadê meu pedido?")
    chat.tool("orders")
    chat.reply("Seu pedido já foi entregue!")
    assert chat.heard() == []
    assert "every call to orders failed" in chat.turn["correction"]
    assert chat.turn["tool_results"] == []

    chat.reply("Não consegui ver se o pedido foi entregue.")
    assert chat.heard() == ["Não consegui ver se o pedido foi entregue."]


def test_a_status_is_sent_once_a_second_call_works(make_tool, api, hotel):
    make_tool()
    api.script = [Answer(503), Answer(200, {"status": "entregue"})]
    chat = hotel.chat()
    chat.say("cadê meu pedido?")
    chat.tool("orders")
    chat.tool("orders")
    chat.reply("O pedido da Ana já foi entregue pelo Hotel Mirante!")
    assert len(chat.heard()) == 1


@pytest.mark.parametrize(("status", "failures"), [(503, 3), (401, 3), (404, 10)])
def test_failures_in_a_row_raise_an_alarm_until_the_tool_works(make_tool, api, hotel, status, failures):
    make_tool()
    api.otherwise = Answer(status)
    call_as_new_customers(hotel, failures - 1)
    assert standing() == []
    call_as_new_customers(hotel, 1)
    assert standing() == [("tool", "orders")]
    assert str(status) in Alarm.objects.get().detail

    api.otherwise = Answer(200, {"status": "entregue"})
    call_as_new_customers(hotel, 1)
    assert standing() == []


def test_a_success_in_between_starts_the_count_again(make_tool, api, hotel):
    make_tool()
    api.script = [Answer(503), Answer(503), Answer(200, {"status": "entregue"}), Answer(503), Answer(503)]
    call_as_new_customers(hotel, 5)
    assert not Alarm.objects.exists()


def test_only_the_inboxes_that_have_the_tool_feel_its_alarm(make_tool, api, hotel):
    make_tool()
    api.otherwise = Answer(503)
    call_as_new_customers(hotel, 3)
    other = Inbox.objects.create(
        slug="orders",
        name="Other",
        channel="webchat",
        agent=hotel.inbox.agent,
        default_scenario=hotel.inbox.default_scenario,
    )
    assert (alarms_affecting([hotel.inbox.pk]).count(), alarms_affecting([other.pk]).count()) == (1, 0)
