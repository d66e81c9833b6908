import io
import subprocess
import sys

import environ
import openpyxl
import pytest
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.files.storage import storages
from django.db import transaction
from django.test import RequestFactory
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from config.storage import file_types
from plumbing import files
from plumbing.file_storage import FileMissing, path_of
from plumbing.file_types import ENDINGS, UNKNOWN, detect_media_type
from plumbing.files import bytes_response, file_response, read_file, save_file
from plumbing.models import StoredFile
from tests.conversations.attachments.helpers import OGG, PNG
from tests.support.storage import bucket, folder, settings_for, stored_bytes  # noqa: F401

pytestmark = pytest.mark.usefixtures("folder")

PDF = b"%PDF-1.7 menu"


def save(content, name="a", **options):
    return save_file(content, name=name, now=timezone.now(), **options)


def workbook():
    openpyxl.Workbook().save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "media_type", "kept_as"),
    [
        (PNG, "C:\\fotos\\../quarto.PNG", "image/png", "quarto.PNG"),
        (PDF, "nota\u202e\r\n.exe", "application/pdf", "nota.exe.pdf"),
        (OGG, "", "audio/ogg", "file.ogg"),
        (b"\xff\xe3\x18" + bytes(40), "ligação", "audio/mpeg", "ligação.mp3"),
        (b"RIFF1234WAVEfmt " + bytes(40), "a.wav", "audio/wav", "a.wav"),
        (b"BMW,R$ 90\n", "carros.csv", "text/plain", "carros.csv"),
        (workbook, "a.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "a.xlsx"),
    ],
)
def test_the_type_comes_from_the_bytes_and_the_name_follows_it(db, content, name, media_type, kept_as):
    content = content() if callable(content) else content
    file = save(content, name)
    assert (file.media_type, file.name, read_file(file.uid)) == (media_type, kept_as, content)


@pytest.mark.parametrize(
    ("content", "name", "code"),
    [
        (b"", "a.txt", "empty"),
        (PNG * 3, "a.png", "too_large"),
        (b"<html><script></script>", "a.png", "refused_type"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "a.svg", "refused_type"),
        (b"MZ\x90\0\3", "a.txt", "refused_type"),
        (PDF, "a.pdf", "refused_type"),
    ],
)
def test_a_file_outside_the_limits_is_refused_and_leaves_nothing(db, settings, content, name, code):
    settings.MAX_FILE_BYTES, settings.FILE_TYPES = 100, ["image/png", "text/plain"]
    with pytest.raises(ValidationError) as refusal:
        save(content, name)
    assert refusal.value.code == code
    assert (StoredFile.objects.count(), stored_bytes()) == (0, [])


@given(st.sampled_from([b"", b"PK\3\4", b"\0\0\0\x18ftyp", b"\xd0\xcf\x11\xe0", b"RIFF", PNG[:8]]), st.binary())
def test_any_bytes_have_a_known_type_or_none(start, rest):
    assert detect_media_type(start + rest) in (*ENDINGS, UNKNOWN)


def test_only_pictures_and_sound_open_in_the_browser_and_nothing_runs(db):
    for content, name, disposition in [(PNG, "a", "inline"), (PDF, "a", "attachment"), (b"<p>", "a.txt", "attachment")]:
        response = file_response(save(content, name))
        assert response["Content-Disposition"].startswith(disposition)
        assert response["X-Content-Type-Options"] == "nosniff"
        assert response["Content-Security-Policy"].startswith("sandbox")
        assert "script" not in response["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("asked", "status", "span", "body"),
    [
        ("bytes=0-1", 206, "bytes 0-1/10", b"01"),
        ("bytes=7-", 206, "bytes 7-9/10", b"789"),
        ("bytes=8-99", 206, "bytes 8-9/10", b"89"),
        ("bytes=-3", 206, "bytes 7-9/10", b"789"),
        ("bytes=10-", 416, "bytes */10", b""),
        ("bytes=-0", 416, "bytes */10", b""),
        *((ignored, 200, None, b"0123456789") for ignored in ("", "bytes=5-2", "bytes=0-1,3-4", "bytes=-")),
    ],
)
def test_a_player_gets_the_range_that_it_asks_for(asked, status, span, body):
    request = RequestFactory().get("/", headers={"Range": asked})
    response = bytes_response(b"0123456789", media_type="audio/ogg", name="a.ogg", request=request)
    assert (response.status_code, response.get("Content-Range"), response.content) == (status, span, body)


def test_a_crash_while_writing_leaves_no_orphan(hotel, monkeypatch):
    def write_half(uid, content, write=files.write_bytes):
        write(uid, content[:10])
        raise SystemExit

    monkeypatch.setattr(files, "write_bytes", write_half)
    with pytest.raises(SystemExit):
        save(PNG)
    with pytest.raises(FileMissing):
        read_file(StoredFile.objects.get().uid)
    hotel.wait(3500)
    assert stored_bytes() == [PNG[:10]]
    hotel.wait(101)
    assert (StoredFile.objects.count(), stored_bytes()) == (0, [])


def test_the_storage_is_never_called_in_a_transaction(db):
    with pytest.raises(RuntimeError, match="inside a transaction"), transaction.atomic():
        save(PNG)


def test_a_bucket_keeps_serves_and_deletes_files(hotel, bucket, settings):  # noqa: F811
    picture, menu = save(PNG), save(PDF)
    objects = {one.key for one in storages["default"].bucket.objects.all()}
    assert f"clinic/{path_of(picture.uid)}" in objects
    assert file_response(picture).content == PNG
    storages["default"].delete(path_of(menu.uid))
    with pytest.raises(FileMissing):
        read_file(menu.uid)
    hotel.wait(3601)
    assert (StoredFile.objects.count(), stored_bytes()) == (0, [])

    settings.STORAGES = settings_for(url=bucket.replace("@b", "@missing"))
    with pytest.raises(ValidationError, match="could not be stored") as refusal:
        save(PNG)
    assert "NoSuchBucket" in str(refusal.value.__cause__)


@pytest.mark.parametrize(
    "url", ["https://hush", "s3://", "s3://k:hu/sh@b", "s3://hush@b", "s3://k:hush@b?regoin=x", "s3://b?endpoint=hush"]
)
def test_a_wrong_storage_url_is_named_and_not_quoted(url):
    with pytest.raises(ImproperlyConfigured, match="ROTEIRO_STORAGE_URL") as refusal:
        settings_for(url=url)
    assert "hush" not in str(refusal.value)


def test_types_are_chosen_by_family_or_ending(monkeypatch):
    monkeypatch.setenv("ROTEIRO_FILE_TYPES", "Video, pdf")
    assert {one.partition("/")[0] for one in file_types(environ.Env())} == {"video", "application"}
    monkeypatch.setenv("ROTEIRO_FILE_TYPES", "image,svg")
    with pytest.raises(ImproperlyConfigured, match="cannot have svg"):
        file_types(environ.Env())


@pytest.mark.one_database
def test_starting_with_a_bucket_does_not_load_its_library(tmp_path):
    code = "import sys, config.wsgi, config.urls; sys.exit('botocore' in sys.modules)"
    env = {"ROTEIRO_DATA_DIR": str(tmp_path), "ROTEIRO_STORAGE_URL": "s3://k:s@b?endpoint=http://127.0.0.1:1"}
    assert subprocess.run([sys.executable, "-c", code], env=env, cwd=tmp_path).returncode == 0
