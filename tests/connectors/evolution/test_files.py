import base64

import pytest
from django.utils import timezone

from benchmarks.stage.fake_evolution import Fault
from conversations.channels.parts import ChoicesPart, FilePart, LocationPart
from conversations.engine.ownership import reply_as_staff
from conversations.models import Delivery, Message
from plumbing.files import read_file, save_file
from tests.conversations.attachments.conftest import ears  # noqa: F401
from tests.conversations.attachments.helpers import OGG, PNG, heard

PHOTO = {
    "imageMessage": {"mimetype": "image/png", "caption": "Quero reservar este", "url": "https://mmg.invalid/x.enc"}
}


def send_as_staff(evolution, part):
    reply_as_staff(evolution.chat().row.pk, "", now=timezone.now(), by=None, parts=[part])
    evolution.hotel.wait()
    evolution.settle(120)


def test_a_voice_note_is_fetched_and_transcribed(evolution, ears):  # noqa: F811
    ears.script = [heard("Tem garagem?")]

    evolution.say({"audioMessage": {"mimetype": "audio/ogg; codecs=opus", "ptt": True}}, media=OGG)

    assert OGG in ears.requests[0].raw
    assert evolution.chat().turn["text"] == "Tem garagem?"


def test_a_customers_photo_is_kept_and_its_caption_is_routed(evolution):
    message = Message.objects.get(external_id=evolution.say(PHOTO, media=PNG))

    assert read_file(message.attachments[0]["file"]) == PNG
    assert evolution.chat().turn["scenario"]["slug"] == "booking"


def test_a_photo_that_evolution_does_not_have_is_asked_for_once_and_still_answered(evolution):
    message_id = evolution.say(PHOTO)
    evolution.settle(120)

    assert Message.objects.get(external_id=message_id).attachments[0]["file_error"]
    assert (len(evolution.calls("getBase64")), len(evolution.chat().dispatches)) == (1, 1)


@pytest.mark.parametrize("fault", [None, Fault.SILENCE_AFTER_SENDING])
@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [("suite.png", PNG, "image"), ("menu.pdf", b"%PDF-1.7\n", "document")],
    ids=["png", "pdf"],
)
def test_a_file_is_sent_once_with_its_bytes_and_caption(evolution, server, name, content, kind, fault):
    evolution.say("Oi")
    server.faults.append(fault)

    send_as_staff(evolution, FilePart.from_file(save_file(content, name=name, now=timezone.now()), "Veja"))

    (sent,) = server.sent
    assert (sent.body["mediatype"], sent.body["fileName"], sent.text) == (kind, name, "Veja")
    assert base64.b64decode(sent.body["media"]) == content
    assert Delivery.objects.get().status == "sent"


def test_a_location_goes_as_one_and_choices_as_numbered_text(evolution, server):
    evolution.say("Oi")

    send_as_staff(evolution, LocationPart(-19.9, -43.9))
    send_as_staff(evolution, ChoicesPart("Qual?", ("Suíte", "Duplo")))

    assert [(sent.action, sent.text) for sent in server.sent] == [
        ("sendLocation", ""),
        ("sendText", "Qual?\n\n1. Suíte\n2. Duplo"),
    ]
