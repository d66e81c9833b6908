"""Who has a conversation, when each side hears of the other's moves late, twice or never."""

import pytest

from conversations.models import Alarm, Attempt
from tests.workbench.admin.pages import press

pytestmark = pytest.mark.one_database

FOR_A_PERSON = "quero falar com um atendente"
PHONE = {"sender": None, "content_attributes": {"external_echo": True}}


def handed_off(chatwoot):
    thread = chatwoot.thread()
    thread.say(FOR_A_PERSON)
    assert (thread.status, thread.there) == (("triage", "customer_asked"), "open")
    return thread


@pytest.mark.both_databases
def test_a_hand_off_is_given_back_and_resolved_from_chatwoot(any_chatwoot):
    thread = handed_off(any_chatwoot)
    thread.say("alô?")
    assert (thread.row.state, thread.dispatches, len(thread.sent())) == ("triage", [], 1)
    thread.write("Pois não?")
    thread.move_to("pending")
    thread.say("Tem garagem?")
    thread.reply("Temos garagem.")
    assert thread.sent()[1:] == ["Temos garagem."]
    thread.move_to("resolved")
    any_chatwoot.settle()
    assert (thread.row.state, any_chatwoot.statuses, thread.labels) == ("resolved", ["open"], [])
    assert not Alarm.objects.exists()


def test_moves_made_here_reach_chatwoot_once(old_chatwoot):
    thread = handed_off(old_chatwoot)
    thread.act("release")
    old_chatwoot.settle()
    assert (thread.row.state, thread.there) == ("bot", "pending")
    thread.act("resolve")
    old_chatwoot.settle()
    thread.say("Tem garagem?")
    assert (thread.row.state, len(thread.dispatches)) == ("bot", 1)
    assert old_chatwoot.statuses == ["open", "pending", "resolved"]


def test_pending_gives_nothing_back_while_the_status_webhook_lags(chatwoot):
    thread = chatwoot.thread()
    thread.customer_writes(FOR_A_PERSON)
    thread.customer_writes(FOR_A_PERSON)
    first, second = chatwoot.hold()
    chatwoot.deliver([first])
    chatwoot.hotel.wait(3)
    chatwoot.deliver([second])
    chatwoot.settle()
    assert (thread.row.state, len(thread.sent()), chatwoot.statuses) == ("triage", 1, ["open"])


def test_the_late_echo_of_a_hand_off_does_not_undo_a_release(chatwoot):
    thread = chatwoot.thread()
    thread.customer_writes(FOR_A_PERSON)
    chatwoot.deliver(chatwoot.hold())
    chatwoot.hotel.wait(3)
    thread.act("release")
    chatwoot.settle()
    assert list(thread.row.state_changes.values_list("state", flat=True)) == ["triage", "bot"]
    assert thread.there == "pending"


def test_a_move_to_pending_that_names_the_earlier_status_needs_no_other_webhook(chatwoot):
    thread = chatwoot.thread()
    thread.customer_writes(FOR_A_PERSON)
    chatwoot.deliver(chatwoot.hold())
    chatwoot.hotel.wait(3)
    thread.move_to("pending")
    back = chatwoot.hold()[-2]
    chatwoot.deliver([back | {"updated_at": back["updated_at"] - 0.1}])
    assert thread.row.state == "triage"
    chatwoot.deliver([back | {"changed_attributes": [{"status": {"previous_value": "open"}}]}])
    assert thread.row.state == "bot"


def test_opening_again_after_our_release_is_noticed(old_chatwoot):
    thread = handed_off(old_chatwoot)
    thread.act("release")
    thread.move_to("open")
    old_chatwoot.settle()
    assert (thread.row.state, old_chatwoot.statuses) == ("human", ["open", "pending"])


def test_a_reply_from_the_phone_silences_the_bot_though_chatwoot_stays_pending(chatwoot):
    thread = chatwoot.thread()
    thread.say("Tem garagem?")
    thread.write("Temos sim!", **PHONE)
    thread.customer_writes("É coberta?")
    chatwoot.settle()
    thread.reply("Temos garagem.")
    assert (thread.row.state, thread.there, thread.sent(), len(thread.dispatches)) == ("human", "open", [], 1)
    assert thread.row.waiting_since


def test_a_reply_that_is_overtaken_by_the_next_message_still_takes_over(chatwoot):
    thread = chatwoot.thread()
    thread.say("Oi")
    thread.write("Olá!")
    thread.customer_writes("Tem garagem?")
    chatwoot.queue.reverse()
    chatwoot.settle()
    assert (thread.row.state, thread.there) == ("human", "open")


def test_a_goodbye_that_is_overtaken_by_the_resolve_reopens_nothing(chatwoot):
    thread = handed_off(chatwoot)
    thread.write("Até logo!")
    thread.move_to("resolved")
    chatwoot.queue.reverse()
    chatwoot.settle()
    assert (thread.row.state, thread.there) == ("resolved", "resolved")
    assert thread.row.messages.filter(role="staff", text="Até logo!").exists()


def test_an_open_conversation_is_queued_and_not_answered_even_with_no_status_event(chatwoot):
    thread = chatwoot.thread()
    thread.move_to("open")
    chatwoot.hold()
    thread.say("Tem garagem?")
    assert (thread.row.state, thread.dispatches, chatwoot.calls) == ("human", [], [])
    chatwoot.hotel.wait(2 * 24 * 3600)
    assert thread.row.waiting_since


def test_the_message_whose_webhook_failed_is_taken_from_the_opening(old_chatwoot):
    thread = old_chatwoot.thread()
    thread.customer_writes("Tem garagem?")
    lost = old_chatwoot.hold()
    thread.move_to("open")
    old_chatwoot.settle()
    assert (thread.row.state, bool(thread.row.waiting_since)) == ("human", True)
    old_chatwoot.deliver(lost)
    thread.move_to("pending")
    thread.say("E aí?")
    assert thread.row.turns.get().text == "Tem garagem?\nE aí?"


def test_a_receipt_with_an_old_status_gives_nothing_back(chatwoot):
    thread = handed_off(chatwoot)
    thread.update(thread.messages[1], status="delivered")
    chatwoot.queue[0]["conversation"] |= {"status": "pending", "updated_at": thread.updated_at + 1}
    chatwoot.settle()
    assert thread.row.state == "triage"


def test_drafts_leave_it_pending_until_someone_opens_it(chatwoot, boss):
    chatwoot.hotel.configure(mode="draft_only")
    thread = chatwoot.thread()
    thread.say("Tem garagem?")
    thread.reply("Temos garagem.")
    assert thread.sent() == []
    assert "Temos garagem." in thread.sent(private=True)[0]
    seen = thread.row.messages.last().pk
    press(boss, thread.row, "approve", attempt=Attempt.objects.get().pk, last_seen=seen)
    chatwoot.settle()
    assert (thread.sent(), thread.row.state, chatwoot.statuses) == (["Temos garagem."], "bot", [])
    thread.say("É coberta?")
    thread.reply("É coberta.")
    thread.move_to("open")
    chatwoot.settle()
    assert (thread.row.state, bool(thread.row.waiting_since)) == ("human", True)


@pytest.mark.both_databases
def test_whatsapp_starts_a_new_conversation_with_the_same_contact(chatwoot):
    first = handed_off(chatwoot)
    first.move_to("resolved")
    second = chatwoot.thread()
    second.say("Tem garagem?")
    assert (first.row.state, len(second.dispatches)) == ("resolved", 1)
    assert first.row.contact == second.row.contact
    assert first.row.contact.external_id == "+5511900000077"


def test_a_blocked_contact_is_not_answered(chatwoot):
    thread = chatwoot.thread()
    thread.there = "resolved"
    thread.write("Oi", message_type="incoming", sender={"id": 77, "blocked": True})
    chatwoot.settle()
    assert (thread.row.state, thread.dispatches, chatwoot.calls) == ("resolved", [], [])


def test_silence_resolves_in_chatwoot_too_unless_it_is_snoozed(chatwoot):
    idle, snoozed = handed_off(chatwoot), handed_off(chatwoot)
    for thread in (idle, snoozed):
        thread.write("Vou ver.")
    snoozed.move_to("snoozed")
    chatwoot.settle(13 * 3600)
    assert (idle.there, snoozed.there) == ("resolved", "snoozed")
    snoozed.say("E então?")
    assert (snoozed.row.state, snoozed.there, snoozed.dispatches) == ("human", "open", [])
