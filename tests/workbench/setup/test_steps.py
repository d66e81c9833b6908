"""The guided set-up, step by step, beside a hotel that it must leave alone."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from connectors.evolution.settings import GROUPS
from conversations.models import Agent, Alarm, Conversation, Inbox, Message
from plumbing.admin.display import page_url
from scenarios.llm.providers import default_provider
from scenarios.models import Article, KnowledgeBase, Provider, Scenario, Table
from tests.support.peers import Answer
from tests.workbench.admin.pages import submit
from workbench.configuration.dump import dump_configuration
from workbench.configuration.load import load_configuration
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import RehearsalPlay

pytestmark = pytest.mark.one_database

DETAILS = {
    "name": "Clínica Patas",
    "kind": "clinic",
    "language": "pt",
    "time_zone": "America/Recife",
    "days_0": ["monday", "tuesday", "wednesday", "thursday", "friday"],
    "opens_0": "08:00",
    "closes_0": "18:00",
    "days_1": ["saturday"],
    "opens_1": "08:00",
    "closes_1": "12:00",
}
PICKED = {"service": "other", "base_url": "http://127.0.0.1:9/v1", "api_key": "first-key", "model": "small"}
META = {
    "whatsapp_cloud_phone_number_id": "700100",
    "whatsapp_cloud_business_account_id": "900100",
    "whatsapp_cloud_access_token": "token",
    "whatsapp_cloud_app_secret": "secret",
}


def step(name, inbox):
    return reverse(f"workbench:setup-{name}", args=[inbox.pk])


def add_business(client, **changes):
    response = client.post(client.get(reverse("workbench:setup")).url, DETAILS | changes)
    inbox = Inbox.objects.latest("pk")
    assert response.url == step("model", inbox)
    return inbox


def counts():
    return [model.objects.count() for model in (Inbox, Agent, Scenario, KnowledgeBase, Article, Provider)]


@pytest.fixture
def clinic(boss):
    return add_business(boss)


@pytest.fixture
def chat(hotel, boss, clinic):
    def chat(**posted):
        boss.post(step("try", clinic), posted)
        hotel.wait(10)
        return boss.get(step("try", clinic), headers={"HX-Request": "true"})

    return chat


def test_only_an_empty_installation_opens_on_the_set_up(db, client):
    client.force_login(User.objects.create_superuser("owner"))
    assert client.get("/admin/").url == reverse("workbench:setup")
    inbox = add_business(client)
    assert f'href="{step("model", inbox)}"' in client.get("/admin/").text


def test_nobody_reaches_a_new_business_and_its_rows_have_history(hotel, clinic):
    hotel.wait(600)

    assert Client().get(f"/chat/{clinic.slug}").status_code == 404
    assert not Alarm.objects.exists()
    assert (clinic.agent.kind, clinic.time_zone) == ("faq", "America/Recife")
    assert all(scenario.live_version for scenario in clinic.all_scenarios())
    assert {entry.get_edited_object() for entry in LogEntry.objects.all()} >= {clinic, clinic.agent}


@pytest.mark.both_databases
def test_a_double_tap_and_back_make_nothing_more(boss):
    address = boss.get(reverse("workbench:setup")).url
    first = boss.post(address, DETAILS)
    made = counts()

    assert boss.post(address, DETAILS).url == first.url
    assert boss.get(address).url == step("business", Inbox.objects.latest("pk"))
    assert counts() == made


def test_a_second_business_of_the_same_name_shares_nothing(boss, clinic):
    boss.post(step("model", clinic), PICKED)
    boss.post(step("live", clinic), {"channel": "webchat", "email": "ana@example.com"})
    before, default = dump_configuration(), default_provider()

    second = add_business(boss)
    boss.post(step("model", second), PICKED | {"api_key": "second-key"})
    boss.post(step("live", second), {"channel": "webchat", "email": "bia@example.com"})

    assert second.agent != clinic.agent
    assert not set(second.all_scenarios()) & set(clinic.all_scenarios())
    assert not set(second.knowledge.all()) & set(clinic.knowledge.all())
    told = {one.email: list(one.inboxes.all()) for one in AlertRecipient.objects.filter(has_every_inbox=False)}
    assert told == {"ana@example.com": [clinic], "bia@example.com": [second]}
    assert (default_provider(), default_provider().api_key) == (default, "first-key")
    assert {outcome.action for outcome in load_configuration(before.encode(), now=timezone.now())} == {"unchanged"}


def test_the_hours_are_stated_and_follow_a_change(boss, clinic, chat):
    said = "Segunda-feira a sexta-feira: das 08:00 às 18:00.\nSábado: das 08:00 às 12:00.\nDomingo: fechado."
    assert said in chat(text="Que horas vocês abrem?").text

    lunch = {"closes_0": "12:00", "days_2": ["monday"], "opens_2": "14:00", "closes_2": "18:00", "name": "Patas"}
    boss.post(step("business", clinic), DETAILS | lunch)
    clinic.refresh_from_db()
    assert clinic.knowledge.get().articles.get().answer.startswith("Segunda-feira: das 08:00 às 12:00, das 14:00 às")
    assert [clinic.name, clinic.agent.name, *clinic.variables.values()] == ["Patas"] * 3

    submit(boss, page_url(clinic), **{"business_hours-sunday": "10:00-11:00"})
    assert clinic.knowledge.get().articles.get().answer.endswith("Domingo: das 10:00 às 11:00.")


@pytest.mark.parametrize(("heading", "said"), [("Horário de funcionamento", "7h"), ("Horário de silêncio", "08:00")])
def test_hours_in_the_owners_own_words_replace_the_tapped_ones(hotel, boss, clinic, chat, heading, said):
    pasted = {"text": f"# {heading}\n\nDas 7h às 19h.", "knowledge_base": clinic.knowledge.get().pk}
    preview = boss.post(step("knowledge", clinic), pasted).url
    hotel.wait(1)
    shown = boss.get(preview).context
    assert shown["contradictions"] == []
    imported = boss.post(preview, {"import": shown["plan"].digest})
    assert imported.url == step("try", clinic)
    assert said in chat(text="Qual é o horário de funcionamento?").context["answers"][0].exchange.answers[0].text


@pytest.mark.parametrize(
    ("changes", "problem"),
    [({"days_0": [], "days_1": []}, "Tap the days"), ({"days_1": ["monday"]}, "overlap"), ({"kind": ""}, "required")],
)
def test_a_mistake_is_named_and_makes_nothing(boss, changes, problem):
    before = counts()
    assert problem in boss.post(boss.get(reverse("workbench:setup")).url, DETAILS | changes).text
    assert counts() == before


def test_a_discarded_business_leaves_nothing(hotel, boss):
    before, inbox = counts(), add_business(boss)
    boss.post(step("try", inbox), {"text": "Que horas vocês abrem?"})
    hotel.wait(10)
    boss.post(step("discard", inbox))
    boss.post(step("discard", hotel.inbox))
    assert counts() == before


def test_a_model_is_stored_once_corrected_in_place_and_can_be_left_again(boss, clinic):
    for _tap in range(2):
        page = boss.post(step("model", clinic), PICKED, follow=True)
    provider = Provider.objects.get()
    assert 'id="connection-test"' in page.text
    assert "first-key" not in page.text
    assert 'id="connection-test"' in boss.get(step("model", clinic)).text

    boss.post(step("model", clinic), PICKED | {"api_key": "", "model": "large", "provider": provider.pk})
    assert [(one.model, one.api_key) for one in Provider.objects.all()] == [("large", "first-key")]
    assert Agent.objects.get(inboxes=clinic).provider == provider

    assert boss.post(step("model", clinic), {"use": "none"}).url == step("knowledge", clinic)
    assert Agent.objects.get(inboxes=clinic).kind == "faq"


def test_a_shared_agent_and_a_shared_provider_are_left_alone(hotel, boss, clinic, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "from-outside")
    hotel.configure(agent=clinic.agent)
    assert 'value="environment"' in boss.get(step("model", clinic)).text
    boss.post(step("model", clinic), {"use": "environment"})
    provider = Provider.objects.get(agents__inboxes=clinic)
    assert Agent.objects.get(inboxes=hotel.inbox).kind == "faq"

    boss.post(step("model", hotel.inbox), {"use": provider.pk})
    boss.post(step("model", clinic), PICKED | {"provider": provider.pk})
    keys = [Provider.objects.get(agents__inboxes=inbox).api_key for inbox in (hotel.inbox, clinic)]
    assert keys == ["from-outside", "first-key"]


def test_a_suggested_question_is_answered_and_kept_as_a_rehearsal_that_passes(hotel, boss, clinic, chat):
    rows = [{"cells": ["Banho", "R$ 60,00"]}, {"cells": ["Vacina V10", "R$ 95,00"]}]
    table = Table.objects.create(knowledge_base=clinic.knowledge.get(), name="P", columns=["Item", "Valor"], rows=rows)
    offered = chat().context["suggestions"]
    assert offered == ["Quanto custa banho?", "Qual é o horário de funcionamento?", "Quanto custa Vacina V10?"]

    page = chat(suggestion=offered[0])
    assert "R$ 60,00" in page.text
    assert page_url(table) in page.text
    for _tap in range(2):
        kept = chat(keep=re.search(r'name="keep" value="(\d+)"', page.text)[1])
    rehearsal = clinic.rehearsals.get()
    assert "Kept as a rehearsal" in kept.text
    assert rehearsal.says == ["R$ 60,00"]

    boss.post(reverse("admin:workbench_rehearsal_run"))
    hotel.wait(30)
    assert RehearsalPlay.objects.get().status == "passed"
    assert not Conversation.objects.exists()


def test_a_file_that_gave_two_tables_is_named_once_as_the_source(clinic, chat):
    base = clinic.knowledge.get()
    source = base.sources.create(name="tabela.docx")
    for name, item in (("Cães", "Banho de cão"), ("Gatos", "Banho de gato")):
        rows = [{"cells": [item, "R$ 60,00"]}]
        base.tables.create(name=name, columns=["Item", "Valor"], rows=rows, source=source, source_key=name)
    page = chat(text="Quanto custa o banho?")
    assert len(page.context["answers"][0].sources) == 2
    assert page.text.count("tabela.docx") == 1


def test_a_model_that_fails_in_a_trial_raises_no_alarm(hotel, boss, clinic, chat):
    hotel.agent.otherwise = Answer(401)
    boss.post(step("model", clinic), PICKED | {"base_url": hotel.agent.url})
    assert "Test the model" in chat(text="Que horas vocês abrem?").text
    assert not Alarm.objects.exists()


def test_hours_imported_after_the_set_up_are_pointed_out(hotel, boss, clinic):
    text = "# Qual o horário de funcionamento?\n\nDe segunda a sexta das 7h às 19h."
    preview = boss.post(
        reverse("admin:scenarios_knowledgebase_import"), {"text": text, "knowledge_base": clinic.knowledge.get().pk}
    ).url
    hotel.wait(1)
    assert ["08:00" in each.other.text for each in boss.get(preview).context["contradictions"]] == [True]


def test_the_home_page_says_when_a_live_bot_knows_only_its_hours(boss, clinic):
    def is_named():
        return step("knowledge", clinic) in boss.get("/admin/").text

    assert clinic.name not in boss.get(reverse("workbench:modes")).text
    boss.post(step("live", clinic), {"channel": "webchat"})
    assert clinic.name in boss.get(reverse("workbench:modes")).text
    assert is_named()
    Article.objects.create(knowledge_base=clinic.knowledge.get(), question="Tem garagem?", answer="Sim.")
    assert not is_named()


def test_a_missing_answer_is_taught_and_asked_again(chat):
    assert 'name="keep"' not in chat(text="Tem estacionamento?").text
    asked = Message.objects.get(text="Tem estacionamento?")
    chat(correct=asked.pk, answer="Sim, na rua de trás.")
    answers = chat(correct=asked.pk, answer="Sim, no subsolo.").context["answers"]
    assert [one.exchange.answers[0].text for one in answers[1:]] == ["Sim, na rua de trás.", "Sim, no subsolo."]


def test_the_web_chat_goes_live_with_drafts_and_says_that_no_mail_would_leave(boss, clinic):
    for _tap in range(2):
        page = boss.post(
            step("live", clinic), {"channel": "webchat", "is_draft_only": "on", "email": "a@example.com"}, follow=True
        )
    clinic.refresh_from_db()

    assert (clinic.mode, Inbox.objects.count(), AlertRecipient.objects.count()) == ("draft_only", 2, 1)
    assert Client().get(f"/chat/{clinic.slug}").status_code == 200
    assert "&lt;script src=" in page.text
    assert "Roteiro cannot send e-mail yet" in page.text


def test_whatsapp_joins_the_web_chat_with_the_same_bot_and_survives_a_dump(boss, clinic):
    boss.post(step("live", clinic), {"channel": "webchat", "email": "a@example.com"})
    form = boss.post(step("live", clinic), {"channel": "whatsapp_cloud", "email": "a@example.com"}).url
    assert "only digits" in boss.post(form, META | {"whatsapp_cloud_phone_number_id": "+55"}).text
    assert "Verify token" in boss.post(form, META).text
    phone = Inbox.objects.get(channel="whatsapp_cloud")
    assert boss.post(form, META).url == page_url(phone)

    boss.post(step("model", clinic), PICKED)
    assert set(Inbox.objects.filter(agent__kind="llm", knowledge=clinic.knowledge.get())) == {clinic, phone}
    assert set(phone.all_scenarios()) == set(clinic.all_scenarios())
    assert set(AlertRecipient.objects.get().inboxes.all()) == {clinic, phone}
    outcomes = load_configuration(dump_configuration().encode(), now=timezone.now())
    assert {outcome.action for outcome in outcomes} == {"unchanged"}


def test_a_number_by_qr_code_reads_no_group_until_one_is_chosen(boss, clinic):
    form = boss.post(step("live", clinic), {"channel": "evolution"}).url
    posted = {"evolution_url": "http://127.0.0.1:9/manager", "evolution_instance": "patas", "evolution_api_key": "key"}
    assert boss.post(form, posted).url == page_url(clinic)
    clinic.refresh_from_db()
    assert (clinic.channel, GROUPS.read(clinic), bool(clinic.secret)) == ("evolution", [], True)
