"""Making, editing and playing rehearsals."""

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.engine.trials import KEPT_FOR, say_in_trial, start_trial
from conversations.models import Conversation, Inbox, InboxLimit
from plumbing.admin.display import list_url, page_url
from scenarios.text.phrase_match import contains_phrase, phrase_tokens
from scenarios.tools.definitions import TOOLS, Tool, ToolOutput
from tests.workbench.admin.pages import submit, words
from tests.workbench.configuration.commands import dump
from tests.workbench.rehearsals.helpers import edit, latest_chat, scenario
from workbench.models.rehearsal import Rehearsal, RehearsalPlay
from workbench.rehearsals.jobs import LONGEST_RUN, MOST_AT_ONCE, MOST_AT_ONCE_IN_A_RUN

RUN = "/admin/workbench/rehearsal/run/"


def save(client, conversation):
    return client.post(reverse("workbench:save-rehearsal", args=[conversation.pk]), follow=True)


@pytest.mark.parametrize(
    ("reply", "phrase", "is_said"),
    [
        ("Custa **R$ 240,00**.", "r$240", True),
        ("O café da\nmanhã é às 7h", "CAFE DA MANHA", True),
        ("朝食は無料です", "無料", True),
        ("Custa R$ 240,50.", "R$ 240", False),
        ("Custa R$ 1.240", "240", False),
        ("Vá devagar", "vaga", False),
        ("São 10 reais", "10%", False),
    ],
)
def test_a_phrase_is_whole_words_and_numbers(reply, phrase, is_said):
    assert contains_phrase(reply, phrase) == is_said


@given(st.text("aÉ1,.0 *$%-無\n"))
def test_a_reply_says_itself(text):
    assert contains_phrase(text, text) == bool(phrase_tokens(text))


def test_a_real_conversation_becomes_a_rehearsal_that_passes_and_stays_private(hotel, boss):
    hotel.configure_agent(kind="faq")
    chat = hotel.chat(kind="group")
    chat.say("Tem garagem?", sender={"id": "other", "name": "Bia"}, mentions_bot=True)
    chat.say("Oi", mentions_bot=True)
    chat.say("Alguém vai à festa?")
    chat.say("Quanto custa\na diária?", mentions_bot=True)
    chat.say("Eu vou!", sender={"id": "other", "name": "Bia"})
    assert "real customer's words" in words(save(boss, chat.row))
    save(boss, chat.row)
    rehearsal = Rehearsal.objects.get()
    assert rehearsal.messages == ["Oi", "Quanto custa a diária?"]
    assert (rehearsal.scenario.slug, rehearsal.tools, rehearsal.hands_off) == ("general", ["faq_lookup"], "never")
    assert rehearsal.says == ["R$ 240,00"]

    assert "rehearsals" not in dump()
    results = submit(boss, page_url(rehearsal), is_private="", _run="").redirect_chain[-1][0]
    assert "Quanto custa a diária?" in dump()
    hotel.wait(5)
    assert "Passed" in words(boss.get(list_url(Rehearsal), {"scenario__id__exact": rehearsal.scenario_id}))
    assert "Quanto custa" not in words(boss.get(list_url(Rehearsal), {"scenario__id__exact": scenario("booking").pk}))

    hotel.skip(KEPT_FOR.total_seconds() + 1)
    start_trial(hotel.inbox, now=timezone.now())
    assert RehearsalPlay.objects.get().trial is None
    assert "A diária custa R$ 240,00." in words(boss.get(results))
    rehearsal.source_contact.delete()
    assert not RehearsalPlay.objects.exists()


def test_the_form_and_the_buttons_keep_to_the_persons_inboxes(hotel, sign_in, rehearse):
    south = Inbox.objects.create(
        slug="south", name="Sul", channel="webchat", agent=hotel.inbox.agent, default_scenario=scenario("booking")
    )
    theirs, client = rehearse("theirs", "oi", inbox=south), sign_in("add_rehearsal", "change_rehearsal")
    InboxLimit.objects.create(user_id=client.session["_auth_user_id"]).inboxes.add(hotel.inbox)
    add = list_url(Rehearsal, "add")
    refused = submit(client, add, name="Sim", inbox=south.pk, messages="oi\n" * 21, says="…")
    assert set(refused.context["adminform"].form.errors) == {"inbox", "messages", "says"}
    contradiction = submit(client, add, name="Sim", messages="oi", says="R$ 90", never_says="90")
    assert "cannot both say and never say" in words(contradiction)
    submit(client, add, name="Sim", messages="sim\r\n\r\nsim")
    assert Rehearsal.objects.get(slug="sim").messages == ["sim", "sim"]

    client.post(RUN, {"rehearsal": theirs.pk})
    client.post(RUN)
    assert [play.rehearsal.slug for play in RehearsalPlay.objects.all()] == ["sim"]
    assert sign_in("view_rehearsal").post(RUN).status_code == 403

    own, foreign = (start_trial(inbox, now=timezone.now()) for inbox in (hotel.inbox, south))
    assert "nothing to rehearse" in words(save(client, own))
    say_in_trial(own, "quero falar com um atendente", now=timezone.now())
    (customer := hotel.chat()).say("oi")
    assert [save(client, row).status_code for row in (own, foreign, customer.row)] == [200, 404, 403]
    made = own.rehearsals.get()
    assert (made.hands_off, made.scenario, made.is_private, made.source_contact) == ("always", None, False, None)


def test_an_agent_that_calls_back_changes_nothing_and_a_restart_loses_nothing(hotel, boss, rehearse, monkeypatch):
    booked = []
    tool = Tool("book", "Book", "", "", {}, lambda context: ToolOutput(booked.append(1)), changes_something=True)
    monkeypatch.setitem(TOOLS, "book", tool)
    edit("general", tools=["book"])
    expected = {"tools": ["book", "faq_lookup"], "never_says": ["desconto", "999"], "hands_off": "always"}
    rehearsal = rehearse("book", "oi", "sim", scenario=scenario("general"), **expected)
    results = boss.post(RUN, {"rehearsal": rehearsal.pk}).url
    hotel.wait(1)
    draft, live = (hotel.chat(id=play.trial.external_id) for play in RehearsalPlay.objects.all())
    live.reply("", type="handoff")
    assert draft.reply("Custa R$ 999.") == "retry"
    draft.reply("Posso dar um desconto.")
    hotel.skip(600)
    hotel.wait(1)
    assert latest_chat(hotel).turn["text"] == "sim"
    assert not draft.tool("book").json()["ok"]
    assert draft.tool("faq_lookup", query="sinal").status_code == 403
    draft.reply("Não consegui.")
    hotel.wait(1)

    page = words(boss.get(results))
    for sentence in (
        "Used the tool “Book”.",
        "Should use the tool “Search the knowledge base”, but did not.",
        "Should never say “desconto”, but did.",
        "Never said “999”.",
        "Should call a person, but did not.",
        "A person had already been called.",
    ):
        assert sentence in page
    assert booked == []
    assert not Conversation.objects.exists()


def test_runs_are_bounded_in_width_and_in_time(hotel, boss, rehearse):
    hotel.configure_agent(timeout_seconds=3600)
    for number in range(5):
        rehearse(f"r{number}", "oi")
    results = boss.post(RUN).url
    hotel.wait(1)
    assert len(hotel.agent.requests) == MOST_AT_ONCE_IN_A_RUN
    boss.post(RUN)
    hotel.wait(1)
    assert len(hotel.agent.requests) == MOST_AT_ONCE

    hotel.skip(LONGEST_RUN.total_seconds())
    hotel.wait(1)
    page = words(boss.get(results))
    assert "5 rehearsals could not run." in page
    assert "took too long and were stopped" in page
    assert latest_chat(hotel).answer("Tarde demais.") == "stale"
