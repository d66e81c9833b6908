"""What a load creates, changes, keeps and refuses to replace."""

import json

import pytest
import yaml
from django.utils import timezone

from conversations.models import Agent, Inbox
from plumbing.signatures import validate_secret
from scenarios.llm.providers import make_default
from scenarios.models import Article, Provider, Scenario
from scenarios.publishing import publish
from tests.workbench.configuration.commands import OTHER_SECRET, SECRET, bakery, dump, load, refusal, writes_of
from workbench.models import LoadedEntry

pytestmark = pytest.mark.django_db


@pytest.fixture
def file():
    load(bakery())
    return bakery()


def live(slug):
    return Scenario.objects.get(slug=slug).live_version


def test_a_first_load_creates_and_publishes():
    printed = load(bakery())
    assert 'created   inboxes "shop"' in printed
    assert "6 created, 0 changed, 0 unchanged." in printed
    inbox = Inbox.objects.get()
    assert (inbox.name, inbox.secret, inbox.agent.slug) == ("shop", SECRET, "outside")
    assert [scenario.slug for scenario in inbox.scenarios.all()] == ["orders"]
    assert (live("counter").number, live("counter").name) == (1, "Balcão")


def test_a_second_load_writes_nothing():
    file = bakery()
    file["scenarios"][1] |= {"keywords": [" encomenda ", "Encomenda"], "instructions": "Um\r\nDois"}  # Both get tidied.
    load(file)
    assert writes_of(lambda: load(file)) == []
    assert "0 created, 0 changed, 6 unchanged." in load(file)


def test_a_change_is_named_and_published(file):
    file["scenarios"][1]["instructions"] = "Anote tudo."
    assert 'changed   scenarios "orders": instructions\n' in load(file)
    assert (live("orders").number, live("orders").instructions, live("counter").number) == (2, "Anote tudo.", 1)


def test_entries_left_out_stay_and_keys_left_out_go_back_to_their_defaults(file):
    del file["inboxes"][0]["scenarios"]
    load({"format": 1, "inboxes": file["inboxes"]})
    assert Scenario.objects.count() == 2
    assert not Inbox.objects.get().scenarios.exists()


def test_one_problem_undoes_everything(file):
    before = dump()
    file["scenarios"][0]["instructions"] = "Outra coisa."
    file["inboxes"][0]["debounce_seconds"] = -1
    assert len(refusal(file, "--force")) == 1
    assert (dump(), live("counter").number) == (before, 1)


def test_a_dry_run_reports_and_saves_nothing():
    assert "6 created" in load(bakery(), "--dry-run")
    assert dump() == "format: 1\n"
    assert not LoadedEntry.objects.exists()


def test_only_the_articles_that_differ_are_touched(file):
    price, hours = Article.objects.all()
    articles = file["knowledge"][0]["articles"]
    articles[0]["answer"] = "R$ 1,30."
    articles.insert(0, {"question": "Tem bolo?", "answer": "Sim."})
    load(file)
    assert Article.objects.get(pk=hours.pk).updated_at == hours.updated_at
    assert Article.objects.get(pk=price.pk, answer="R$ 1,30.").updated_at > price.updated_at
    assert writes_of(lambda: load(file)) == []

    del articles[1:]
    load(file)
    assert [article.question for article in Article.objects.all()] == ["Tem bolo?"]


def test_the_first_provider_is_the_default(file):
    file["providers"].insert(0, {"slug": "spare", "base_url": "https://spare.example.com", "model": "m"})
    assert 'providers "spare": the default, in place of "main"' in load(file)
    assert Provider.objects.first().slug == yaml.safe_load(dump())["providers"][0]["slug"] == "spare"
    file["providers"].reverse()
    assert 'changed   providers "main"' in load(file)
    assert Provider.objects.first().slug == "main"


class TestStaffsWork:
    def test_edits_are_named_and_need_force(self, file):
        Inbox.objects.update(debounce_seconds=3)
        Inbox.objects.get().scenarios.clear()
        Article.objects.filter(answer="Às 6h.").delete()
        expected = [
            'knowledge[0] "shop": Staff have edited articles since the last load.',
            'inboxes[0] "shop": Staff have edited debounce_seconds, scenarios since the last load.',
        ]
        assert refusal(file) == refusal(file, "--dry-run") == expected
        assert "2 changed" in load(file, "--force")
        assert (Inbox.objects.get().debounce_seconds, Article.objects.count()) == (None, 2)

    def test_an_entry_that_they_created_needs_force(self):
        Agent.objects.create(slug="outside", name="outside", kind="faq")
        assert refusal(bakery()) == [
            'agents[0] "outside": Staff created this, and the file differs in kind, url, secret.'
        ]

    def test_an_edit_that_the_file_has_too_is_no_obstacle(self, file):
        Inbox.objects.update(debounce_seconds=3)
        file["inboxes"][0] |= {"debounce_seconds": 3, "language": "pt"}
        assert 'inboxes "shop": language\n' in load(file)
        file["inboxes"][0]["debounce_seconds"] = 4
        assert 'inboxes "shop": debounce_seconds\n' in load(file)

    def test_their_choice_of_default_provider_needs_force(self, file):
        make_default(Provider.objects.create(slug="theirs", base_url="https://example.com", model="m"))
        assert refusal(file) == ['providers: Staff made "theirs" the default, and the file has "main" first.']
        load(file, "--force")
        assert Provider.objects.first().slug == "main"

    def test_a_version_that_they_published_needs_force(self, file):
        Scenario.objects.filter(slug="orders").update(instructions="Deles.")
        publish(Scenario.objects.get(slug="orders"), now=timezone.now())
        assert refusal(file) == ['scenarios[1] "orders": Staff have edited instructions since the last load.']

    def test_a_draft_is_kept_until_a_forced_load_publishes_over_it(self, file):
        Scenario.objects.filter(slug="orders").update(instructions="Rascunho.")
        file["scenarios"][1]["enabled"] = False
        load(file)
        assert Scenario.objects.values_list("instructions", "enabled").get(slug="orders") == ("Rascunho.", False)

        file["scenarios"][1]["priority"] = 5
        assert refusal(file) == ['scenarios[1] "orders": Staff have an unpublished draft.']
        load(file, "--force")
        assert (live("orders").instructions, live("orders").priority) == ("Anote o pedido.", 5)

    def test_a_secret_that_they_set_matters_only_to_a_file_that_would_replace_it(self, file):
        Agent.objects.update(secret=OTHER_SECRET)
        load({"format": 1, "agents": [{**file["agents"][0], "secret": None, "timeout_seconds": 5}]})
        assert Agent.objects.get().secret == OTHER_SECRET
        assert refusal(file) == ['agents[0] "outside": Staff have edited secret since the last load.']


class TestDrafts:
    def test_a_draft_is_published_when_the_mark_goes(self):
        file = {"format": 1, "scenarios": [{"slug": "new", "instructions": "Ajude.", "draft": True}]}
        load(file)
        assert live("new") is None
        del file["scenarios"][0]["draft"]
        load(file)
        assert live("new").number == 1

    def test_a_published_scenario_cannot_become_one(self, file):
        file["scenarios"][0]["draft"] = True
        [problem] = refusal(file)
        assert problem.startswith('scenarios[0] "counter": draft: This scenario is published already.')

    def test_a_dump_has_the_live_content_and_loads_without_harming_the_draft(self, file):
        Scenario.objects.filter(slug="orders").update(instructions="Rascunho.")
        assert "Rascunho" not in dump()
        assert writes_of(lambda: load(dump())) == []


class TestSecretsAndVariables:
    def test_variables_expand_only_in_urls_and_secrets(self, monkeypatch):
        monkeypatch.setenv("BRIDGE", "https://bridge.example.com/token-unseen")
        monkeypatch.setenv("SIGNING", f"{OTHER_SECRET}\n")
        file = bakery()
        file["inboxes"][0] |= {"delivery_url": "${BRIDGE}/$${x}", "secret": "${SIGNING}", "name": "${SIGNING}"}
        load(file)
        assert Inbox.objects.values_list("delivery_url", "secret", "name").get() == (
            "https://bridge.example.com/token-unseen/${x}",
            OTHER_SECRET,
            "${SIGNING}",
        )
        assert "delivery_url: ${BRIDGE}/$${x}\n" in dump()
        for stored_or_written in (json.dumps(list(LoadedEntry.objects.values())), dump()):
            assert "unseen" not in stored_or_written
            assert "whsec" not in stored_or_written

        Inbox.objects.update(delivery_url="https://new.example.com/${y}")
        assert "delivery_url: https://new.example.com/$${y}\n" in dump()

    def test_unset_and_empty_variables_are_named(self, monkeypatch):
        monkeypatch.setenv("EMPTY", "")
        file = bakery()
        file["providers"][0] |= {"base_url": "${UNSET_HOST}/v1", "api_key": "${EMPTY}"}
        file["agents"][0]["secret"] = "${OPEN"
        assert refusal(file) == [
            'providers[0] "main": base_url: The environment variable UNSET_HOST is not set, or is empty.',
            'providers[0] "main": api_key: The environment variable EMPTY is not set, or is empty.',
            'agents[0] "outside": secret: Write a variable as ${NAME}, or $${ for the characters ${ themselves.',
        ]

    def test_a_needed_secret_that_is_left_out_is_random_and_announced(self):
        file = bakery()
        del file["inboxes"][0]["secret"]
        printed = load(file)
        secret = Inbox.objects.get().secret
        validate_secret(secret)
        assert 'inboxes "shop": secret must be set' in printed
        assert secret not in printed
        assert writes_of(lambda: load(file)) == []
        assert 'changed   inboxes "shop": secret\n' in load(bakery())

    def test_a_blank_secret_clears_one_that_is_optional_and_never_one_that_is_needed(self, file):
        file["providers"][0]["api_key"] = ""
        load(file)
        assert Provider.objects.get().api_key == ""
        file["inboxes"][0]["secret"] = ""
        assert refusal(file) == ['inboxes[0] "shop": secret: This channel needs it.']
