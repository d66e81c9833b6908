"""Each kind of agent has its own secrets, and each can be made, shown once and replaced."""

import pytest

from conversations.agents.keys import new_key
from conversations.models import Agent
from plumbing.admin.display import list_url, page_url
from tests.workbench.admin.pages import read, submit, words

pytestmark = pytest.mark.one_database


def test_a_new_hermes_agent_is_shown_both_of_its_secrets_once(hotel, boss):
    page = words(submit(boss, list_url(Agent, "add"), name="Mine", kind="hermes", url=hotel.agent.url))
    agent = Agent.objects.get(slug="mine")
    assert f"Signing secret {agent.secret} Copy MCP key {agent.mcp_key}" in page
    assert (len({agent.secret, agent.mcp_key}), agent.callback_secret) == (2, "")
    later = read(boss, agent)
    assert ("/mcp" in later, agent.secret in later, agent.mcp_key in later) == (True, False, False)


def test_one_secret_is_replaced_and_the_others_are_kept(hotel, boss):
    hotel.configure_agent(mcp_key=(old_key := new_key()))
    before = hotel.inbox.agent
    assert "but not both" in words(submit(boss, page_url(before), renew_mcp_key="on", mcp_key=new_key()))
    page = words(submit(boss, page_url(before), renew_mcp_key="on"))
    after = Agent.objects.get()
    assert (after.secret, after.mcp_key in ("", old_key)) == (before.secret, False)
    assert (after.mcp_key in page, after.secret in page) == (True, False)


def test_a_secret_must_suit_the_kind(hotel, boss):
    url, secret = page_url(hotel.inbox.agent), "an-existing-secret!"
    assert "16 or more characters" in words(submit(boss, url, kind="hermes", secret="short"))
    submit(boss, url, kind="hermes", secret=secret)
    assert Agent.objects.get().secret == secret
    assert "random bytes" in words(submit(boss, url, kind="webhook"))
