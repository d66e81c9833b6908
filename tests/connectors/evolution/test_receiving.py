import json
import logging

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.stage.fake_evolution import Fault, Person
from conversations.models import Contact, Conversation, Message
from tests.support.evolution import BIA, SECRET, WEBHOOK_URL
from tests.support.hotel import post


def test_a_text_is_answered_once_in_whatsapps_format(evolution, server):
    server.write(BIA, "Tem garagem?")
    server.pending.append(server.pending[0])
    evolution.settle()
    evolution.reply("Temos **garagem** coberta.")

    (turn,) = evolution.chat().dispatches
    assert (turn["text"], turn["messages"][0]["sender"]) == ("Tem garagem?", {"id": BIA.number, "name": "Bia"})
    assert [(sent.to, sent.text) for sent in server.sent] == [(BIA.jid, "Temos *garagem* coberta.")]
    assert evolution.chat().status[0] == "bot"
    assert evolution.chat().row.messages.count() == 2


@pytest.mark.parametrize("token", [None, "wrong", "não", f"{SECRET}x"])
def test_a_wrong_secret_is_refused_and_shown_on_the_page(evolution, server, boss, token):
    server.write(BIA, "Oi")

    response = post(WEBHOOK_URL, server.pending.pop(), token=token)

    assert (response.status_code, response.json()["error"]["code"]) == (401, "wrong_secret")
    assert not Message.objects.exists()
    assert "Authorization header" in boss.get(evolution.page()).text


def test_an_inbox_with_no_secret_accepts_nothing(evolution, hotel):
    hotel.configure(secret="")

    assert post(WEBHOOK_URL, {"event": "call"}, headers={"Authorization": "Bearer "}).status_code == 401


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "not valid JSON"),
        ({"event": "messages.upsert", "data": {"key": {}}}, 400, "key.id"),
        ({"event": "messages.upsert", "instance": "other"}, 403, "another instance"),
        ({"event": "call", "data": "x" * 1_100_000}, 413, "Base64"),
    ],
    ids=["broken", "no id", "another instance", "too large"],
)
def test_a_bad_webhook_gets_an_error_that_names_the_cause(evolution, body, status, said):
    response = post(WEBHOOK_URL, body, token=SECRET)

    assert response.status_code == status
    assert said in response.json()["error"]["message"]


def test_another_channels_inbox_has_no_such_route(hotel):
    assert post(WEBHOOK_URL, {"event": "call"}, token=hotel.inbox.secret).status_code == 404


def test_what_no_customer_wrote_is_acknowledged_and_changes_nothing(evolution, server):
    server.emit("call", [{"from": BIA.jid}])
    server.emit("messages.set", [{"key": {"id": "old", "remoteJid": BIA.jid}, "message": {"conversation": "Oi"}}])
    server.emit("messages.edited", {"type": 5, "historySyncNotification": {}})
    for chat in ("status@broadcast", "120363000000000009@newsletter"):
        key = {"id": "1", "remoteJid": chat, "participant": BIA.jid, "remoteJidAlt": BIA.jid}
        server.emit("messages.upsert", {"key": key, "message": {"conversation": "Bom dia"}})
    server.write(BIA, {"senderKeyDistributionMessage": {}})
    server.type_on_phone(server.owner, "Comprar café")

    evolution.settle()

    assert not Contact.objects.exists()


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "x", BIA.jid, "1@g.us", "1@lid", "ERROR", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["key", "id", "low", "high", "message", "text", "caption", "vote", "quotedMessage"]), inner
        )
    ),
    max_leaves=4,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    event=st.sampled_from(["messages.upsert", "messages.edited", "messages.delete", "messages.update", "send.message"]),
    kind=st.sampled_from(["conversation", "imageMessage", "reactionMessage", "ephemeralMessage", "contactMessage"]),
    field=st.sampled_from(["contextInfo", "messageTimestamp", "timestampMs", "pushName", "status"]),
    content=JSON,
    value=JSON,
)
def test_no_payload_is_an_internal_error(evolution, event, kind, field, content, value):
    data = {"key": {"id": "1", "remoteJid": BIA.jid}, "id": "1", "keyId": "1", "message": {kind: content}, field: value}

    assert post(WEBHOOK_URL, {"event": event, "data": data}, token=SECRET).status_code in (200, 400)


def test_the_api_key_in_payloads_reaches_neither_the_database_nor_the_log(evolution, server, caplog):
    caplog.set_level(logging.DEBUG)
    group = evolution.join_group(BIA)
    evolution.say("Oi", group=group, mentioning=[server.owner])
    server.edit(evolution.say("Tem garagem?"), "Tem vaga?")
    evolution.settle()
    server.faults.append(Fault.REJECTED_LATER)
    evolution.reply("Temos garagem coberta.")
    server.log_out()
    evolution.settle()
    refused = [
        post(WEBHOOK_URL, body, token=SECRET)
        for body in (
            {"apikey": server.token},
            {"event": "messages.upsert", "apikey": server.token, "data": {"apikey": server.token}},
            json.dumps({"apikey": server.token}).encode()[:-1],
        )
    ]

    stored = []
    with connection.cursor() as cursor:
        for model in apps.get_models(include_auto_created=True):
            if model._meta.managed:
                cursor.execute(f"SELECT * FROM {connection.ops.quote_name(model._meta.db_table)}")
                stored += cursor.fetchall()
    assert "Tem vaga?" in str(stored)
    assert caplog.records
    assert [response.status_code for response in refused] == [400] * 3
    written = [stored, [vars(record) for record in caplog.records], [response.text for response in refused]]
    assert server.token not in str(written)


@pytest.mark.parametrize(
    ("content", "text", "attachments"),
    [
        ({"ephemeralMessage": {"message": {"extendedTextMessage": {"text": "Oi"}}}}, "Oi", []),
        ({"buttonsResponseMessage": {"selectedButtonId": "y", "selectedDisplayText": "Sim"}}, "Sim", []),
        ({"listResponseMessage": {"title": "Suíte", "singleSelectReply": {"selectedRowId": "r1"}}}, "Suíte", []),
        ({"listResponseMessage": {"singleSelectReply": {"selectedRowId": "r1"}}}, "r1", []),
        ({"pollUpdateMessage": {"vote": {"selectedOptions": ["Sim"]}}}, "Sim", []),
        (
            {"locationMessage": {"degreesLatitude": -19.9, "degreesLongitude": -43.9, "name": None}},
            "",
            [{"type": "location", "latitude": -19.9, "longitude": -43.9}],
        ),
        (
            {
                "contactMessage": {
                    "displayName": "Caio",
                    "vcard": "BEGIN:VCARD\nitem1.TEL;waid=5531:+55 31 9\nEND:VCARD",
                }
            },
            "",
            [{"type": "contact", "name": "Caio", "phone": "+55 31 9"}],
        ),
        ({"viewOnceMessageV2": {"message": {"imageMessage": {}}}}, "", [{"type": "unsupported"}]),
        ({"pollCreationMessageV3": {"name": "Pizza?"}}, "", [{"type": "unsupported"}]),
        ({"locationMessage": {"degreesLatitude": "north"}}, "", [{"type": "unsupported"}]),
        ({"extendedTextMessage": {"text": "Oi", "contextInfo": {"mentionedJid": 7}}}, "Oi", []),
        ({"conversation": "a" * 30_000}, "a" * 20_000, []),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_each_kind_of_message_is_made_readable(evolution, content, text, attachments):
    message = Message.objects.get(external_id=evolution.say(content))

    assert (message.text, message.attachments) == (text, attachments)


def test_a_quote_of_the_bot_is_linked_and_a_reaction_is_shown_but_not_answered(evolution, server):
    evolution.say("Tem garagem?")
    evolution.reply("Temos garagem coberta.")
    (sent,) = server.sent

    reaction = evolution.say({"reactionMessage": {"key": {"id": sent.id}, "text": "👍"}})
    assert len(evolution.chat().dispatches) == 1
    quote = evolution.say("É paga?", quoting=sent.id)

    said = [Message.objects.get(external_id=one) for one in (reaction, quote)]
    assert [(one.text, one.quote) for one in said] == [("👍", sent.text), ("É paga?", sent.text)]


def test_an_edit_that_names_our_own_number_finds_its_message_and_a_deletion_withdraws_it(evolution, server):
    message_id = evolution.say("Para 2 pessoas")

    server.edit(message_id, "Para 3 pessoas")
    evolution.settle()
    assert evolution.chat().turn["text"] == "Para 3 pessoas"
    assert Conversation.objects.count() == 1

    server.delete(message_id)
    evolution.settle()
    assert Message.objects.get(external_id=message_id).status == Message.Status.DELETED


def test_an_edit_that_overtakes_its_message_is_what_the_agent_reads(evolution, server):
    server.edit(server.write(BIA, "Para 2 pessoas"), "Para 3 pessoas")
    server.pending.reverse()

    evolution.settle()

    assert evolution.chat().turn["text"] == "Para 3 pessoas"


def test_a_message_missed_for_days_goes_to_staff_and_not_to_the_bot(evolution):
    evolution.say("Tem vaga para hoje?", age_seconds=3 * 24 * 3600)

    assert evolution.chat().dispatches == []
    assert evolution.chat().status[0] == "triage"


def test_a_reply_typed_on_the_phone_takes_the_conversation(evolution, server, hotel):
    evolution.say("Tem garagem?")
    hotel.skip(20)
    server.type_on_phone(BIA, "Oi Bia, temos sim")
    evolution.settle()

    assert evolution.reply("Temos garagem coberta.") == "stale"
    assert (evolution.chat().status[0], evolution.chat().row.contact.name, server.sent) == ("human", "Bia", [])


def test_a_reply_from_the_phone_that_names_only_the_lid_takes_the_same_conversation(evolution, server, hotel):
    evolution.say("Tem garagem?")
    evolution.reply("Temos garagem coberta.")
    hotel.skip(20)

    server.type_on_phone(Person(lid=BIA.lid), "Reservo uma vaga?")
    evolution.settle()

    assert Conversation.objects.get().state == "human"


def test_the_businesss_own_lid_beside_what_its_phone_sends_joins_no_customers(evolution, server):
    for number in (BIA.number, "553190000002"):
        server.type_on_phone(Person(number), f"Olá, {number}")
        server.pending[-1]["data"]["key"]["remoteJidAlt"] = server.owner.group_jid

    evolution.settle()

    assert Conversation.objects.count() == 2


def test_one_person_under_a_lid_and_a_number_is_one_contact_who_is_answered_by_number(evolution, server):
    server.keeps_lids, server.sends_to_lids = True, False
    server.write(Person(lid=BIA.lid), "Oi")
    evolution.say("Tem garagem?")

    conversation = Conversation.objects.get()
    evolution.hotel.chat(id=conversation.external_id).reply("Temos garagem coberta.")

    assert Contact.objects.count() == 1
    assert [sent.to for sent in server.sent] == [BIA.jid]


def test_accepting_a_text_makes_no_call_and_three_more_queries_than_the_webhook_channel(hotel, request):
    def count(send):
        send()
        with CaptureQueriesContext(connection) as queries:
            send()
        return len(queries)

    chat = hotel.chat()
    baseline = count(lambda: chat.post("Oi"))
    evolution = request.getfixturevalue("evolution")

    assert count(lambda: (evolution.server.write(BIA, "Oi"), evolution.server.flush(evolution.post))) <= baseline + 3
    assert evolution.server.requests == []
