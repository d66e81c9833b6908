"""What staff and programs see of a group."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from conversations.models import Contact, Conversation
from plumbing.admin.display import page_url
from tests.workbench.admin.pages import read, words
from tests.workbench.playground.test_playground import Playground
from workbench.desk.queue import queue_url

pytestmark = pytest.mark.one_database

NUMBER = "+55 11 98888-7777"


def dispute(group):
    first = group.writes("Ana", "A piscina fecha às oito <b>")
    group.writes("5511988887777", "Discordo, a piscina fecha às dez", name=NUMBER, reply_to={"id": first})
    return first, group.asks("Caio", "robô, quem tem razão sobre a piscina?")


def test_the_chat_the_speakers_and_why_name_everyone_by_their_label(hotel, group, boss):
    dispute(group)
    group.reply("Vou deixar vocês decidirem.")
    why = boss.get(reverse("admin:conversations_conversation_why", args=[group.row.pk, group.row.turns.get().pk]))
    chat, speakers = boss.get(page_url(group.row)), boss.get(page_url(group.row, "speakers"))

    assert "3 speakers" in words(chat)
    assert re.findall(r"<blockquote[^>]*><b>(.*?)</b>", chat.text) == ["Ana", "Caio"]
    assert "Reply to the whole group" in chat.text
    assert "robô" not in group.row.statements.latest("pk").topics.values()
    assert "it was answering Caio" in words(why)
    for page in (speakers, why):
        assert re.search(r"Pessoa 2 .*Topics: piscina.* Disagreed with Ana .*fecha às dez", words(page))
    for page in (chat, speakers, why):
        assert "oito &lt;b&gt;" in page.text
        assert "98888" not in words(page).partition("(the prompt)")[0]


@pytest.mark.both_databases
def test_many_speakers_are_paged_and_searched_with_no_more_queries(group, boss):
    def cost_of_pages():
        with CaptureQueriesContext(connection) as queries:
            read(boss, group.row)
            boss.get(page_url(group.row, "speakers"))
        return len(queries)

    def listed(**query):
        return re.findall(r"<h2><bdi>(.*?)</bdi>", boss.get(page_url(group.row, "speakers"), query).text)

    said = group.writes("first", "Tem sauna?", name="João Gonçalves")
    for number in range(22):
        if number == 10:
            cost_of_pages()
            with_a_page_full = cost_of_pages()
        group.writes(f"other-{number}", "Não tem sauna", name="Bia", reply_to={"id": said})
    assert cost_of_pages() == with_a_page_full
    assert len(listed()) == 10
    assert listed(page=3) == listed(page=99) == ["Bia (3)", "Bia", "João Gonçalves"]
    assert listed(q="goncal JOAO") == listed(speaker=1) == ["João Gonçalves"]
    assert listed(q="\0zé") == listed(speaker="9" * 18) == []


def test_the_queue_shows_what_a_waiting_group_asked(group, boss):
    group.asks("Ana", "quero falar com um atendente")
    group.writes("Bruno", "alguém viu meu gato?")
    assert f"Group {group.row.pk} Hotel Mirante Ana: quero falar com um atendente" in words(boss.get(queue_url()))
    assert boss.get(page_url(group.row)).context["handoff"].wants == ""  # Ana has not said, and the cat is Bruno's.


@pytest.mark.both_databases
def test_the_api_gives_speakers_and_what_each_message_replies_to(hotel, group):
    first, question = dispute(group)
    group.reply("Vou deixar vocês decidirem.")
    group.writes("Ana", "obrigada", name="Ana Lima", reply_to={"id": "unknown", "text": "de ontem"})
    record = group.record
    assert [(one["id"], one["name"], one["former_names"]) for one in record["speakers"]] == [
        ("5511988887777", "Pessoa 2", []),
        ("Caio", "Caio", []),
        ("Ana", "Ana Lima", ["Ana"]),
    ]
    assert [message["reply_to"] for message in record["messages"]] == [
        None,
        {"id": first, "text": "A piscina fecha às oito <b>"},
        None,
        {"id": question, "text": "robô, quem tem razão sobre a piscina?"},
        {"id": None, "text": "de ontem"},
    ]


def test_the_playground_speaks_as_several_people(hotel, boss):
    playground = Playground(hotel, boss)
    chat = playground.say("A piscina fecha às oito", is_group="on", new_name="Ana")
    trial = Conversation.with_trials.get()
    assert "The bot stayed silent" in playground.page
    playground.say("Discordo, fecha às dez", is_group="on", new_name="Ana", reply_to=trial.messages.get().pk)
    assert "Disagreed with Ana" in playground.page
    assert chat.dispatches == []

    ana = trial.speakers.get(number=1).pk
    playground.say("quem tem razão?", is_group="on", speaker=ana, mentions_bot="on")
    assert [speaker["name"] for speaker in chat.turn["speakers"]] == ["Ana", "Ana (2)"]
    chat.reply("Não sei dizer.")
    playground.say("por quê?", is_group="on", reply_to=trial.messages.last().pk)
    (asked,) = chat.turn["messages"]
    assert (asked["sender"]["name"], asked["reply_to"]["text"]) == ("Pessoa 3", "Não sei dizer.")

    chat.reply(type="handoff", reason="?")
    afresh = playground.say("e agora?", is_group="on", speaker=ana, mentions_bot="on", reply_to=10**30)
    assert (afresh.id != chat.id, afresh.turn["messages"][0]["sender"]["name"]) == (True, "Ana")
    assert (Contact.objects.count(), Conversation.objects.count(), hotel.channel.requests) == (0, 0, [])
