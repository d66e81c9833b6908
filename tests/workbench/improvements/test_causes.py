"""Which cause each kind of trouble is put under, and when it leaves the list."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from conversations.engine.approval import send_reply
from conversations.models import Attempt, ToolCall
from scenarios.models import Provider, Scenario
from scenarios.publishing import publish
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import submit, words
from workbench.improvements.causes import find_cause, find_causes
from workbench.improvements.incidents import read_incidents
from workbench.improvements.proposals.material import material_for_cause

GARAGE = "Temos garagem coberta, com manobrista, ao lado da recepção."


def causes(hotel):
    return find_causes(hotel.inbox, since=timezone.now() - timedelta(days=30), now=timezone.now())


def summary(hotel):
    return [(cause.kind, cause.count) for cause in causes(hotel)]


def handed_off(hotel, text, answer="", **fields):
    chat = hotel.chat()
    chat.say(text, **fields)
    chat.tool("handoff")
    if answer:
        chat.staff_says(answer)
    return chat


def republish(hotel, slug):
    hotel.skip(60)
    scenario = Scenario.objects.get(slug=slug)
    scenario.instructions += " Seja breve."
    scenario.save()
    publish(scenario, now=timezone.now())


@pytest.fixture
def garage(hotel):
    article = hotel.inbox.knowledge.get().articles.get(question="Tem garagem?")
    article.answer = GARAGE
    article.save()


def test_staffs_answers_join_different_words_for_one_subject_and_fill_in_the_form(hotel, publisher):
    for text, answer in {
        "Vocês buscam no aeroporto?": "Fazemos o traslado do aeroporto de van, por R$ 90 o trecho.",
        "desço do avião às 22h, como chego aí?": "Temos traslado de van, R$ 90 o trecho.",
        "tem transfer?": "Sim, a van faz o traslado do aeroporto por R$ 90.",
        "Posso levar meu bebê?": "Pode! Emprestamos berço e banheira sem custo.",
        "tem onde o neném dormir?": "Emprestamos um berço, sem custo.",
        "Tem academia?": "Não temos academia, só bicicletas.",
    }.items():
        handed_off(hotel, text, f"Olá, aqui é a Rita, da equipe de reservas. {answer}")
    assert summary(hotel) == [("answer", 3), ("answer", 2), ("answer", 1)]

    card = publisher.get("/admin/improve/").context["cards"][0]
    assert "desço do avião" in words(publisher.get(card["url"]))
    assert "traslado" in publisher.get(card["actions"][0].url).context["form"].initial["answer"]
    submit(publisher, card["actions"][0].url, is_not_personal="on")
    assert summary(hotel) == [("answer", 2), ("answer", 1)]


def test_a_hand_off_at_yes_please_counts_for_the_question_before_it(hotel):
    for question, accepted in {
        "Tem sauna?": "isso, chama o Otávio",
        "A sauna abre?": "quero falar com atendente",
    }.items():
        chat = hotel.chat()
        chat.say(question)
        chat.reply("Não sei te dizer. Quer que eu chame o Otávio?")
        chat.say(accepted)
        if chat.row.state == "bot":
            chat.tool("handoff")
        chat.staff_says("Olá, aqui é o Otávio. A sauna seca abre sexta e sábado. Um abraço, Otávio")
    [cause] = causes(hotel)
    assert (cause.kind, {case.asked for case in cause.cases}) == ("answer", {"Tem sauna?", "A sauna abre?"})
    assert material_for_cause(cause, now=timezone.now()).staff_sentences == ["A sauna seca abre sexta e sábado."]


def test_with_a_model_the_list_leads_to_the_proposal_once_staff_have_answered(hotel, boss):
    Provider.objects.create(slug="main", base_url="http://127.0.0.1:9/v1", model="m", is_default=True)
    handed_off(hotel, "Tem academia?")
    handed_off(hotel, "Tem sauna?", "A sauna seca abre sexta e sábado.")
    cards = boss.get("/admin/improve/").context["cards"]
    assert [card["actions"][0].label for card in cards] == ["Propose a fix", "Write the answer"]


def test_the_form_for_an_answer_leaves_out_who_wrote_it(hotel, publisher):
    handed_off(hotel, "Tem sauna?", "Aqui é a Rita. A sauna seca abre sexta e sábado.\nAbraço, Rita")
    [card] = publisher.get("/admin/improve/").context["cards"]
    assert (
        publisher.get(card["actions"][0].url).context["form"].initial["answer"] == "A sauna seca abre sexta e sábado."
    )


def test_a_new_question_after_an_offer_of_a_person_is_its_own_cause(hotel):
    chat = hotel.chat()
    chat.say("Tem sauna?")
    chat.reply("Não sei te dizer. Quer que eu chame o Otávio?")
    chat.say("Tem academia?")
    chat.tool("handoff")
    assert [cause.title for cause in causes(hotel)] == ["Tem academia?"]


def test_a_scenario_that_withholds_an_answer_leaves_when_republished_and_comes_back(hotel, garage):
    handed_off(hotel, "Tem garagem?")
    handed_off(hotel, "onde largo a caminhonete?", "Na garagem coberta, ao lado da recepção.")
    [cause] = causes(hotel)
    assert (cause.kind, cause.count, "although the knowledge" in cause.title) == ("instructions", 2, True)
    republish(hotel, cause.scenario.slug)
    assert find_cause(hotel.inbox, cause.key, now=timezone.now()) is None
    handed_off(hotel, "Tem garagem?")
    assert find_cause(hotel.inbox, cause.key, now=timezone.now()).count == 1


def test_a_passage_that_staffs_answer_has_nothing_to_do_with_is_no_answer(hotel, garage):
    handed_off(hotel, "Tem garagem?", "Ônibus e trailers ficam no pátio do posto, na rodovia.")
    assert summary(hotel) == [("answer", 1)]


def test_corrections_and_edited_drafts_count_and_approved_drafts_do_not(hotel, garage, django_user_model):
    chat = hotel.chat()
    chat.say("Tem garagem?")
    chat.reply("Melhor vir de táxi.")
    chat.staff_says(GARAGE)
    hotel.configure(mode="draft_only")
    for sent in (GARAGE, "Melhor vir de táxi."):
        chat = hotel.chat()
        chat.say("Tem garagem?")
        chat.reply("Melhor vir de táxi.")
        rita = django_user_model.objects.get_or_create(username="rita")[0]
        send_reply(Attempt.objects.last(), sent, now=timezone.now(), by=rita)
    [cause] = causes(hotel)
    assert [(case.bot_said, case.staff_said) for case in cause.cases] == [("Melhor vir de táxi.", GARAGE)] * 2
    assert cause.title.startswith("Staff correct")


def test_a_claim_that_the_bot_mends_is_listed_once_it_recurs(hotel):
    for expected in ([], [("held", 2)]):
        chat = hotel.chat()
        chat.say("Tem garagem?")
        chat.reply("Custa R$ 77.")
        hotel.wait(1)
        chat.reply("Quer reservar?")
        assert summary(hotel) == expected
    assert "R$ 77" in causes(hotel)[0].title


def test_a_message_for_another_scenario_leads_to_its_examples(hotel, publisher):
    parties = make_scenario("parties", name="Casamentos", keywords=["orçamento de festa"])
    hotel.inbox.scenarios.add(parties)
    handed_off(hotel, "quero fazer meu casamento aí")
    [card] = publisher.get("/admin/improve/").context["cards"]
    assert (card["cause"].kind, card["cause"].scenario) == ("routing", parties)
    assert "Example added" in words(submit(publisher, card["actions"][0].url))
    republish(hotel, "parties")
    assert causes(hotel) == []


def test_failures_and_requests_for_a_person_are_causes_that_can_be_ignored(hotel, boss):
    for _ in range(2):
        hotel.chat().say("quero falar com um atendente")
    chat = hotel.chat()
    chat.say("Tem garagem?")
    chat.tool("faq_lookup", query="garagem")
    chat.reply("Quer reservar?")
    ToolCall.objects.update(status="failed")
    hotel.chat().say("Tem garagem?")
    hotel.wait(200)
    cards = boss.get("/admin/improve/").context["cards"]
    assert [card["cause"].title for card in cards] == [
        "Customers asked for a person",
        "The bot took too long to answer",
        "The tool “Search the knowledge base” failed",
    ]
    assert boss.get(cards[1]["actions"][0].url).status_code == 200
    boss.post(cards[0]["ignore_url"])
    assert summary(hotel) == [("failure", 1), ("failure", 1)]


def test_a_title_has_no_personal_details(hotel):
    text = "Tem heliponto para Joana Prado, fone 81 99876-5432, joana@example.com?"
    handed_off(hotel, text, sender={"id": "j", "name": "Joana Prado"})
    [cause] = find_causes(hotel.inbox, since=timezone.now() - timedelta(days=7), now=timezone.now())
    assert "heliponto" in cause.title
    assert not any(detail in cause.title.lower() for detail in ("joana", "prado", "5432", "@"))


def test_no_query_reads_a_whole_table_or_an_inboxs_whole_history(hotel):
    handed_off(hotel, "Tem sauna?", "Não temos.")
    queries = []

    def note(execute, sql, parameters, *rest):
        queries.append((sql, parameters))
        return execute(sql, parameters, *rest)

    with connection.execute_wrapper(note):
        read_incidents(hotel.inbox.pk, since=timezone.now() - timedelta(days=30))
    explain = "EXPLAIN QUERY PLAN" if connection.vendor == "sqlite" else "EXPLAIN"
    plans = []
    with connection.cursor() as cursor:
        for sql, parameters in queries:
            cursor.execute(f"{explain} {sql}", parameters)
            plans += [row[-1] for row in cursor.fetchall()]
    assert any("started_at" in line for line in plans)
    whole = ("SCAN conversations_", "SCAN U0", "Seq Scan", "(inbox_id=?")
    assert [line for line in plans if any(sign in line for sign in whole)] == []
