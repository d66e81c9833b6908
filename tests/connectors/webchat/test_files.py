import shutil
import uuid
from io import BytesIO
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from conversations.channels.parts import ChoicesPart, FilePart, LocationPart
from conversations.engine.ownership import reply_as_staff
from conversations.models import Message
from plumbing.files import save_file
from plumbing.models import StoredFile
from tests.connectors.webchat.visitor import Visitor
from tests.plumbing.test_photos import HEIC, sideways_photo

MIB = 1024 * 1024


def pdf(size=100):
    return b"%PDF-1.7\n".ljust(size)


def upload(visitor, content, name="a.pdf", **fields):
    body = {"id": uuid.uuid4().hex, "file": SimpleUploadedFile(name, content), **fields}
    return visitor.client.post(f"/chat/{visitor.hotel.inbox.slug}/files", body, headers=visitor.signed())


def fetch(visitor, uid):
    return visitor.client.get(f"/chat/{visitor.hotel.inbox.slug}/files/{uid}", headers=visitor.signed())


def test_a_photo_is_kept_once_upright_and_only_its_visitor_can_fetch_it(hotel, visitor):
    statuses = [upload(visitor, HEIC, "IMG_1.HEIC", id="a", text="My\r\ntooth").status_code for _ in range(2)]
    assert statuses == [202, 200]
    hotel.wait(2 * 60 * 60)  # Past the sweep of files that nothing uses.
    file, message = StoredFile.objects.get(), visitor.view["messages"][0]
    assert message["text"] == "My\ntooth"
    assert message["parts"] == [
        {"type": "file", "id": str(file.uid), "name": "IMG_1.jpg", "size": file.size, "isImage": True}
    ]
    photo = Image.open(BytesIO(fetch(visitor, file.uid).content))
    assert (photo.size, dict(photo.getexif())) == ((64, 128), {})

    other = Visitor(hotel)
    other.post("Hello", attachments=Message.objects.get(external_id="a").attachments)
    assert fetch(other, file.uid).status_code == 404
    assert other.client.get(f"/chat/{hotel.inbox.slug}/files/{file.uid}").status_code == 401
    assert other.client.get(f"/files/{file.uid}").status_code == 404


def test_a_reply_s_parts_reach_the_visitor_only_once_it_is_sent(hotel, visitor):
    chat, menu = visitor.say("Hello"), save_file(pdf(), name="menu.pdf", now=timezone.now())
    parts = [
        FilePart.from_file(menu, "<b>Menu</b>"),
        LocationPart(-23.5, -46.6, "The Inn", "1 Beach Road"),
        ChoicesPart("When?", ("Today", "Tomorrow")),
    ]
    reply_as_staff(chat.row.pk, "", now=timezone.now(), by=None, parts=parts)
    assert fetch(visitor, menu.uid).status_code == 404
    hotel.wait()
    file, location, choices = visitor.view["messages"][-1]["parts"]
    assert (file["isImage"], "&lt;b&gt;Menu" in file["html"]) == (False, True)
    assert (location["name"], location["url"]) == ("The Inn", parts[1].url)
    assert choices["options"] == ["Today", "Tomorrow"]
    response = fetch(visitor, file["id"])
    assert (response.content, response["Content-Disposition"]) == (pdf(), 'attachment; filename="menu.pdf"')
    assert "no-store" in response["Cache-Control"]


@pytest.mark.parametrize(
    ("make", "status", "code"),
    [
        (lambda: b"", 400, "file_empty"),
        (lambda: b"<html><script>", 400, "file_refused_type"),
        (lambda: sideways_photo()[:60], 400, "file_damaged"),
        (lambda: pdf(10 * MIB + 1), 400, "file_too_large"),
        (lambda: pdf(26 * MIB), 413, "too_large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_stored(visitor, make, status, code):
    response = upload(visitor, make())
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert (StoredFile.objects.count(), Message.objects.count()) == (0, 0)


def test_only_the_upload_route_takes_a_large_body(visitor):
    assert upload(visitor, pdf(6 * MIB)).status_code == 202
    assert visitor.post("a" * 2 * MIB).status_code == 413


def test_a_visitor_an_address_and_the_inbox_each_have_a_daily_share(hotel, visitor, settings):
    settings.CHAT_ADDRESS_FILE_BYTES, settings.INBOX_FILE_BYTES_PER_DAY = 200_000, 400_000

    def send_from(address):
        return upload(Visitor(hotel, address), pdf(100_000)).status_code

    assert [upload(visitor, pdf(size)).status_code for size in (60_000, 60_000, 40_000)] == [202, 429, 202]
    assert visitor.post("Text still goes").status_code == 202
    assert [send_from("127.0.0.1") for _ in range(2)] == [202, 429]
    assert [send_from(f"192.0.2.{number}") for number in range(3)] == [202, 202, 429]
    assert sum(StoredFile.objects.values_list("size", flat=True)) == 400_000
    hotel.skip(24 * 60 * 60 + 1)
    assert upload(visitor, pdf(60_000)).status_code == 202


def test_refused_files_count_towards_the_rate_too(hotel, visitor):
    statuses = []
    for _ in range(35):
        statuses.append(upload(visitor, b"").status_code)
        hotel.skip(4)  # Within the rate of messages.
    assert statuses == [400] * 34 + [429]


def test_a_nearly_full_disk_takes_no_file_but_still_takes_text(visitor, monkeypatch):
    assert upload(visitor, pdf()).status_code == 202
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=10_000 * MIB, free=100 * MIB))
    response = upload(visitor, pdf())
    assert (response.status_code, response.json()["error"]["code"]) == (503, "file_storage_failed")
    assert visitor.post("Hello").status_code == 202
