"""A business event reaches the bot, whatever staff do while it waits."""

import pytest

PAID = "Pagamento confirmado"


def events_of(chat):
    return [event["text"] for event in chat.turn["events"]]


@pytest.mark.parametrize("ending", ["resolve", "reply and resolve", "reply and release", "reply and idle"])
def test_an_event_posted_during_triage_is_acted_on(hotel, ending):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    chat.act("events", text=PAID)
    if ending.startswith("reply"):
        chat.staff_says("Pois não?")
        assert chat.row.waiting_since is None
    assert chat.dispatches == []
    if ending.endswith("idle"):
        hotel.wait(hotel.inbox.resolve_after_minutes * 60 + 1)
    else:
        chat.act(ending.split()[-1])
    assert (events_of(chat), chat.turn["messages"]) == ([PAID], [])
    chat.reply("Recebemos o pagamento.")
    chat.act("resolve")
    assert (chat.heard(), chat.row.state, len(chat.dispatches)) == (["Recebemos o pagamento."], "resolved", 1)


def test_an_event_whose_turn_staff_interrupt_waits_again_but_a_failed_one_can_be_closed(hotel):
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    chat.act("events", text=PAID)
    chat.staff_says("Bom dia")
    chat.act("resolve")
    assert (events_of(chat), len(chat.dispatches)) == ([PAID], 3)
    chat.reply(type="error")
    chat.act("resolve")
    assert chat.row.state == "resolved"
