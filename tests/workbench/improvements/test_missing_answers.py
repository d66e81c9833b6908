from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from conversations.models import Conversation, ToolCall
from plumbing.key_rotation import lasting_digest
from scenarios.models import Article, Scenario
from scenarios.publishing import publish
from tests.workbench.admin.pages import submit, words
from workbench.improvements import incidents
from workbench.models.gap import IgnoredGap

LIST = "/admin/improve/"


def listed(client, **filters):
    return [(cause.title, cause.count) for cause in client.get(LIST, filters).context["causes"]]


def first_cause(client, action, **filters):
    cause = client.get(LIST, filters).context["causes"][0]
    return reverse(f"workbench:cause-{action}", args=[cause.inbox.pk, cause.key])


def test_wordings_are_grouped_counted_by_conversation_and_closed_by_an_answer(hotel, asked, publisher):
    asked("Aceita cheque?")
    hotel.skip(10 * 86400)
    for text in ("Tem piscina?", "oi, vcs têm PISCINAS?", "tem picina?", "Tem piscina aquecida?", "Tem garagem?"):
        asked(text)
    insistent = asked("Quanto custa a piscina?")
    insistent.act("release")
    insistent.say("e qual seria o valor da piscina")
    Conversation.objects.filter(pk=asked("Tem heliponto?").row.pk).update(is_trial=True)
    assert listed(publisher) == [("Tem piscina?", 5), ("Aceita cheque?", 1)]
    assert len(listed(publisher, days=7)) == 1

    saved = submit(publisher, first_cause(publisher, "answer"), answer="Temos uma, no terraço.")
    assert "The bot now finds this answer" in words(saved)
    assert [question for question, _count in listed(publisher)] == ["Quanto custa a piscina?", "Aceita cheque?"]
    assert asked("Tem piscina aquecida?").heard() == ["Temos uma, no terraço."]


def test_a_lookup_that_another_made_up_for_is_no_cause(hotel, asked, publisher):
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
    assert [cause.cases[0].query for cause in publisher.get(LIST).context["causes"]] == ["sauna"]
    hotel.inbox.knowledge.get().tables.create(name="Spa", columns=["Item"], rows=[{"cells": ["Sauna"]}])
    assert listed(publisher) == []


def test_adding_to_an_article_ignoring_and_erasing(asked, publisher, sign_in):
    asked("Onde guardo a caminhonete?")
    url = first_cause(publisher, "article")
    found = submit(publisher, url, q="COBERTA").context["articles"]
    assert found == [Article.objects.get(question="Tem garagem?")]
    assert "The bot now finds" in words(submit(publisher, url, article=found[0].pk))
    assert "no longer on the list" in words(publisher.get(url, follow=True))

    asked("Vendem maconha?")
    assert sign_in(roles=["Editor"]).post(first_cause(publisher, "ignore")).status_code == 403
    publisher.post(first_cause(publisher, "ignore"))
    asked("vcs vendem maconha boa??")
    assert listed(publisher) == []
    assert "maconh" not in str(list(IgnoredGap.objects.values()))
    publisher.post(first_cause(publisher, "ignore", ignored="yes"), {"undo": "yes"})
    assert listed(publisher) == [("Vendem maconha?", 2)]
    assert "maconha" not in words(
        sign_in(roles=["Publisher"], inboxes=[]).get(LIST, {"inbox": found[0].knowledge_base.inboxes.get().pk})
    )
    Conversation.objects.all().delete()
    assert listed(publisher) == []


def test_the_cost_is_bounded_and_the_page_says_where_it_stopped(asked, publisher, monkeypatch):
    def queries():
        with CaptureQueriesContext(connection) as made:
            publisher.get(LIST)
        return len(made)

    asked("Tem sauna?")
    queries()
    few = queries()
    for thing in ("academia", "berço", "lavanderia", "elevador"):
        asked(f"Tem {thing}?")
    assert queries() == few
    for limit, most in (("MOST_TURNS_READ", 2), ("MOST_INCIDENTS", 1)):
        monkeypatch.setattr(incidents, limit, most)
        assert "goes back only to" in words(publisher.get(LIST))
        assert ("Tem sauna?", 1) not in listed(publisher)
    assert listed(publisher, inbox="x", days="-1", page="y") == [("Tem elevador?", 1)]


def test_the_addresses_and_the_ignored_questions_of_0_1_0_still_hold(hotel, asked, publisher):
    chat = asked("Tem sauna?")
    assert "Tem sauna?" in words(publisher.get("/admin/gaps/"))
    page = publisher.get(f"/admin/gaps/{ToolCall.objects.get().pk}/answer/", follow=True)
    assert page.context["cause"].title == "Tem sauna?"
    digest = lasting_digest("roteiro.gap", f"{hotel.inbox.pk}|saun|")
    IgnoredGap.objects.create(inbox=hotel.inbox, digest=digest, ignored_at=chat.row.created_at)
    assert listed(publisher) == []
