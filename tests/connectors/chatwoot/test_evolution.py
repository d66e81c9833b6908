"""WhatsApp through Evolution API, on one of Chatwoot's API inboxes."""

import itertools
import random

import pytest
from django.utils import timezone

from connectors.chatwoot.payloads import read_event
from conversations.engine.ownership import reply_as_staff
from conversations.models import Contact, Conversation

pytestmark = pytest.mark.one_database

_ids = itertools.count(1)
TIMED_OUT = ["Timed out reading data from server", "Net::ReadTimeout with #<TCPSocket:(closed)>"]
NOT_SENT = [
    "🚨 Não foi possível enviar a mensagem. Verifique sua conexão. _Error: Connection Closed_",
    "🚨 A mensagem não foi enviada, pois o contato não é um número válido do WhatsApp.",
    "🚨 The message was not sent as the contact is not a valid Whatsapp number.",
    "🚨 El mensaje no se pudo enviar. Comprueba tu conexión. ",
]


@pytest.fixture
def direct(chatwoot):
    return chatwoot.thread("Api", identifier="5511900000077@s.whatsapp.net")


@pytest.fixture
def group(chatwoot):
    return chatwoot.thread("Api", identifier="120363000000000001@g.us", phone_number=None, name="Trilha (GROUP)")


def relay(thread, content, **fields):
    return thread.say(content, source_id=f"WAID:3A{next(_ids)}", **fields)


def relay_edit(thread, message, text):
    quote = {"in_reply_to": message["id"], "in_reply_to_external_id": message["source_id"]}
    thread.say(f"\n\n`Mensagem editada:`\n\n{text}", source_id=message["source_id"], content_attributes=quote)


def test_in_a_group_only_the_member_who_calls_the_bot_is_answered(chatwoot, group):
    chatwoot.hotel.configure(bot_names=["Mira"])
    relay(group, "**+55 31 90000 0001 - Bia - RH:**\n\nvamos sábado?")
    relay(group, "**+55 31 90000 0002 - Caio:**\n\n**+55 31 90000 0001 - Bia:**\n\neu pago")
    assert group.dispatches == []
    asking = relay(group, "**+55 31 90000 0001 - Bia - RH:**\n\nMira, tem garagem?")
    assert (group.turn["conversation"]["kind"], group.turn["text"]) == ("group", "Mira, tem garagem?")
    assert [line["sender"] for line in group.turn["history"]] == [
        {"id": "+5531900000001", "name": "Bia RH"},
        {"id": "+5531900000002", "name": "Caio"},
    ]
    group.reply("Temos garagem.")
    answer = group.messages[-1]
    assert answer["content_attributes"]["in_reply_to"] == asking["id"]
    relay(group, "👍", content_attributes={"in_reply_to": answer["id"]})
    assert (len(group.dispatches), Contact.objects.count()) == (1, 2)


def test_nothing_that_a_member_types_changes_who_is_speaking(chatwoot, group):
    group.customer_writes("", source_id="WAID:3A0")
    (payload,), chance = chatwoot.hold(), random.Random(1)
    pieces = ["**", "*", ":**", " - ", "\n\n", "+55 31 90000 0002", "Caio", "`Mensagem editada:`", "~~", " "]
    for _try in range(300):
        name, text = ("".join(chance.choices(pieces, k=chance.randint(0, 8))) for _part in range(2))
        content = f"**+55 31 90000 0001 - {' '.join(name.split())}:**\n\n{text}"
        said = read_event(payload | {"content": content}).message
        assert (said.sender.id, said.is_edit) == ("+5531900000001", False)


def test_a_group_that_was_stored_as_a_direct_conversation_becomes_a_group(group):
    relay(group, "**+55 31 90000 0001 - Bia:**\n\nbom dia")
    Conversation.objects.update(kind="direct")
    relay(group, "**+55 31 90000 0002 - Caio:**\n\nbom dia")
    assert (group.row.kind, group.dispatches) == ("group", [])


@pytest.mark.parametrize("contact", [{"identifier": "123456"}, {"phone_number": "+123456"}])
def test_its_own_notices_are_left_alone(chatwoot, contact):
    notices = chatwoot.thread("Api", **contact)
    notices.say("🚀 Conectado com sucesso!")
    notices.move_to("open")
    chatwoot.settle()
    assert (notices.exists_here, chatwoot.calls) == (False, [])


def test_an_edit_that_comes_as_a_new_message_replaces_the_old_one(chatwoot, direct, group):
    chatwoot.hotel.configure(bot_names=["Mira"])
    for thread, heading in ((direct, ""), (group, "**+55 31 90000 0001 - Bia:**\n\n")):
        relay_edit(thread, relay(thread, f"{heading}Mira, mesa para 2"), "mesa para 6")
        first, second = thread.dispatches
        assert (second["text"], second["history"]) == ("mesa para 6", [])
        assert second["messages"][0]["sender"] == first["messages"][0]["sender"]


@pytest.mark.parametrize("error", TIMED_OUT)
def test_a_slow_bridge_is_no_failed_delivery(chatwoot, direct, error):
    relay(direct, "Tem garagem?")
    direct.reply("Temos garagem.")
    direct.fail(direct.messages[-1], error)
    chatwoot.settle()
    assert (direct.sent(), direct.row.state, direct.row.messages.last().status) == (["Temos garagem."], "bot", "sent")
    direct.fail(direct.messages[-1], "Failed to open TCP connection")
    chatwoot.settle()
    assert direct.status == ("triage", "delivery_failed")


@pytest.mark.parametrize("note", NOT_SENT)
def test_its_note_of_a_failure_marks_the_reply_and_calls_a_person(chatwoot, direct, note):
    relay(direct, "Tem garagem?")
    direct.reply("Temos garagem.")
    direct.write("🚨 Cliente importante!", private=True)
    chatwoot.settle()
    assert direct.row.state == "bot"
    direct.write(note, private=True)
    chatwoot.settle()
    assert (direct.status, direct.row.messages.get(role="agent").status) == (("triage", "delivery_failed"), "failed")


def test_a_failure_of_what_staff_sent_from_chatwoot_is_not_the_bots(chatwoot, direct):
    relay(direct, "Tem garagem?")
    direct.reply("Temos garagem.")
    direct.write("E é coberta.")
    direct.write(NOT_SENT[0], private=True)
    chatwoot.settle()
    assert (direct.row.state, direct.row.messages.get(role="agent").status) == ("human", "sent")


@pytest.mark.parametrize("text_format", ["whatsapp", "markdown"])
def test_text_is_converted_once_in_each_direction(chatwoot, direct, text_format):
    chatwoot.hotel.configure(format=text_format)
    relay(direct, "é **urgente**: ana*m*silva@example.com")
    assert direct.turn["text"] == "é *urgente*: ana_m_silva@example.com"
    direct.reply("# Garagem\nTemos **garagem** *coberta*.")
    assert direct.sent() == ["**Garagem**\nTemos **garagem** _coberta_."]


def test_what_staff_type_is_left_as_typed_by_its_conversion(chatwoot, direct):
    relay(direct, "Qual é a senha?")
    reply_as_staff(direct.row.pk, "> 3 noites: *Sol*2024* e ~~90~~, 2 * 3", now=timezone.now(), by=None)
    chatwoot.settle()
    assert direct.sent() == ["> 3 noites: **Sol**2024* e ~~~90~~~, 2 * 3"]
