"""How a message's parts leave, on a channel that carries them and on one that does not."""

from dataclasses import replace

import pytest
from django.utils import timezone

from conversations.channels import CHANNELS
from conversations.channels.parts import ChoicesPart, FilePart, LocationPart, TemplatePart
from conversations.engine import outbox
from conversations.engine.ownership import reply_as_staff
from conversations.models import Delivery
from plumbing.files import save_file

PLACE = LocationPart(-22.7392, -45.5917, "Hotel", "Rua Alta, 10")
MAP = "https://maps.google.com/?q=-22.739200,-45.591700"


@pytest.fixture
def menu(hotel):
    return FilePart.from_file(save_file(b"%PDF-1.4\n", name="menu.pdf", now=timezone.now()), "Nosso menu")


def queue(hotel, text, *parts):
    chat = hotel.chat()
    chat.say("Oi")
    return chat, reply_as_staff(chat.row.pk, text, now=timezone.now(), by=None, parts=parts)


def test_each_part_follows_the_text_with_a_plain_text_of_its_own(hotel, menu):
    parts = [menu, PLACE, ChoicesPart("Qual?", ("Almoço", "Jantar")), TemplatePart("oi", "pt", {"1": "Ana"}, "Oi, Ana")]
    chat, message = queue(hotel, "Veja:", *parts)
    hotel.wait()
    assert chat.heard("staff") == [
        "Veja:",
        f"Nosso menu\n{menu.url}",
        f"Hotel\nRua Alta, 10\n{MAP}",
        "Qual?\n\n1. Almoço\n2. Jantar",
        "Oi, Ana",
    ]
    carried = [part for event in chat.deliveries() for part in event.get("parts", ())]
    assert [part["type"] for part in carried] == ["file", "location", "choices"]
    assert (carried[0]["url"], carried[2]["options"]) == (menu.url, ["Almoço", "Jantar"])
    message.refresh_from_db()
    assert (message.parts, message.status, message.files.count()) == (parts, "sent", 1)


def test_a_channel_that_carries_nothing_gets_only_text(hotel, menu, monkeypatch):
    monkeypatch.setitem(CHANNELS, "webhook", replace(CHANNELS["webhook"], carries=lambda inbox, part: False))
    chat, _message = queue(hotel, "", menu)
    hotel.wait()
    assert [(event["text"], "parts" in event) for event in chat.deliveries()] == [(f"Nosso menu\n{menu.url}", False)]


def test_choices_with_no_question_leave_in_one_message_with_the_text(hotel):
    chat, _message = queue(hotel, "Qual?", ChoicesPart("", ("Almoço", "Jantar")))
    hotel.wait()
    [event] = chat.deliveries()
    assert (event["text"], event["parts"][0]["text"]) == ("Qual?\n\n1. Almoço\n2. Jantar", "Qual?")


def test_a_message_that_is_cut_off_keeps_only_the_parts_that_left(hotel, menu):
    _chat, message = queue(hotel, "Veja:", PLACE, menu)
    message.deliveries.exclude(part_index=1).update(status=Delivery.Status.SENT)
    outbox.cancel(message.deliveries.filter(part_index=1))
    message.refresh_from_db()
    assert (message.text, message.parts, message.attachments) == ("Veja:", [PLACE], [])
