"""A hand-off that concerns one member leaves the bot to the others."""

import pytest
from django.urls import reverse
from django.utils import timezone

from conversations.engine.approval import sendable_attempts
from tests.support.peers import Answer
from workbench.alerts.situations import find_situations
from workbench.models.alert import AlertRecipient

CALL = "quero falar com um atendente"


def asked(group):
    return [turn["text"] for turn in group.dispatches]


def alerts():
    recipient = AlertRecipient(slug="rui", has_every_inbox=True, topics=["triage"])
    return [situation.key for situation in find_situations(recipient, now=timezone.now())]


def test_one_members_call_reaches_staff_and_the_bot_answers_the_others(group, admin_client):
    group.asks("Ana", CALL)
    group.asks("Ana", "alguém aí?")
    group.asks("Bruno", "tem garagem?")
    assert group.reply("Temos sim.") == "accepted"
    group.hotel.wait(2 * 86400)
    assert (asked(group), group.heard(), len(group.heard("system"))) == (["tem garagem?"], ["Temos sim."], 1)
    assert (group.status, len(alerts())) == (("triage", "customer_asked"), 1)
    page = admin_client.get(reverse("admin:conversations_conversation_change", args=[group.row.pk]))
    assert ": Ana. " in page.text


def test_a_second_members_call_is_told_and_alerted_too(group):
    group.asks("Ana", CALL)
    first, since = alerts(), group.row.waiting_since
    group.asks("Bruno", CALL)
    assert (sorted(group.row.waiting_members), group.row.waiting_since) == (["Ana", "Bruno"], since)
    assert len(group.heard("system")) == 2
    assert alerts() != first


def test_the_bot_answers_nobody_while_a_person_has_the_group(group):
    group.asks("Ana", CALL)
    group.asks("Bruno", "tem garagem?")
    group.staff_says("Oi, Ana.")
    assert group.reply("Temos sim.") == "stale"
    group.asks("Caio", "e piscina?")
    assert (asked(group), group.heard()) == (["tem garagem?"], [])
    group.act("release")
    group.reply("Sim.")
    group.asks("Ana", "obrigada")
    assert asked(group)[1:] == ["e piscina?", "obrigada"]


@pytest.mark.parametrize("reason", ["agent_handoff", "timeout", "ungrounded", "agent_error"])
def test_so_it_is_with_any_handoff_of_one_members_turn(group, reason):
    group.asks("Ana", "quanto é a suíte?")
    if reason == "timeout":
        group.hotel.wait(41)
    elif reason == "ungrounded":
        while group.reply("Custa R$ 777,00.") == "retry":
            pass
    else:
        group.reply("Sem resposta.", type=reason.removeprefix("agent_"))
    group.asks("Bruno", "tem garagem?")
    assert group.reply("Temos sim.") == "accepted"
    assert (group.status, group.row.waiting_members) == (("triage", reason), ["Ana"])
    assert sendable_attempts(group.row).exists() == (reason == "ungrounded")


def test_giving_it_back_answers_who_waited_and_nobody_twice(group):
    group.asks("Ana", "quanto é a suíte?")
    group.hotel.wait(41)
    group.asks("Bruno", "tem garagem?")
    group.reply("Temos sim.")
    group.asks("Caio", "e piscina?")
    group.act("release")
    assert group.reply("Também.") == "accepted"
    group.reply("Depende da data.")
    assert asked(group) == ["quanto é a suíte?", "tem garagem?", "e piscina?", "quanto é a suíte?"]


def test_a_reply_that_fails_does_not_stop_the_next_members_turn(group):
    group.asks("Ana", "tem garagem?")
    group.writes("Bruno", "e piscina?", mentions_bot=True)
    group.hotel.channel.script = [Answer(500)]
    group.reply("Temos sim.")
    group.hotel.channel.script = [Answer(400)]
    group.hotel.wait(5)
    assert (group.status, group.row.waiting_members) == (("triage", "delivery_failed"), ["Ana"])
    assert group.reply("Também.") == "accepted"


@pytest.mark.parametrize("mode", ["paused", "draft_only"])
def test_an_inbox_that_stops_being_live_keeps_the_group_in_the_queue(group, mode):
    group.asks("Ana", CALL)
    group.asks("Bruno", "tem garagem?")
    group.hotel.configure(mode=mode)
    group.reply("Temos sim.")
    assert (group.row.state, group.row.is_bot_active, group.row.awaits_approval) == ("triage", False, False)
    assert group.heard() == []
