"""What others rely on, the default provider or an inbox's address, does not go without a word, and takes its alarms."""

import pytest
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.models import Agent, Alarm, Inbox
from plumbing.admin.display import list_url, page_url
from scenarios.llm.providers import default_provider
from scenarios.models import KnowledgeBase, Provider
from tests.workbench.admin.pages import press, submit, words
from tests.workbench.configuration.commands import load


@pytest.fixture
def whisper(hotel):
    return Provider.objects.create(slug="whisper", name="Whisper", base_url=hotel.agent.url, transcription_model="w")


@pytest.fixture
def chat(hotel, whisper):
    """Added after the one that only transcribes."""
    return Provider.objects.create(slug="chat", name="Chat", base_url=hotel.agent.url, model="m", embedding_model="e")


def standing():
    return set(Alarm.objects.filter(cleared_at=None).values_list("kind", "subject"))


def test_one_that_only_transcribes_is_never_the_default_or_a_writer(boss, whisper, chat):
    assert page_url(whisper, "make_default") not in boss.get(list_url(Provider)).text
    assert "has no model that writes" in words(press(boss, whisper, "make_default"))
    page = submit(boss, list_url(Agent, "add"), name="A", kind="llm", provider=whisper.pk)
    assert "has no model that writes" in words(page)
    load({"format": 1, "providers": [{"slug": "ears", "base_url": chat.base_url, "transcription_model": "w"}]})
    assert default_provider() == chat
    submit(boss, page_url(whisper), model="new")
    assert (Provider.objects.get(pk=whisper.pk).model, default_provider()) == ("new", chat)


def test_an_agent_cannot_be_added_with_only_a_transcriber(boss, whisper):
    assert "Add a model provider first" in words(submit(boss, list_url(Agent, "add"), name="A", kind="llm"))


def test_the_default_stays_while_an_agent_relies_on_it(hotel, boss, chat):
    hotel.configure_agent(kind="llm", name="Bia")
    assert "which writes for Bia" in words(press(boss, chat, "delete", post="yes"))
    assert "These agents need its model: Bia" in words(submit(boss, page_url(chat), model=""))
    assert default_provider() == chat

    other = Provider.objects.create(slug="other", name="Other", base_url=chat.base_url, model="m")
    press(boss, other, "make_default")
    press(boss, chat, "delete", post="yes")
    assert not Provider.objects.filter(slug="chat").exists()


def test_alarms_follow_a_rename_and_end_with_their_subject(hotel, boss, whisper, chat):
    agent = Agent.objects.create(slug="idle", name="Idle", kind="faq")
    inbox = Inbox.objects.create(
        slug="chat", name="Site", channel="webchat", agent=agent, default_scenario=hotel.inbox.default_scenario
    )
    raised = {"provider": "chat", "embedding": "chat", "budget": "chat", "agent": "idle", "transcription": "hotel"}
    for kind, subject in (raised | {"bug": "somewhere"}).items():
        raise_alarm(kind, subject, "", now=timezone.now())

    submit(boss, page_url(chat), slug="gpt", embedding_model="")
    assert standing() == {*raised.items(), ("bug", "somewhere"), ("provider", "gpt")} - {
        ("provider", "chat"),
        ("embedding", "chat"),
    }
    for row in (chat, whisper, inbox, agent):
        press(boss, row, "delete", post="yes")
    assert standing() == {("bug", "somewhere")}
    assert not Alarm.objects.filter(was_dismissed=False).exclude(kind="bug").exists()


def test_a_new_short_name_for_an_inbox_has_to_be_confirmed(hotel, boss):
    def slug_after(**typed):
        page = submit(boss, page_url(hotel.inbox), **typed)
        return Inbox.objects.get().slug, "No message will arrive" in words(page)

    assert slug_after(slug="", name="Pousada") == ("hotel", False)
    assert slug_after(slug="pousada") == ("hotel", True)
    assert slug_after(slug="pousada", confirm_slug="other") == ("hotel", True)
    assert slug_after(slug="pousada", confirm_slug="pousada") == ("pousada", False)


def test_an_emptied_short_name_is_not_taken_for_a_duplicate_of_itself(boss):
    base = KnowledgeBase.objects.create(slug="spa", name="Spa")
    submit(boss, page_url(base), slug="")
    assert KnowledgeBase.objects.get(pk=base.pk).slug == "spa"
