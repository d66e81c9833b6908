"""The agent with no model."""

import pytest

from tests.support.hotel import ARTICLES

pytestmark = pytest.mark.one_database

WIFI, PRICE, GARAGE = ARTICLES.values()


@pytest.fixture
def chat(hotel):
    hotel.configure_agent(kind="faq")
    return hotel.chat()


def test_it_quotes_the_article_through_the_audited_gateway(chat):
    chat.say("boa noite! qual a senha do wifi?")
    assert chat.heard() == [WIFI]
    assert [(call["tool"], call["status"]) for call in chat.record["tool_calls"]] == [("faq_lookup", "ok")]


def test_it_answers_each_question(chat):
    chat.say("Tem garagem? Quanto custa a diária?")
    assert chat.heard() == [f"{GARAGE}\n\n{PRICE}"]


def test_it_hands_off_what_it_cannot_answer_and_sends_what_it_can(chat):
    chat.say("Tem garagem? Alugam bicicleta?")
    assert chat.heard()[0].startswith(GARAGE)
    assert (chat.status, chat.heard("system")) == (("triage", "agent_handoff"), [])


@pytest.mark.parametrize("message", [{"text": "alugam bicicleta?"}, {"text": "", "attachments": [{"type": "audio"}]}])
def test_with_no_answer_it_hands_off(chat, message):
    chat.say(**message)
    assert (chat.status, chat.heard(), len(chat.heard("system"))) == (("triage", "agent_handoff"), [], 1)


def test_small_talk_calls_no_one(chat):
    chat.say("Oi, bom dia")
    chat.say("obrigada!")
    assert (len(set(chat.heard())), chat.status, chat.record["tool_calls"]) == (2, ("bot", None), [])


def test_an_event_s_wording_is_not_sent_to_the_customer(chat):
    chat.say("oi")
    chat.act("events", text="Tem garagem?")
    assert len(chat.heard()) == 1
