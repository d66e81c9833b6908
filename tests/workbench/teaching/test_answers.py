import re
from html import unescape

import pytest
from django.urls import reverse

from conversations.models import Inbox
from plumbing.admin.display import page_url
from scenarios.knowledge.questions import questions_in
from scenarios.models import Article, KnowledgeChange, Scenario
from scenarios.publishing import publish
from tests.workbench.admin.pages import submit, words


def answer_url(chat):
    reply = chat.row.messages.filter(role="staff").last()
    return f"{reverse('workbench:teach-answer', args=[chat.row.pk])}?message={reply.pk}"


def example_url(chat):
    return f"{reverse('workbench:teach-example', args=[chat.row.pk])}?turn={chat.row.turns.last().pk}"


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("Oi, bom dia! tem sauna? Obrigada", ["Tem sauna?"]),
        ("Chego dia 12. Tem berço? E lavanderia?", ["Tem berço?", "E lavanderia?"]),
        ("Tenho um papagaio. Pode levar?", ["Tenho um papagaio. Pode levar?"]),
        ("quero falar com um atendente, vocês emitem nota fiscal?", ["Vocês emitem nota fiscal?"]),
        ("oi\nquero falar com um atendente\n???", []),
        ("sim", []),
    ],
)
def test_only_the_questions_are_picked_out(text, questions):
    assert questions_in(text, "pt") == questions


def test_a_staff_answer_reaches_the_next_customer_even_reworded_and_can_be_undone(asked, publisher):
    chat = asked("Tem garagem?")
    for text in ("Oi! Tem ofurô? Qual é a senha do wifi?", "quero falar com um atendente", "oi"):
        chat.say(text)
    chat.staff_says("Um momento")
    chat.staff_says("Temos sim, Ana, no terraço.")
    form = publisher.get(answer_url(chat)).context["form"]
    assert form.initial == {"question": "Tem ofurô?", "answer": "Temos sim, Ana, no terraço."}

    refused = submit(publisher, answer_url(chat), question="Há banheira japonesa?")
    assert "This looks personal: Ana" in words(refused)
    assert "Há banheira japonesa?" in words(refused)
    assert not KnowledgeChange.objects.exists()

    saved = submit(publisher, answer_url(chat), question="Há banheira japonesa?", answer="Temos, no terraço.")
    assert saved.redirect_chain == [(page_url(chat.row), 302)]
    assert "The bot now finds this answer for “Tem ofurô?”" in words(saved)
    assert asked("vcs tem ofuro").heard() == ["Temos, no terraço."]

    publisher.post(re.search(r'action="([^"]*/undo/[^"]*)"', saved.text)[1])
    assert asked("vcs tem ofuro").status == ("triage", "agent_handoff")


def test_the_customers_details_are_flagged_and_kept_out_but_not_the_hotels(asked, publisher):
    sender = {"id": "5511987654321", "name": "Bia da Costa"}
    chat = asked("Aqui é a Bia, bia@example.com, tem ofurô?", sender=sender)
    chat.staff_says("Sra. Costa, ligo no (11) 98765-4321. Fica na costa; agende pelo (11) 3333-1234.")
    flagged = publisher.get(answer_url(chat)).context["form"].flagged
    assert flagged == ["Bia", "bia@example.com", "Costa", "(11) 98765-4321"]
    submit(publisher, answer_url(chat), question="Há banheira japonesa?", answer="Sim.")
    (kept,) = Article.objects.last().phrasings
    assert "ofurô" in kept
    assert "bia" not in kept.lower()


def test_a_similar_article_is_updated_or_given_the_wording_instead(asked, publisher):
    garage = Article.objects.get(question="Tem garagem?")
    chat = asked("Onde guardo a caminhonete?")
    chat.staff_says("Temos garagem coberta!")
    assert "already has something like this Tem garagem?" in words(publisher.get(answer_url(chat)))
    submit(publisher, answer_url(chat), how=f"reword:{garage.pk}")
    assert asked("onde guardo a caminhonete").heard() == ["Temos garagem coberta."]

    chat = asked("Tem manobrista?")
    chat.staff_says("A garagem agora tem manobrista.")
    assert "There is a similar article" in words(submit(publisher, answer_url(chat), question="Tem estacionamento?"))
    assert "already has this question" in words(submit(publisher, answer_url(chat), question="tem GARAGEM?"))
    submit(publisher, answer_url(chat), how=f"replace:{garage.pk}")
    assert asked("Tem garagem?").heard() == ["A garagem agora tem manobrista."]
    assert Article.objects.count() == 3


def test_a_base_that_is_not_wholly_theirs_is_left_alone_and_the_inbox_gets_its_own(hotel, asked, sign_in):
    shared = hotel.inbox.knowledge.get()
    other = Inbox.objects.create(
        slug="b", name="B", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario
    )
    other.knowledge.add(shared)
    chat = asked("Tem ofurô?")
    chat.staff_says("Temos, no terraço.")
    limited = sign_in(roles=["Publisher"], inboxes=[hotel.inbox])
    assert "not yours to change" in words(
        submit(limited, answer_url(chat), how=f"replace:{shared.articles.first().pk}")
    )
    submit(limited, answer_url(chat))
    assert Article.objects.last().knowledge_base == hotel.inbox.knowledge.exclude(pk=shared.pk).get()
    assert sign_in(roles=["Publisher"], inboxes=[other]).get(answer_url(chat)).status_code == 404
    assert sign_in(roles=["Editor"]).get(answer_url(chat)).status_code == 403


def test_it_says_when_the_scenario_cannot_search_the_new_article(hotel, asked, publisher):
    booking = Scenario.objects.get(slug="booking")
    booking.tools = []
    booking.save()
    chat = asked("Posso reservar o salão?")
    publish(booking, now=chat.row.created_at)
    chat.staff_says("Pode, na recepção.")
    said = words(submit(publisher, answer_url(chat)))
    assert "goes to the scenario “booking”, which may not search the articles" in said
    assert "now finds" not in said


def test_an_example_goes_into_the_draft_with_an_honest_forecast(hotel, asked, publisher):
    booking, text = Scenario.objects.get(slug="booking"), "Queria garantir um chalé para o carnaval"
    chat = asked(text)
    said = words(submit(publisher, example_url(chat), scenario=booking.pk))
    assert "Nothing changes for customers until it is published" in said
    assert "Once it is published, this message will go to “booking”" in said
    booking.refresh_from_db()
    assert (booking.examples, booking.live_version.examples) == ([text], [])
    assert publisher.user.username in words(publisher.get(page_url(booking, "history")))
    assert "already has this example" in words(submit(publisher, example_url(chat), scenario=booking.pk))
    publish(booking, now=chat.row.created_at)
    assert asked(text).row.scenario == booking

    said = words(submit(publisher, example_url(asked("Quero um chalé com wi-fi")), scenario=booking.pk))
    assert "the keyword “wi-fi” will send this message to “internet”" in said
    assert "Once it is published" not in said


def test_script_like_text_stays_text(asked, publisher):
    script = "<script>alert(1)</script>"
    chat = asked(f"Tem ofurô {script}?", sender={"id": "x", "name": script})
    chat.staff_says(f"Temos {script}")
    pages = [publisher.get(reverse("workbench:improvements"))]
    cause = pages[0].context["causes"][0]
    for name in ("cause", "cause-answer", "cause-article"):
        pages.append(publisher.get(reverse(f"workbench:{name}", args=[cause.inbox.pk, cause.key])))
    pages += [publisher.get(url) for url in (answer_url(chat), example_url(chat))]
    pages += [submit(publisher, answer_url(chat), is_not_personal="on")]
    for page in pages:
        assert script not in page.text
        assert "alert(1)" in unescape(page.text)
