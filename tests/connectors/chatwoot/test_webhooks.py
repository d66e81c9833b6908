import json
import random

import pytest
from django.core import serializers
from django.utils import timezone

from connectors.chatwoot.payloads import BadPayload, read_event
from connectors.chatwoot.text import strip_channel_html
from conversations.models import Conversation, Message
from tests.support.chatwoot import BOT, SECRET
from tests.support.hotel import post
from tests.workbench.admin.pages import read


def test_a_message_is_stored_once_and_nothing_is_called_before_the_answer(chatwoot):
    thread = chatwoot.thread()
    thread.customer_writes("Tem garagem?")
    (payload,) = chatwoot.hold()
    assert [chatwoot.post(payload).json()["status"] for _ in range(2)] == ["accepted", "duplicate"]
    assert (chatwoot.hotel.channel.requests, chatwoot.hotel.agent.requests) == ([], [])
    chatwoot.settle()
    assert thread.row.turns.get().text == "Tem garagem?"
    assert "own-token" not in serializers.serialize("json", [*Message.objects.all(), thread.row.chatwoot])


def test_each_refusal_says_what_to_change_on_the_inboxs_page(chatwoot, boss, settings):
    chatwoot.thread().customer_writes("Oi")
    (payload,) = chatwoot.hold()
    settings.MAX_REQUEST_BYTES = 5000
    for send, status, advice in [
        (lambda: post(chatwoot.address, payload), 401, "It had no signature"),
        (lambda: chatwoot.post(payload, secret="another"), 401, "it is not the access token"),
        (lambda: post(f"{chatwoot.address}?secret={SECRET}", payload), 401, "It had no signature"),
        (lambda: chatwoot.post(payload, age=301), 401, "clocks"),
        (lambda: chatwoot.post(payload | {"account": {"id": 5}}), 403, "another Chatwoot account"),
        (lambda: chatwoot.post(b"[1"), 400, "not in the form"),
        (lambda: chatwoot.post(payload | {"content": "a" * 5000}), 413, "too large"),
    ]:
        assert send().status_code == status
        assert advice in read(boss, chatwoot.hotel.inbox)
    assert not Conversation.objects.exists()
    chatwoot.deliver([payload])
    page = read(boss, chatwoot.hotel.inbox)
    assert ("last reached this inbox" in page, "was refused" in page) == (True, False)


def test_no_webhook_passes_without_the_secret(old_chatwoot):
    event, path = {"event": "webwidget_triggered"}, "/webhooks/chatwoot/hotel"
    assert [post(url, event).status_code for url in (path, f"{path}?secret=é", f"{path}/?secret={SECRET}")] == [
        401,
        401,
        200,
    ]
    old_chatwoot.hotel.configure(secret="")
    assert post(f"{path}?secret=", event).json()["error"]["code"] == "no_secret"
    old_chatwoot.hotel.configure(channel="webchat", secret=SECRET)
    assert old_chatwoot.post(event).status_code == 404


def test_only_people_take_over_and_notes_stay_private(chatwoot):
    thread = chatwoot.thread()
    thread.say("Tem garagem?")
    thread.reply("Temos **garagem**.")
    thread.write("Bem-vindo!", message_type="template", sender=None)
    thread.write("Promoção!", sender=None, content_attributes={"automation_rule_id": 3})
    thread.write("Campanha!", additional_attributes={"campaign_id": 8})
    thread.write("Sou outro robô.", sender=BOT | {"id": 10}, content_attributes={"external_echo": True})
    thread.write("Temos *garagem*.", sender=None, content_attributes={"external_echo": True})  # Ours, from a bridge.
    thread.write("Cliente difícil.", private=True)
    thread.update(thread.messages[0], status="read")
    thread.say("É coberta?")
    assert list(thread.row.messages.values_list("role", flat=True)) == ["customer", "agent", "note", "customer"]
    assert (thread.row.state, len(thread.dispatches)) == ("bot", 2)
    assert "difícil" not in json.dumps(thread.turn, ensure_ascii=False)
    thread.write("Deixa comigo.", sender=None, content_attributes={"sent_from_device": True})
    chatwoot.settle()
    assert thread.row.state == "human"


def test_a_quote_finds_our_reply(chatwoot):
    thread = chatwoot.thread()
    thread.say("Tem garagem?")
    thread.reply("Temos garagem.")
    thread.say("essa", content_attributes={"in_reply_to": thread.messages[-1]["id"]})
    assert thread.row.messages.last().quote == "Temos garagem."


def test_a_transcript_that_is_too_long_is_cut(chatwoot):
    thread = chatwoot.thread()
    voice = {"file_type": "audio", "data_url": f"{chatwoot.hotel.channel.url}/a.ogg", "transcribed_text": "a" * 30_000}
    thread.customer_writes(None, attachments=[voice])
    chatwoot.deliver(chatwoot.hold())
    assert thread.row.messages.first().text == "a" * 19_999 + "…"


def test_attachments_are_handed_on_with_a_transcript_that_comes_later(chatwoot):
    thread, files = chatwoot.thread(), f"{chatwoot.hotel.channel.url}/blobs"
    voice = {"file_type": "audio", "data_url": f"{files}/voz%201.ogg", "transcribed_text": ""}
    spoken = thread.customer_writes(None, attachments=[voice])
    thread.update(spoken, attachments=[voice | {"transcribed_text": "Tem garagem?"}])
    others = [
        {"file_type": "image", "data_url": f"{files}/a.png?x=1"},
        {"file_type": "location", "coordinates_lat": 0.0, "coordinates_long": -51.1, "fallback_title": "Marco Zero"},
        {"file_type": "contact", "fallback_title": "+5511900000001", "meta": {"firstName": "Bia"}},
    ]
    thread.customer_writes("Veja", attachments=others)
    thread.customer_writes(None, content_attributes={"is_unsupported": True})
    chatwoot.deliver(chatwoot.hold())
    assert thread.row.messages.first().text == "Tem garagem?"
    assert [one for message in thread.row.messages.all() for one in message.attachments] == [
        {"type": "audio", "url": f"{files}/voz%201.ogg", "name": "voz 1.ogg", "transcript": "Tem garagem?"},
        {"type": "image", "url": f"{files}/a.png?x=1", "name": "a.png"},
        {"type": "location", "latitude": 0.0, "longitude": -51.1, "name": "Marco Zero"},
        {"type": "contact", "phone": "+5511900000001", "name": "Bia"},
        {"type": "unsupported"},
    ]


def test_text_arrives_as_it_was_typed(any_chatwoot):
    widget, mail = any_chatwoot.thread("WebWidget"), any_chatwoot.thread("Email")
    widget.customer_writes("Café & chá <3\n\n<b>sim</b>")
    mail.customer_writes("Tem vaga?", content_attributes={"email": {"subject": "Páscoa"}})
    any_chatwoot.deliver(any_chatwoot.hold())
    assert widget.row.messages.get().text.split() == ["Café", "&", "chá", "<3", "<b>sim</b>"]
    assert mail.row.messages.get().text == "Páscoa\n\nTem vaga?"
    assert (widget.row.contact.external_id, mail.row.contact.external_id) == ("contact:77", "ana@example.com")
    assert (
        strip_channel_html('<p>Veja <a href="https://a.example">aqui</a></p>\n', "Email")
        == "Veja aqui (https://a.example)"
    )


def test_a_file_that_is_attached_after_its_message_was_announced_is_taken(chatwoot):
    thread = chatwoot.thread()
    voice = {"file_type": "audio", "data_url": f"{chatwoot.hotel.channel.url}/a.ogg", "transcribed_text": "Tem vaga?"}
    thread.update(thread.customer_writes(None), attachments=[voice])
    chatwoot.settle()
    assert thread.turn["text"] == "Tem vaga?"


@pytest.mark.parametrize(("channel", "marks"), [("Whatsapp", {"is_edited": True}), ("Telegram", {})])
def test_an_edit_replaces_the_turn_under_way_and_a_late_report_does_not_undo_it(chatwoot, channel, marks):
    thread = chatwoot.thread(channel)
    message = thread.say("mesa para 2")
    thread.update(message, status="read", updated_at="2026-05-01T10:00:00.000Z")
    late = chatwoot.hold()
    thread.update(message, content="mesa para 6", content_attributes=marks, updated_at="2026-05-01T10:00:09.000Z")
    chatwoot.deliver(chatwoot.queue + late)
    chatwoot.settle()
    assert [turn["text"] for turn in thread.dispatches] == ["mesa para 2", "mesa para 6"]
    assert thread.answer("Mesa para 2.", turn=thread.dispatches[0]) == "stale"


@pytest.mark.parametrize("is_in_order", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        {"content": "This message was deleted", "content_attributes": {"deleted": True}},
        {"content_attributes": {"deleted_by_contact": True}},
    ],
)
def test_a_deleted_message_is_not_answered(chatwoot, change, is_in_order):
    chatwoot.hotel.configure(debounce_seconds=2)
    thread = chatwoot.thread()
    thread.customer_writes("Tem garagem?")
    chatwoot.deliver(chatwoot.hold())
    thread.update(thread.customer_writes("pode cancelar"), **change)
    chatwoot.queue = chatwoot.queue if is_in_order else chatwoot.queue[::-1]
    chatwoot.settle()
    assert [turn["text"] for turn in thread.dispatches] == ["Tem garagem?"]


def test_an_edit_leaves_the_conversation_with_whoever_has_it_open(chatwoot):
    thread = chatwoot.thread()
    thread.move_to("open")
    message = thread.say("mesa para 2")
    chatwoot.hotel.skip(2 * 24 * 3600)
    thread.update(message, content="mesa para 6", content_attributes={"is_edited": True})
    chatwoot.settle()
    assert (thread.row.state, thread.there, thread.dispatches) == ("human", "open", [])


def test_automatic_mail_is_never_answered_and_staff_see_it_unless_it_answers_ours(chatwoot):
    automatic = {"email": {"subject": "Fora do escritório", "auto_reply": True}}
    chatwoot.hotel.configure(closed_dates=[timezone.localdate(timezone=chatwoot.hotel.inbox.zone).isoformat()])
    unprompted, answered = chatwoot.thread("Email"), chatwoot.thread("Email")
    unprompted.say("Volto dia 10.", content_attributes=automatic)
    assert (unprompted.dispatches, unprompted.sent()) == ([], [])
    assert (unprompted.status, unprompted.there) == (("triage", "automatic_message"), "open")
    answered.say("Tem garagem?", content_attributes={"email": {"auto_reply": False}})
    answered.reply("Temos garagem.")
    answered.say("Volto dia 10.", content_attributes=automatic)
    assert (len(answered.dispatches), answered.sent(), answered.row.state) == (1, ["Temos garagem."], "bot")


def test_late_reports_do_not_bring_back_an_erased_conversation(chatwoot):
    thread = chatwoot.thread()
    thread.say("Tem garagem?")
    thread.answer("Temos garagem.")
    chatwoot.hotel.wait()
    thread.row.delete()
    thread.update(thread.messages[0], status="read")
    thread.update(thread.messages[0], content_attributes={"deleted": True})
    thread.move_to("resolved")
    chatwoot.settle()
    assert not thread.exists_here


def test_a_payload_with_any_value_anywhere_is_read_or_refused(chatwoot):
    thread = chatwoot.thread("Email")
    thread.customer_writes("Oi", attachments=[{"file_type": "contact", "meta": {}}], content_attributes={"email": {}})
    thread.move_to("open")
    chance, odd = random.Random(1), [None, True, -1, 10**400, 1.5, "", "../1", "٣", [], [None], {}, {"id": []}]

    def spoil(value):
        if chance.random() < 0.06:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: spoil(item) for key, item in value.items()}
        return [spoil(item) for item in value] if isinstance(value, list) else value

    read_ids = set()
    for _try in range(500):
        try:
            event = read_event(spoil(chance.choice(chatwoot.queue)))
        except BadPayload:
            continue
        read_ids.add(event and event.conversation_id)
    assert read_ids - {None} == {"1"}
    with pytest.raises(BadPayload, match="no id"):
        read_event({"event": "conversation_opened", "id": "../1"})
