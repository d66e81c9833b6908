from datetime import timedelta

import pytest
from django.utils import timezone

from benchmarks.stage.fake_evolution import Fault, Person
from connectors.evolution import outbound
from conversations.models import Conversation, Delivery, Message
from tests.support.evolution import BIA

ANSWER = "Temos garagem coberta."


@pytest.fixture
def chat(evolution):
    evolution.say("Tem garagem?")
    return evolution.chat()


def answer():
    return Delivery.objects.get(text=ANSWER)


def tries(evolution):
    return sum(request.json["text"] == ANSWER for request in evolution.calls("sendText"))


def test_a_number_with_no_whatsapp_goes_to_staff_in_plain_words_with_no_alarm(evolution, server, chat, sign_in):
    server.unknown_numbers.add(BIA.number)

    evolution.reply(ANSWER)

    assert (chat.status, evolution.alarms, tries(evolution)) == (("triage", "delivery_failed"), [], 2)
    page = sign_in(roles=["Attendant"]).get(f"/admin/conversations/conversation/{chat.row.pk}/change/")
    assert "This number has no WhatsApp." in page.text


def test_a_hidden_number_that_evolution_cannot_reach_says_so(evolution, server):
    hidden, server.sends_to_lids = Person(lid="222000000000002"), False
    evolution.say("Tem garagem?", hidden)

    evolution.reply(ANSWER, to=hidden)

    assert "whose number is hidden" in outbound.explain_failure(answer().error)


def test_a_wrong_key_raises_an_alarm(evolution, chat):
    evolution.configure(API_KEY="old")

    evolution.reply(ANSWER)

    assert (chat.status, evolution.alarms) == (("triage", "delivery_failed"), ["channel"])


@pytest.mark.parametrize("fault", [Fault.SILENCE_AFTER_SENDING, Fault.ERROR_AFTER_SENDING])
@pytest.mark.parametrize("lost", ["", "send.message", "messages.update"])
def test_a_send_that_left_with_no_clear_answer_is_settled_by_its_echo_or_status(evolution, server, chat, fault, lost):
    server.faults.append(fault)
    chat.reply(ANSWER)
    for event in [event for event in server.pending if event["event"] == lost]:
        server.pending.remove(event)

    evolution.settle(120)

    assert (answer().status, answer().external_id) == ("sent", server.sent[0].id)
    assert (evolution.heard, chat.status[0], evolution.alarms) == ([ANSWER], "bot", [])


@pytest.mark.parametrize("fault", [Fault.SILENCE_BEFORE_SENDING, Fault.ERROR_BEFORE_SENDING])
def test_a_send_with_no_clear_answer_and_no_echo_goes_to_staff_and_is_not_repeated(evolution, server, chat, fault):
    server.faults.append(fault)

    chat.reply(ANSWER)
    evolution.settle(120)

    assert (chat.status, tries(evolution)) == (("triage", "delivery_unsure"), 1)


def test_a_send_that_timed_out_holds_the_next_until_its_echo(evolution, server, chat, monkeypatch):
    monkeypatch.setattr(outbound, "_TIMEOUT_SECONDS", 0.3)
    server.faults.append(Fault.SILENCE_AFTER_SENDING)
    server.hang_seconds = 30
    chat.reply(ANSWER)
    monkeypatch.setattr(outbound, "_TIMEOUT_SECONDS", 30)
    assert answer().error.startswith("No answer within")
    server.write(BIA, "Obrigada")
    evolution.post(server.webhook["url"], server.pending.pop(), server.webhook["headers"])
    evolution.hotel.wait()
    chat.reply("De nada.")
    assert "De nada." not in evolution.heard

    evolution.settle()

    assert evolution.heard == [ANSWER, "De nada."]


def test_another_programs_send_settles_nothing_and_takes_nothing_over(evolution, server, chat):
    server.faults.append(Fault.ERROR_BEFORE_SENDING)
    chat.reply(ANSWER)
    for jid, text in ((BIA.jid, "Promoção!"), ("553190000002@s.whatsapp.net", ANSWER)):
        server.emit("send.message", {"key": {"id": text, "remoteJid": jid}, "message": {"conversation": text}})

    evolution.settle()

    assert (answer().status, chat.status[0]) == ("queued", "bot")


def test_what_never_reached_evolution_is_sent_again(evolution, server, chat):
    server.faults.append(Fault.UNAVAILABLE)

    chat.reply(ANSWER)
    evolution.settle(5)

    assert (evolution.heard, chat.status[0]) == ([ANSWER], "bot")


def test_a_reply_waits_for_a_phone_that_is_reconnecting(evolution, server, chat):
    server.state = "connecting"
    chat.reply(ANSWER)
    evolution.settle(20)

    server.pair()
    evolution.settle(30)

    assert (evolution.heard, chat.status[0]) == ([ANSWER], "bot")


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_message_that_whatsapp_rejects_later_goes_to_staff(evolution, server, chat, is_reversed):
    server.faults.append(Fault.REJECTED_LATER)
    chat.reply(ANSWER)
    if is_reversed:
        server.pending.reverse()

    evolution.settle()

    assert (chat.status, answer().message.status) == (("triage", "delivery_failed"), Message.Status.FAILED)


def test_a_rejection_of_an_unknown_id_is_asked_for_again_only_while_a_send_is_unsettled(evolution, server, chat):
    server.faults.append(Fault.ERROR_BEFORE_SENDING)
    chat.reply(ANSWER)
    server.emit("messages.update", {"keyId": "unknown", "fromMe": True, "status": "ERROR"})

    assert server.flush(evolution.post) == [409]
    evolution.hotel.wait(61)
    assert set(server.flush(evolution.post)) == {200}


def test_typing_and_a_reaction_are_shown_if_the_inbox_asks(evolution, server, hotel):
    hotel.configure(human_pacing=True, emoji_reactions=True)

    message_id = evolution.say("Obrigada!")

    (reaction,) = server.sent
    assert reaction.body["key"] == {"id": message_id, "remoteJid": BIA.jid, "fromMe": False}
    assert evolution.calls("sendPresence")
    assert set(Delivery.objects.values_list("status", flat=True)) == {"sent"}


def test_a_reminder_reaches_someone_who_has_never_written_and_their_answer_joins_it(evolution, server, hotel):
    server.unknown_numbers.add("5531990000001")  # Her account has no ninth digit.
    text, at = "Sua reserva é amanhã.", (timezone.now() + timedelta(minutes=5)).isoformat()
    to = {"address": "+55 31 99000-0001"}
    made = hotel.api("inboxes/hotel/scheduled", {"id": "r1", "to": to, "text": text, "send_at": at})
    assert made.status_code < 300, made.json()

    evolution.settle(400)
    evolution.say("Obrigada!")  # WhatsApp writes her number without the ninth digit.

    assert [(sent.to, sent.text) for sent in server.sent] == [("553190000001@s.whatsapp.net", text)]
    assert [message.text for message in Conversation.objects.get().messages.all()] == [text, "Obrigada!"]


def test_a_typed_number_does_not_replace_the_id_that_whatsapp_gave(evolution, server, hotel, chat):
    chat.reply(ANSWER)
    at = (timezone.now() + timedelta(minutes=5)).isoformat()
    reminder = {"id": "r1", "to": {"address": "+55 31 99000-0001"}, "text": "Sua reserva é amanhã.", "send_at": at}
    hotel.api("inboxes/hotel/scheduled", reminder)

    evolution.settle(400)

    assert [sent.to for sent in server.sent] == [BIA.jid] * 2
