"""When a waiting customer is told that staff are away, and in which language."""

import pytest

from guardrails.models import Policy
from tests.connectors.webchat.visitor import Visitor

HOUR = 3600
AWAY = "Nossa equipe não está disponível no momento e volta amanhã às 09:00."
HANDOFF = "I'm passing you to someone from our team, who will continue from here."


@pytest.fixture
def hotel(hotel):
    """It is noon on Tuesday, five minutes before closing."""
    hours = {"tuesday": "09:00-12:05", "wednesday": "09:00-12:05", "thursday": "09:00-12:05"}
    hotel.configure(business_hours=hours, time_zone="America/Sao_Paulo", resolve_after_minutes=10_000)
    return hotel


@pytest.mark.parametrize("has_a_person", [False, True])
def test_someone_who_writes_after_closing_is_told_once_for_each_closing(hotel, has_a_person):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    if has_a_person:
        chat.staff_says("Já vejo isso.")
    chat.say("ok")
    assert chat.heard("system")[1:] == []
    for told in ([AWAY], [AWAY, AWAY]):
        hotel.wait(2 * HOUR)
        chat.say("alô?")
        chat.say("tem alguém?")
        assert chat.heard("system")[1:] == told
        assert chat.row.waiting_since
        hotel.wait(22 * HOUR)


def test_nobody_is_called_away_while_staff_are_answering(hotel):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    hotel.wait(2 * HOUR)
    chat.post("alô?")
    chat.staff_says("Estou aqui.")  # Before the notice has left.
    chat.say("que bom")
    assert chat.heard("system")[1:] == []


def test_a_group_is_told_only_when_it_calls_the_bot(hotel):
    chat = hotel.chat(kind="group")
    chat.say("quero falar com um atendente", mentions_bot=True)
    hotel.wait(2 * HOUR)
    chat.say("boa noite, pessoal")
    assert chat.heard("system")[1:] == []
    chat.say("alô?", mentions_bot=True)
    assert chat.heard("system")[1:] == [AWAY]


@pytest.mark.parametrize(
    ("inbox", "asked", "handoff", "away"),
    [
        ("pt", "I want to talk to a person", HANDOFF, "back tomorrow at 9:00 AM."),
        ("pt", "Can I speak to a human please?", HANDOFF, "back tomorrow at 9:00 AM."),
        ("pt", "quiero hablar con una persona", "nuestro equipo", "vuelve mañana a las 9:00."),
        ("en", "quero falar com um atendente", "nossa equipe", AWAY),
        ("pt", "atendente", "nossa equipe", AWAY),
    ],
)
def test_the_notices_are_in_the_customers_language(hotel, inbox, asked, handoff, away):
    hotel.configure(language=inbox)
    chat = hotel.chat()
    chat.say(asked)
    hotel.wait(2 * HOUR)
    chat.say("ok")
    first, second = chat.heard("system")
    assert handoff in first
    assert second.endswith(away)


def test_a_policys_notice_follows_the_standard_one_for_someone_who_cannot_read_it(hotel):
    hotel.configure(policy=Policy.objects.create(slug="own", name="Own", handoff_notice="Ligue 5555-0000."))
    local, foreign = hotel.chat(), hotel.chat()
    local.say("quero falar com um atendente")
    foreign.say("I want to talk to a person")
    assert local.heard("system") == ["Ligue 5555-0000."]
    assert foreign.heard("system") == [f"{HANDOFF}\n\nLigue 5555-0000."]


def test_a_visitor_whose_reply_is_a_draft_is_not_told_that_someone_was_called(hotel):
    hotel.configure(channel="webchat", mode="draft_only")
    visitor = Visitor(hotel)
    visitor.say("oi").reply("Olá!")
    assert (visitor.view["person"], visitor.lines) == ("pending", [("visitor", "oi")])
