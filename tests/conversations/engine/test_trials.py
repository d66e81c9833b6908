"""A trial runs on the real engine, and touches nothing that is real."""

import pytest
from django.db.models import ProtectedError
from django.utils import timezone

from conversations.engine.trials import KEPT_FOR, is_answering, say_in_trial, start_trial
from conversations.models import Contact, Conversation, Label
from scenarios.models import Scenario
from scenarios.publishing import freeze_draft, publish
from scenarios.tools.definitions import TOOLS, Tool, ToolOutput


def draft_of(slug, **changes):
    Scenario.objects.filter(slug=slug).update(**changes)
    return freeze_draft(Scenario.objects.get(slug=slug), now=timezone.now())


def play(hotel, text, **options):
    conversation = start_trial(hotel.inbox, now=timezone.now(), **options)
    say_in_trial(conversation, text, now=timezone.now())
    hotel.wait()
    return conversation, hotel.chat(id=conversation.external_id)


def test_a_draft_answers_its_trial_and_no_customer(hotel):
    hotel.configure(debounce_seconds=15)
    draft = draft_of("booking", keywords=["quarto"], instructions="O sinal é de R$ 70.")
    conversation, chat = play(hotel, "tem quarto?", draft=draft)
    assert is_answering(conversation.pk)
    assert (chat.turn["trial"], chat.turn["scenario"]) == (True, {"slug": "booking", "version": 0})
    assert chat.reply("O sinal é de R$ 70.") == "accepted"
    assert not is_answering(conversation.pk)
    assert hotel.channel.accepted() == []

    customer = hotel.chat()
    customer.say("tem quarto?")
    hotel.wait(15)
    assert (customer.turn["trial"], customer.turn["scenario"]["slug"]) == (False, "general")
    assert publish(draft.scenario, now=timezone.now()).number == 2
    assert draft.scenario.versions.count() == 2


def test_a_trial_that_calls_a_person_is_in_no_queue(hotel):
    _conversation, chat = play(hotel, "oi")
    chat.tool("add_label", label="inventada")
    assert chat.reply("Já volto.", type="handoff", reason="teste") == "escalated"
    assert hotel.api("conversations").json()["results"] == []
    assert hotel.channel.accepted() == []
    assert not (Label.objects.exists())
    assert not (Contact.objects.exists())


@pytest.mark.parametrize("is_allowed", [False, True])
def test_a_tool_changes_the_world_only_when_asked_to(hotel, monkeypatch, is_allowed):
    booked = []
    tool = Tool("book", "Book", "", "", {}, lambda context: ToolOutput(booked.append(1)), changes_something=True)
    monkeypatch.setitem(TOOLS, "book", tool)
    draft = draft_of("booking", tools=["book"])
    _conversation, chat = play(hotel, "oi", draft=draft, skips_routing=True, may_change_things=is_allowed)
    assert chat.tool("book").json()["ok"] == bool(booked) == is_allowed


def test_only_customers_keep_a_scenario_from_being_deleted(hotel):
    play(hotel, "wi-fi")
    hotel.chat().say("reservar")
    Scenario.objects.get(slug="internet").delete()
    with pytest.raises(ProtectedError):
        Scenario.objects.get(slug="booking").delete()


def test_old_trials_are_forgotten(hotel):
    play(hotel, "oi")
    hotel.skip(KEPT_FOR.total_seconds() + 1)
    latest = start_trial(hotel.inbox, now=timezone.now())
    assert list(Conversation.with_trials.all()) == [latest]
    assert list(Contact.with_trials.all()) == [latest.contact]
