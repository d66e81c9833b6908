from datetime import timedelta

import pytest
import yaml
from django.utils import timezone

from config.demo.install import install_demo
from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.models import Agent, Conversation, Delivery, Inbox, Message, ToolCall, Turn
from plumbing.jobs.queue import run_due_jobs
from scenarios.models import Article, Provider, Scenario
from tests.support.peers import completion, running_peer
from tests.support.shared_rows import shared_rows
from tests.workbench.configuration.commands import bakery, dump, load, writes_of
from workbench.experiments.results import compute_results


def start():
    return "\n".join(install_demo(with_past_days=False))


def agent_kinds():
    return list(Inbox.objects.filter(slug__startswith="demo").order_by("slug").values_list("agent__kind", flat=True))


def welcome(slug):
    return Inbox.objects.get(slug=slug).welcome_text


def write(slug, text):
    message = Incoming(id="1", conversation_id="visitor", sender_id="visitor", text=text)
    accept_message(Inbox.objects.get(slug=slug), message, now=timezone.now() - timedelta(seconds=30))


@pytest.fixture
def model(monkeypatch):
    with running_peer() as peer:
        monkeypatch.setenv("OPENAI_BASE_URL", peer.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-unseen")
        monkeypatch.setenv("ROTEIRO_LLM_MODEL", "small-model")
        yield peer


@pytest.mark.one_database
def test_with_a_provider_the_model_answers_visitors_and_never_the_samples(db, model):
    printed = start()
    run_due_jobs()
    assert "small-model" in printed
    assert "sk-unseen" not in printed
    assert "No AI model" not in welcome("demo-en")
    assert model.requests == []

    model.script = [completion("Hello! How can I help?")]
    write("demo-en", "Hello")
    run_due_jobs()
    assert Message.objects.get(conversation__external_id="visitor", role="agent").text == "Hello! How can I help?"
    assert model.requests[0].headers["authorization"] == "Bearer sk-unseen"


@pytest.mark.one_database
def test_the_home_page_has_some_days_to_show(admin_client):
    install_demo()
    page = admin_client.get("/admin/").context
    panels = page["overview"]["panels"]
    assert [headline.text for headline in page["summary"].headlines[:2]] == ["18", "67%"]
    assert all(headline.text for headline in panels["medians"].values())
    assert sum(bool(day.value) for day in panels["conversations"].points) >= 5
    assert [total.text for total in panels["guards"]["totals"]] == ["4", "4", "0"]


@pytest.mark.one_database
def test_it_shows_the_way_from_ones_own_files(admin_client):
    start()
    assert "Add a business" in admin_client.get("/admin/").text
    assert Article.objects.get(question__contains="Beach towels").origin == "Guest-handbook.md"


@pytest.mark.one_database
def test_a_second_start_writes_nothing(db, model):
    first = start()
    assert writes_of(start) == []
    assert start() == first


@pytest.mark.one_database
def test_an_unusable_provider_is_named_and_the_demo_still_works(db, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unseen and more")
    printed = start()
    assert "OPENAI_API_KEY cannot be used" in printed
    assert "sk-unseen" not in printed
    assert agent_kinds() == ["faq", "faq"]


@pytest.mark.one_database
def test_an_edited_provider_does_not_get_the_environments_new_key(db, model, monkeypatch):
    start()
    Provider.objects.update(base_url="https://other.example.com/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-second")
    assert "does not follow the environment" in start()
    assert Provider.objects.get().api_key == "sk-unseen"


@pytest.mark.one_database
def test_the_rest_of_the_installation_is_left_alone(db, model):
    load(bakery())
    write("shop", "Bom dia")
    start()
    assert Provider.objects.first().slug == "main"
    assert not Turn.objects.filter(conversation__inbox__slug="shop").exists()  # Due, and left to the job runner.
    assert "0 created, 0 changed" in load(bakery())


@pytest.mark.one_database
def test_it_stays_out_when_one_of_its_slugs_is_taken(db):
    configuration = bakery()
    configuration["inboxes"][0]["slug"] = "demo-pt"
    load(configuration)
    before = dump()
    assert 'inboxes "demo-pt" exists already' in start()
    assert dump() == before


class TestAfterAFirstStartWithNoProvider:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def printed(django_db_setup, django_db_blocker):
        with shared_rows(django_db_blocker, start) as printed:
            yield printed

    @pytest.mark.one_database
    def test_without_a_provider_it_says_that_no_model_answers(self, db, printed):
        assert "http://testserver/chat/demo-en" in printed
        assert "http://testserver/chat/demo-pt" in printed
        assert "No model is in use" in printed
        assert agent_kinds() == ["faq", "faq"]
        assert "No AI model is connected" in welcome("demo-en")
        assert "Nenhum modelo de IA" in welcome("demo-pt")

    @pytest.mark.parametrize(
        ("slug", "label", "invented", "real"),
        [("demo-en", "sample", "$110", "$130"), ("demo-pt", "exemplo", "280", "320")],
    )
    def test_the_samples_went_through_the_engine(self, db, slug, label, invented, real):
        samples = {sample.external_id: sample for sample in Conversation.objects.filter(inbox__slug=slug)}
        for sample in samples.values():
            assert label in sample.labels.names()
            assert label in sample.contact.name.lower()
        assert set(Delivery.objects.values_list("status", flat=True)) == {"sent"}

        ordinary = samples["sample-lookup"]
        assert [turn.status for turn in ordinary.turns.all()] == ["answered"]
        assert [bool(call.result) for call in ToolCall.objects.filter(conversation=ordinary, status="ok")] == [
            True,
            True,
        ]

        held, corrected = samples["sample-corrected"].turns.get().attempts.order_by("number")
        assert (held.status, corrected.status) == ("held", "accepted")
        assert invented in corrected.correction
        assert real in samples["sample-corrected"].messages.get(role="agent").text

        assert (samples["sample-triage"].state, samples["sample-triage"].triage_reason) == ("triage", "agent_handoff")
        assert ToolCall.objects.get(conversation=samples["sample-triage"]).result == []

    @pytest.mark.parametrize(
        ("slug", "question", "price"),
        [
            ("demo-en", "How much is it to rent a bike?", "$18"),
            ("demo-pt", "Quanto custa o passeio de barco?", "R$ 135,00"),
        ],
    )
    @pytest.mark.one_database
    def test_the_price_list_answers_with_no_model(self, db, slug, question, price):
        write(slug, question)
        run_due_jobs()
        assert price in Message.objects.get(conversation__external_id="visitor", role="agent").text

    @pytest.mark.one_database
    def test_later_starts_follow_the_environment(self, db, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", "sk-first")
        start()
        assert agent_kinds() == ["llm", "llm"]
        assert "Nenhum modelo" not in welcome("demo-pt")
        assert Provider.objects.get().base_url == "https://api.openai.com/v1"

        monkeypatch.delenv("OPENAI_API_KEY")
        monkeypatch.setenv("OPENAI_BASE_URL", "https://llm.example.com/v1")
        start()
        assert Provider.objects.values_list("base_url", "api_key").get() == ("https://llm.example.com/v1", "")

        monkeypatch.delenv("OPENAI_BASE_URL")
        start()
        assert agent_kinds() == ["faq", "faq"]
        assert "Nenhum modelo" in welcome("demo-pt")

    @pytest.mark.one_database
    def test_what_staff_changed_stays(self, db, monkeypatch):
        Inbox.objects.filter(slug="demo-en").update(agent=Agent.objects.create(slug="own", name="Own", kind="faq"))
        Inbox.objects.filter(slug="demo-pt").update(welcome_text="Olá!", debounce_seconds=3)
        Scenario.objects.filter(slug="demo-en-booking").update(instructions="A draft.")
        Article.objects.filter(question="Tem piscina?").delete()
        monkeypatch.setenv("OPENAI_API_KEY", "sk-first")

        assert start().count("Staff chose this") == 1
        assert agent_kinds() == ["faq", "llm"]
        assert Inbox.objects.values_list("welcome_text", "debounce_seconds").get(slug="demo-pt") == ("Olá!", 3)
        assert Scenario.objects.get(slug="demo-en-booking").instructions == "A draft."
        assert not Article.objects.filter(question="Tem piscina?").exists()

    @pytest.mark.one_database
    def test_edits_loaded_from_a_file_stay_too(self, db):
        configuration = yaml.safe_load(dump())
        configuration["inboxes"][0]["welcome_text"] = "Hi!"
        load(configuration)
        start()
        assert welcome("demo-en") == "Hi!"

    @pytest.mark.one_database
    def test_a_renamed_inbox_is_not_made_again(self, db):
        Inbox.objects.filter(slug="demo-en").update(slug="ours")
        assert "removed or renamed" in start()
        assert sorted(Inbox.objects.values_list("slug", flat=True)) == ["demo-pt", "ours"]

    @pytest.mark.one_database
    def test_each_hotel_has_a_simulated_experiment_that_touches_no_visitor_and_no_draft(self, db):
        for inbox in Inbox.objects.all():
            experiment = inbox.experiments.get()
            assert (experiment.is_simulated, experiment.status) == (True, "paused")
            assert compute_results(experiment, now=timezone.now()).sentence == "B is better."
            assert not experiment.assignments.exclude(contact=None).exists()
            assert not experiment.scenario_a.has_unpublished_changes
