"""Chatwoot carries a reply's files, and gets its other parts as text."""

import pytest

from tests.support.chatwoot import BOT, Chatwoot
from tests.support.sendables import PDF, let_the_bot_send

PARTS = [
    {"type": "file", "name": "Cardápio", "caption": "De hoje"},
    {"type": "location", "name": "Hotel Mirante"},
    {"type": "choices", "text": "Qual?", "options": ["Almoço", "Jantar"]},
]


def reply_with_parts(hotel, channel):
    let_the_bot_send(hotel)
    thread = Chatwoot(hotel).thread(channel)
    thread.say("Oi")
    thread.reply("Veja.", parts=PARTS)
    thread.chatwoot.settle(10)
    return thread


def test_a_file_is_uploaded_and_its_echo_is_ours(hotel):
    thread = reply_with_parts(hotel, "Whatsapp")
    _text, caption, place, choices = thread.sent()
    assert (caption, place.split("\n")[0], choices) == ("De hoje", "Hotel Mirante", "Qual?\n\n1. Almoço\n2. Jantar")
    [[file]] = [one["attachments"] for one in thread.messages if one["sender"] == BOT and "attachments" in one]
    assert (file["name"], file["content_type"], file["size"]) == ("Cardápio.pdf", "application/pdf", len(PDF))
    assert (thread.status[0], [one["status"] for one in thread.record["messages"]]) == ("bot", ["received", "sent"])


@pytest.mark.parametrize("channel", ["Sms", "Instagram"])
def test_a_channel_that_takes_no_documents_gets_a_link(hotel, channel):
    thread = reply_with_parts(hotel, channel)
    assert "/files/" in thread.sent()[1]
    assert not any("attachments" in one for one in thread.messages)
