"""Each member is followed apart: their answers to the bot, their names, their number and their share of turns."""

import pytest
from django.utils import timezone

from conversations.engine.lock import locked
from conversations.models import Contact, Statement
from tests.conversations.groups.test_speaking import asked
from workbench.privacy.group_erasure import remove_speaker

OFFER, QUESTION = "Quer que eu pesquise?", "Para qual dia?"


@pytest.mark.parametrize(
    ("reply", "between", "who", "text", "is_answered"),
    [
        (OFFER, "Bia", "Ana", "sim", True),
        (OFFER, None, "Bia", "sim", False),
        (OFFER, "Ana", "Ana", "sim", False),
        (OFFER, None, "Ana", "obrigada", False),
        (QUESTION, None, "Ana", "sexta", True),
        (QUESTION, "Bia", "Ana", "sexta", False),
        ("Posso ajudar em algo mais?", None, "Ana", "que calor", False),
    ],
)
def test_the_member_whom_the_bot_asked_needs_no_quote_to_answer(group, reply, between, who, text, is_answered):
    group.asks("Ana", "tem garagem?")
    group.reply(reply)
    if between:
        group.writes(between, "que calor")
    group.writes(who, text)
    assert asked(group)[1:] == [text] * is_answered
    if is_answered:
        assert Statement.objects.get(message__text=text).answers is None


def test_an_offer_lapses(hotel, group):
    group.asks("Ana", "tem garagem?")
    group.reply(OFFER)
    hotel.wait(6 * 60)
    group.writes("Ana", "sim")
    assert asked(group)[1:] == []


@pytest.mark.parametrize("name", ["Tuca", "Moraes"])
def test_a_member_is_recalled_by_a_former_name_or_a_surname(group, name):
    group.writes("u1", "perdi uma toalha azul", name="Tuca")
    group.writes("u1", "bom dia", name="Rafael de Moraes")
    group.asks("Carla", f"o que o {name} disse?")
    assert "Rafael de Moraes" in group.remembered


def test_an_erased_members_alias_goes_to_nobody_else(group):
    group.writes("u1", "oi", name="")
    group.writes("u2", "eu pago a pizza", name="")
    with locked(group.row.pk, now=timezone.now()) as conversation:
        remove_speaker(conversation, Contact.objects.get(external_id="u2"), now=timezone.now())
    group.writes("u3", "cheguei", name="")
    assert sorted(group.row.speakers.values_list("label", flat=True)) == ["Pessoa 1", "Pessoa 3"]


def test_the_hourly_limit_counts_each_member_apart(hotel, group):
    hotel.configure(max_turns_per_hour=2)
    for who, reply in [("Ana", "Olá!"), ("Bia", "Bom dia!"), ("Ana", "Pois não.")]:
        group.asks(who, "oi")
        assert group.reply(reply) == "accepted"
    group.asks("Ana", "oi")
    assert group.status == ("triage", "automated_sender")


def test_chatter_that_the_bot_lets_pass_does_not_count_when_it_hears_everything(hotel, group):
    hotel.configure(max_turns_per_hour=1, group_replies="always")
    for text in ["que calor", "vou à praia"]:
        group.asks("Ana", text)
        group.reply("", type="silent")
    assert (len(group.dispatches), group.status[0]) == (2, "bot")
