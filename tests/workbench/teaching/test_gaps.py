from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from conversations.models import Conversation
from scenarios.models import Article, Scenario
from scenarios.publishing import publish
from tests.workbench.admin.pages import submit, words
from workbench.models.gap import IgnoredGap
from workbench.teaching import gaps

GAPS = "/admin/gaps/"


def listed(client, **filters):
    return [(gap.question, gap.conversation_count) for gap in client.get(GAPS, filters).context["gaps"]]


def first_gap(client, action, **filters):
    return reverse(f"workbench:gap-{action}", args=[client.get(GAPS, filters).context["gaps"][0].lead.pk])


def test_wordings_are_grouped_counted_by_conversation_and_closed_by_an_answer(hotel, asked, publisher):
    asked("Aceita cheque?")
    hotel.skip(10 * 86400)
    for text in ("Tem piscina?", "oi, vcs têm PISCINAS?", "tem picina?", "Tem piscina aquecida?", "Tem garagem?"):
        asked(text)
    insistent = asked("Quanto custa a piscina?")
    insistent.act("release")
    insistent.say("e qual seria o valor da piscina")
    Conversation.objects.filter(pk=asked("Tem heliponto?").row.pk).update(is_trial=True)
    assert listed(publisher) == [("Tem piscina?", 4), ("Quanto custa a piscina?", 1), ("Aceita cheque?", 1)]
    assert len(listed(publisher, days=7)) == 2

    saved = submit(publisher, first_gap(publisher, "answer"), answer="Temos uma, no terraço.")
    assert "The bot now finds this answer" in words(saved)
    assert [question for question, _count in listed(publisher)] == ["Quanto custa a piscina?", "Aceita cheque?"]
    assert asked("Tem piscina aquecida?").heard() == ["Temos uma, no terraço."]


def test_a_lookup_that_another_made_up_for_is_no_gap(hotel, asked, publisher):
    for text, queries in {
        "Onde guardo a caminhonete?": ["caminhonete", "garagem"],
        "Tem sauna e garagem?": ["sauna", "garagem"],
        "bom dia": ["bom dia"],
    }.items():
        chat = hotel.chat()
        chat.say(text)
        for query in queries:
            chat.tool("faq_lookup", query=query)
        chat.reply("Temos garagem coberta.")
    general = Scenario.objects.get(slug="general")
    general.tools += ["table_lookup"]
    general.save()
    publish(general, now=chat.row.created_at)
    table = hotel.inbox.knowledge.get().tables.create(
        name="Extras", columns=["Item", "Preço"], rows=[{"cells": ["Caiaque", "R$ 30"]}]
    )
    assert asked("Quanto custa o caiaque?").status[0] == "bot"
    table.delete()
    assert [gap.lead.query for gap in publisher.get(GAPS).context["gaps"]] == ["sauna"]
    hotel.inbox.knowledge.get().tables.create(name="Spa", columns=["Item"], rows=[{"cells": ["Sauna"]}])
    assert listed(publisher) == []


def test_adding_to_an_article_ignoring_and_erasing(asked, publisher, sign_in):
    asked("Onde guardo a caminhonete?")
    url = first_gap(publisher, "article")
    found = submit(publisher, url, q="COBERTA").context["articles"]
    assert found == [Article.objects.get(question="Tem garagem?")]
    assert "The bot now finds" in words(submit(publisher, url, article=found[0].pk))
    assert "no longer on the list" in words(publisher.get(url, follow=True))

    asked("Vendem maconha?")
    assert sign_in(roles=["Editor"]).post(first_gap(publisher, "ignore")).status_code == 403
    publisher.post(first_gap(publisher, "ignore"))
    asked("vcs vendem maconha boa??")
    assert listed(publisher) == []
    assert "maconh" not in str(list(IgnoredGap.objects.values()))
    publisher.post(first_gap(publisher, "ignore", ignored="yes"), {"undo": "yes"})
    assert listed(publisher) == [("Vendem maconha?", 2)]
    assert "maconha" not in words(
        sign_in(roles=["Publisher"], inboxes=[]).get(GAPS, {"inbox": found[0].knowledge_base.inboxes.get().pk})
    )
    Conversation.objects.all().delete()
    assert listed(publisher) == []


def test_the_cost_is_bounded_and_the_page_says_where_it_stopped(asked, publisher, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as made:
            publisher.get(GAPS)
        return len(made)

    asked("Tem sauna?")
    queries()
    few = queries()
    for thing in ("academia", "berço", "lavanderia", "elevador"):
        asked(f"Tem {thing}?")
    assert queries() == few
    for limit, most in (("MOST_CALLS_READ", 2), ("MOST_MISSES_READ", 1)):
        monkeypatch.setattr(gaps, limit, most)
        assert "goes back only to" in words(publisher.get(GAPS))
        assert ("Tem sauna?", 1) not in listed(publisher)
    assert listed(publisher, inbox="x", days="-1", page="y") == [("Tem elevador?", 1)]
