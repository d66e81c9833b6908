"""Providers, agents, inboxes and API keys, and the secrets that they hold."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from conversations.models import Agent, Inbox
from plumbing.admin.display import list_url, page_url
from plumbing.models import ApiKey
from plumbing.signatures import new_secret
from scenarios.llm.providers import default_provider
from scenarios.models import Provider
from tests.workbench.admin.pages import press, read, submit, words

pytestmark = pytest.mark.one_database


@pytest.fixture
def provider(hotel):
    return Provider.objects.create(slug="a", name="A", base_url="http://127.0.0.1/v1", model="m", api_key="sk-stored")


def stored_key():
    return Provider.objects.get().api_key


def assert_shown_only_once(client, page, row, secret):
    assert secret in words(page)
    assert "no-store" in page["Cache-Control"]
    assert secret not in read(client, row)
    assert secret not in str([dict(client.session), list(LogEntry.objects.values())])
    assert page.redirect_chain == []


def test_stored_secrets_are_shown_to_nobody(hotel, boss, sign_in, provider):
    onlooker = sign_in("administer", "view_provider", "view_agent", "view_inbox")
    agent = hotel.inbox.agent
    for row, secret in [(provider, "sk-stored"), (agent, agent.secret), (hotel.inbox, hotel.inbox.secret)]:
        pages = [boss.get(page_url(row)), onlooker.get(page_url(row)), submit(boss, page_url(row), name="")]
        assert [(page.status_code, secret in page.text) for page in pages] == [(200, False)] * 3


def test_a_typed_secret_is_not_sent_back_with_an_error(boss):
    assert "sk-typed" not in submit(boss, list_url(Provider, "add"), api_key="sk-typed").text


def test_a_secret_that_another_field_s_error_cleared_is_asked_for_again(hotel, boss):
    assert "Type it again" in words(submit(boss, page_url(hotel.inbox), secret=new_secret(), delivery_url="nowhere"))


def test_a_bad_line_in_a_list_is_named(hotel, boss):
    assert "“my site” is not a site" in words(submit(boss, page_url(hotel.inbox), allowed_origins="my site"))


def test_a_blank_secret_keeps_the_stored_one_and_a_typed_one_replaces_it(hotel, boss):
    submit(boss, page_url(hotel.inbox), name="Novo nome")
    assert Inbox.objects.values_list("name", "secret").get() == ("Novo nome", hotel.inbox.secret)
    assert "random bytes" in words(submit(boss, page_url(hotel.inbox), secret="weak"))
    submit(boss, page_url(hotel.inbox), secret=(secret := new_secret()))
    assert Inbox.objects.get().secret == secret


def test_a_key_does_not_follow_a_changed_address(boss, provider):
    moved = {"base_url": "http://localhost/v1"}
    assert "The address changed" in words(submit(boss, page_url(provider), **moved))
    submit(boss, page_url(provider), model="n")
    assert Provider.objects.values_list("base_url", "model", "api_key").get() == (provider.base_url, "n", "sk-stored")
    submit(boss, page_url(provider), **moved, api_key="sk-new")
    assert stored_key() == "sk-new"
    submit(boss, page_url(provider), base_url=provider.base_url, forget_key="on")
    assert stored_key() == ""


def test_another_provider_is_made_the_default(boss, provider):
    other = Provider.objects.create(slug="b", name="B", base_url=provider.base_url, model="m")
    for chosen in (other, provider):
        assert page_url(chosen, "make_default") in boss.get(list_url(Provider)).text
        press(boss, chosen, "make_default")
        assert default_provider() == chosen


def test_a_webhook_agent_is_given_a_secret(hotel, boss):
    page = submit(boss, list_url(Agent, "add"), name="Mine", kind="webhook", url=hotel.agent.url)
    agent = Agent.objects.get(slug="mine")
    assert agent.secret.startswith("whsec_")
    assert_shown_only_once(boss, page, agent, agent.secret)


def test_an_agent_says_what_its_kind_lacks(boss):
    assert "needs it" in words(submit(boss, list_url(Agent, "add"), name="Mine", kind="webhook"))
    assert "Add a model provider first" in words(submit(boss, list_url(Agent, "add"), name="Mine", kind="llm"))


def test_a_new_webhook_inbox_works_with_the_secret_and_address_shown(hotel, boss):
    fields = {"agent": hotel.inbox.agent_id, "default_scenario": hotel.inbox.default_scenario_id}
    page = submit(boss, list_url(Inbox, "add"), name="Zap", channel="webhook", delivery_url=hotel.channel.url, **fields)
    inbox = Inbox.objects.get(slug="zap")
    assert_shown_only_once(boss, page, inbox, inbox.secret)
    assert "http://testserver/api/v1/inboxes/zap/messages" in read(boss, inbox)
    assert hotel.chat(inbox=inbox).post("oi").status_code == 202


def test_a_new_web_chat_shows_its_link_and_snippet_and_gets_no_secret(hotel, boss):
    fields = {"agent": hotel.inbox.agent_id, "default_scenario": hotel.inbox.default_scenario_id}
    page = words(submit(boss, list_url(Inbox, "add"), name="Site", **fields))
    assert '<script src="http://testserver/chat/site/embed.js" async></script>' in page
    assert Inbox.objects.get(slug="site").secret == ""
    assert Client().get("/chat/site").status_code == 200


def test_an_api_key_is_shown_once_and_works_until_revoked(hotel, boss):
    page = submit(boss, list_url(ApiKey, "add"), name="Booking system", scopes=["conversations:read"])
    hotel.key = re.search(r"rot_\w{48}", page.text)[0]
    row = ApiKey.objects.get(name="Booking system")
    assert_shown_only_once(boss, page, row, hotel.key)
    assert hotel.api("conversations").status_code == 200
    press(boss, row, "revoke")
    assert hotel.api("conversations").status_code == 401
