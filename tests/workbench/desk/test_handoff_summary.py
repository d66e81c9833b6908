"""The two lines with which a hand-off opens."""

import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from plumbing.admin.display import page_url
from scenarios.models import CustomTool
from tests.support.hotel import make_scenario
from tests.support.peers import Answer, running_peer
from workbench.desk.open_request import without_small_talk

pytestmark = pytest.mark.one_database

FOR_A_PERSON = "quero falar com um atendente"


def summary(client, chat):
    found = re.search('class="r-handoff-summary">(.*?)</div>', client.get(page_url(chat.row)).text, re.DOTALL)
    return found and " ".join(unescape(strip_tags(found[1])).split())


@pytest.mark.parametrize(
    ("language", "text", "left"),
    [
        ("pt", "Oi, bom dia! Vou atrasar 20 min, quero falar com um atendente por favor", "Vou atrasar 20 min"),
        ("pt", "gostaria de falar com uma pessoa, por favor", ""),
        ("pt", "ATENDENTE!!!", ""),
        ("pt", "quero falar com atendente sobre reembolso", "quero falar com atendente sobre reembolso"),
        ("pt", "custa R$ 1,50? obrigado", "custa R$ 1,50?"),
        ("en", "hello, my key doesn't work. Can I speak to someone?", "my key doesn't work."),
        ("es", "hola, quiero hablar con una persona", ""),
    ],
)
def test_greetings_and_requests_for_a_person_are_left_out(language, text, left):
    assert without_small_talk(text, language) == left


def test_it_quotes_the_request_and_takes_what_was_done_from_the_record(hotel, boss):
    with running_peer() as system:
        system.script = [Answer(200, {"code": "A1"}), Answer(500, {})]
        for slug, name in (("book", "Book a room"), ("charge", "Charge the deposit")):
            CustomTool.objects.create(slug=slug, name=name, url=system.url, changes_something=True)
        hotel.inbox.tools.set(CustomTool.objects.all())
        hotel.inbox.scenarios.add(make_scenario("suites", keywords=["suíte"], tools=["book", "charge", "faq_lookup"]))
        chat = hotel.chat()
        chat.say("Oi! Quero uma suíte <b>grande</b>")
        chat.reply("Para quantas pessoas?")
        chat.say("2 adultos")
        assert summary(boss, chat) is None
        chat.tool("faq_lookup", query="heliponto")
        chat.tool("book")
        chat.tool("charge")
        chat.reply(type="handoff", reason="I have charged the deposit.")

    assert summary(boss, chat) == (
        "Wants: Quero uma suíte <b>grande</b> … 2 adultos · suites The bot: Done: Book a room. Tried, so check whether "
        "it was done: Charge the deposit. Found nothing in the knowledge. Sent 1 reply."
    )
    chat.staff_says("Já vejo.")
    chat.say("tá, e a garagem?")
    assert summary(boss, chat) is None


def test_a_held_reply_is_counted_and_an_earlier_visit_is_not(hotel, boss):
    chat = hotel.chat()
    chat.say("quanto custa o café?")
    while chat.reply("Custa R$ 999.") == "retry":
        pass
    assert summary(boss, chat) == "Wants: quanto custa o café? The bot: 1 reply was held."

    chat.act("resolve")
    chat.say(f"oi, {FOR_A_PERSON}")
    assert summary(boss, chat) == "Wants: Has not said yet. The bot: Sent no reply."
    chat.say("vou atrasar")
    assert summary(boss, chat) == "Wants: vou atrasar The bot: Sent no reply."


def test_in_a_group_it_is_about_the_member_who_waits(hotel, boss):
    hotel.configure(group_replies="always")
    group = hotel.chat(kind="group")
    group.say(f"meu chuveiro quebrou, {FOR_A_PERSON}", sender={"id": "bia", "name": "Bia"})
    group.say("tem garagem?", sender={"id": "caio", "name": "Caio"})
    group.reply("Olá, Caio!")
    assert summary(boss, group) == "Wants: meu chuveiro quebrou The bot: Sent no reply."
