import pytest
from django.utils import timezone

from conversations.channels.parts import FilePart
from conversations.engine.ownership import reply_as_staff
from conversations.models import Message
from plumbing.files import read_file, save_file
from tests.conversations.attachments.conftest import ears  # noqa: F401
from tests.conversations.attachments.helpers import OGG, heard
from tests.plumbing.test_photos import sideways_photo
from tests.support.peers import running_peer
from tests.support.whatsapp_cloud import BIA, id_of

PHOTO = sideways_photo()
PDF = b"%PDF-1.4\n%%EOF\n"


def send_file(cloud, content, name, caption=""):
    cloud.say("Oi")
    part = FilePart.from_file(save_file(content, name=name, now=timezone.now()), caption)
    reply_as_staff(cloud.chat.row.pk, "", now=timezone.now(), by=None, parts=[part])
    cloud.hotel.wait(90)
    [sent] = cloud.meta.sent
    return sent


def test_a_voice_note_is_fetched_with_the_token_and_transcribed(cloud, meta, ears):  # noqa: F811
    ears.script = [heard("Quero reservar")]
    cloud.deliver(meta.file(BIA, "audio", OGG, "audio/ogg; codecs=opus", voice=True))
    assert OGG in ears.requests[0].raw
    assert (cloud.chat.turn["text"], cloud.chat.turn["scenario"]["slug"]) == ("Quero reservar", "booking")


def test_a_photo_is_kept_and_its_caption_is_routed(cloud, meta):
    cloud.deliver(meta.file(BIA, "image", PHOTO, "image/jpeg", caption="Quero reservar este"))
    [attachment] = Message.objects.get().attachments
    assert (read_file(attachment["file"]), cloud.chat.turn["scenario"]["slug"]) == (PHOTO, "booking")


def test_an_edited_caption_counts_once_however_often_it_comes(cloud, meta):
    cloud.deliver(photo := meta.file(BIA, "image", PHOTO, "image/jpeg", caption="Este"))
    edited = {"type": "image", "image": photo["value"]["messages"][0]["image"] | {"caption": "Aquele"}}
    edit = meta.message(BIA, "edit", {"original_message_id": id_of(photo), "message": edited})
    cloud.deliver(edit)
    cloud.deliver(edit)
    _old, new = Message.objects.filter(role="customer")
    assert (new.text, read_file(new.attachments[0]["file"])) == ("Aquele", PHOTO)


def test_the_token_goes_to_no_other_host_that_an_answer_names(cloud, meta, hotel):
    with running_peer() as elsewhere:
        meta.media_url = elsewhere.url
        cloud.deliver(meta.file(BIA, "image", PHOTO, "image/jpeg"))
        hotel.wait(120)
    assert (elsewhere.requests, "file_error" in Message.objects.first().attachments[0]) == ([], True)


def test_a_file_over_the_limit_is_not_downloaded(cloud, meta, settings):
    settings.MAX_FILE_BYTES = len(PHOTO) - 1
    cloud.deliver(meta.file(BIA, "image", PHOTO, "image/jpeg"))
    assert (len(meta.requests), Message.objects.first().attachments[0]["file_error"]) == (1, "too_large")


@pytest.mark.parametrize(
    ("content", "name", "kind", "more"),
    [(PHOTO, "suíte.jpg", "image", {}), (PDF, "cardápio.pdf", "document", {"filename": "cardápio.pdf"})],
    ids=["photo", "document"],
)
def test_a_file_is_uploaded_and_sent(cloud, meta, content, name, kind, more):
    sent = send_file(cloud, content, name, "Veja")
    assert (sent.type, meta.media[sent.content.pop("id")][0]) == (kind, content)
    assert sent.content == {"caption": "Veja", **more}


@pytest.mark.parametrize(
    ("content", "name", "caption"), [(OGG, "a.ogg", ""), (PHOTO, "a.jpg", "a" * 1025)], ids=["type", "caption"]
)
def test_a_file_that_meta_would_refuse_goes_as_a_link(cloud, content, name, caption):
    assert "/files/" in send_file(cloud, content, name, caption).content["body"]


def test_an_upload_with_no_answer_is_repeated(cloud, meta):
    meta.uploads_to_drop = 1
    assert send_file(cloud, PHOTO, "a.jpg").type == "image"


def test_a_photo_sent_while_the_token_is_expired_is_kept_once_it_is_replaced(cloud, meta, hotel):
    cloud.configure(access_token="expired")
    cloud.deliver(meta.file(BIA, "image", PHOTO, "image/jpeg"))
    hotel.wait(600)
    cloud.configure(access_token=meta.access_token)
    hotel.wait(600)
    assert read_file(Message.objects.first().attachments[0]["file"]) == PHOTO
