"""A kind of agent is one registration."""

import pytest
from django.core.management import call_command

from conversations.agents import AGENT_KINDS
from conversations.agents.base import AgentKind, Reply, ReplyType
from conversations.models.agent import agent_kind_choices

pytestmark = pytest.mark.one_database


def test_a_new_kind_is_offered_and_answers_with_no_migration(hotel, monkeypatch):
    parrot = AgentKind(title="Parrot", run=lambda agent, briefing, runtime: Reply(ReplyType.REPLY, "Olá!"))
    monkeypatch.setitem(AGENT_KINDS, "parrot", parrot)
    assert list(dict(agent_kind_choices())) == ["llm", "webhook", "hermes", "captain", "parrot", "faq"]
    call_command("makemigrations", check=True, dry_run=True)
    hotel.configure_agent(kind="parrot")
    (chat := hotel.chat()).say("Oi")
    assert chat.heard() == ["Olá!"]
