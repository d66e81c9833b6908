"""What the business's phone sends, and messages that come late or out of order."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message

GREETING = "Olá! Agradecemos o contato. Já vamos responder."
AWAY = "Estamos fechados agora. Voltamos amanhã cedo."


@pytest.fixture(autouse=True)
def debounce(hotel):
    hotel.configure(debounce_seconds=15)


def arrive(chat, text, *, ago=0, **fields):
    chat.hotel.skip(0.002)
    now, fields = timezone.now(), {"sender_id": chat.id, **fields}
    sent_at = now - timedelta(seconds=ago)
    message = Incoming(id=uuid.uuid4().hex, conversation_id=chat.id, text=text, sent_at=sent_at, **fields)
    assert accept_message(chat.inbox, message, now=now)


def phone(chat, text, **fields):
    arrive(chat, text, role="staff", sender_id="551130000000", is_from_phone=True, **fields)


def greeted(hotel, *texts, after=1, is_overtaken=False, asking="tem garagem?"):
    chat = hotel.chat()
    if not is_overtaken:
        arrive(chat, asking)
        hotel.wait(after)
    for text in texts:
        phone(chat, text)
    if is_overtaken:
        arrive(chat, asking, ago=after)
    hotel.wait(16)
    return chat


def standing(chat):
    """Its state, whether it is in the queue, and whether the bot was asked."""
    return chat.row.state, chat.row.waiting_since is not None, bool(chat.dispatches)


IN_DOUBT, WITH_THE_BOT, WITH_A_PERSON = ("human", True, False), ("bot", False, True), ("human", False, False)


def test_a_typed_reply_takes_the_conversation_and_answers_the_customer(hotel):
    assert standing(greeted(hotel, "Temos sim!", after=12)) == WITH_A_PERSON


@pytest.mark.parametrize("is_overtaken", [False, True])
@pytest.mark.parametrize("texts", [[GREETING], [GREETING, AWAY]])
def test_the_first_greeting_leaves_the_customer_in_the_queue_until_a_second_proves_it(hotel, texts, is_overtaken):
    first = greeted(hotel, *texts, is_overtaken=is_overtaken)
    assert standing(first) == IN_DOUBT
    second, third = (greeted(hotel, *texts, is_overtaken=is_overtaken) for _chat in range(2))
    assert [standing(chat) for chat in (first, second, third)] == [WITH_THE_BOT] * 3
    assert not first.row.messages.filter(role="staff").exists()
    assert not first.row.is_back_from_staff


def test_a_person_who_has_joined_a_doubtful_chat_keeps_it(hotel):
    first = greeted(hotel, GREETING)
    phone(first, "Temos garagem, sim.")
    greeted(hotel, GREETING)
    assert standing(first) == WITH_A_PERSON


def test_a_person_who_greets_everyone_alike_takes_each_chat_even_when_quick(hotel):
    for _chat in range(4):
        assert standing(greeted(hotel, "Bom dia!", after=12)) == WITH_A_PERSON
    quick = [greeted(hotel, "Bom dia!", after=3) for _chat in range(3)]
    assert [standing(chat) for chat in quick] == [IN_DOUBT] * 3


def test_a_greeting_that_comes_late_silences_the_bot_but_keeps_the_customer_in_the_queue(hotel):
    greeted(hotel, GREETING, after=12)
    assert standing(greeted(hotel, GREETING, after=12)) == IN_DOUBT


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_an_away_message_takes_nobody_out_of_the_queue(hotel, is_overtaken):
    greeted(hotel, AWAY)
    greeted(hotel, AWAY)
    chat = greeted(hotel, AWAY, asking="quero falar com um atendente", is_overtaken=is_overtaken)
    assert chat.status == ("triage", "customer_asked")
    hotel.wait(60)
    phone(chat, AWAY)
    arrive(chat, "alguém?", ago=1)
    hotel.wait(16)
    assert standing(chat) == ("triage", True, False)


def test_a_quick_answer_in_a_lively_chat_is_a_persons(hotel):
    for _chat in range(4):
        chat = greeted(hotel, f"Oi, {uuid.uuid4().hex}", after=12)
        arrive(chat, "pode ser?")
        phone(chat, "ok")
        assert standing(chat) == WITH_A_PERSON


def test_a_person_who_types_what_the_bot_has_just_said_takes_the_conversation(hotel):
    chat = greeted(hotel)
    chat.reply("Bom dia!")
    chat.row.deliveries.update(external_id="ours")
    phone(chat, "Bom dia!")
    assert chat.row.state == "human"


def test_a_reply_that_arrives_days_late_takes_nothing(hotel):
    chat = hotel.chat()
    arrive(chat, "tem garagem?")
    phone(chat, "Até logo!", ago=3 * 86400)
    hotel.wait(16)
    assert standing(chat) == WITH_THE_BOT


def test_a_batch_is_read_in_the_order_written(hotel):
    chat = hotel.chat()
    arrive(chat, "para sábado", ago=1)
    arrive(chat, "quero reservar", ago=3)
    hotel.wait(16)
    assert chat.turn["text"] == "quero reservar\npara sábado"
    assert [message["text"] for message in chat.turn["messages"]] == ["quero reservar", "para sábado"]


def test_a_message_that_arrives_days_late_goes_to_staff_who_may_give_it_to_the_bot(hotel):
    chat = hotel.chat()
    arrive(chat, "tem vaga hoje?", ago=3 * 86400)
    hotel.wait(16)
    assert (chat.status, chat.dispatches) == (("triage", "too_old"), [])
    chat.act("release")
    hotel.wait(16)
    assert chat.turn["text"] == "tem vaga hoje?"
