import io
import json
import zipfile

import pytest
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from conversations.channels.base import Incoming
from conversations.engine.intake import accept_message
from conversations.engine.trials import start_trial
from plumbing.jobs.queue import run_due_jobs
from plumbing.models import StoredFile
from tests.conversations.attachments.helpers import PNG, photo
from tests.support.peers import Answer
from tests.support.storage import folder, on_another_machine, stored_bytes  # noqa: F401
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, contact, erase, tables_holding
from workbench.privacy.erasure import erase_conversation

pytestmark = pytest.mark.usefixtures("folder")

IN_PRIVATE, IN_THE_GROUP, BRUNOS = PNG + b"1", PNG + b"2", PNG + b"3"


@pytest.fixture
def chat(hotel):
    """Zélia's own, beside a group in which she and Bruno have sent photos."""
    chat, group = hotel.chat(), hotel.chat(kind="group")
    chat.say(None, sender=ZELIA, attachments=[photo(IN_PRIVATE, name="zqxjkw.png")])
    chat.reply("Recebi.")
    group.say(None, sender=ZELIA, attachments=[photo(IN_THE_GROUP, name="zqxjkw grupo.png")])
    hotel.wait(DAY)
    group.say(None, sender=BRUNO, attachments=[photo(BRUNOS)])
    return chat


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_export_has_their_files_and_nobody_elses(hotel, chat, boss):
    files = unzipped(hotel.api(f"inboxes/hotel/contacts/{ZELIA['id']}/export.zip"))
    sent = json.loads(files.pop("contact.json"))["conversations"][0]["messages"][0]["attachments"][0]
    assert files[path := f"files/{sent['file']}/zqxjkw.png"] == IN_PRIVATE
    assert sorted(files.values()) == [IN_PRIVATE, IN_THE_GROUP]

    page = reverse("workbench:export-contact", args=[contact().pk])
    assert "?download=zip" in boss.get(page).text
    to_send = unzipped(boss.get(page, {"download": "zip"}))
    assert f'href="{path}"' in to_send.pop(f"contact-{contact().pk}.html").decode()
    assert to_send == files


def test_an_export_fails_rather_than_lack_files(hotel, chat, settings, tmp_path):
    with on_another_machine(settings, tmp_path):
        assert hotel.api(f"inboxes/hotel/contacts/{ZELIA['id']}/export.zip").status_code == 503


def test_erasure_deletes_their_bytes_at_once_and_only_where_they_are(hotel, chat, settings, tmp_path):
    with on_another_machine(settings, tmp_path):
        erase(hotel)
        hotel.wait()
    assert StoredFile.objects.count() == 3
    hotel.wait(2)
    assert (stored_bytes(), tables_holding()) == ([BRUNOS], set())


def test_deleting_a_conversation_deletes_its_files(hotel, chat):
    erase_conversation(chat.row, now=timezone.now(), by=None)
    hotel.wait()
    assert stored_bytes() == [IN_THE_GROUP, BRUNOS]


def test_retention_deletes_old_files_and_keeps_the_rest_of_a_group(hotel, chat):
    hotel.inbox.retention_days = 1
    hotel.inbox.save()
    hotel.wait(7200)
    assert stored_bytes() == [BRUNOS]


def test_an_old_trial_takes_its_files_with_it(hotel):
    trial = start_trial(hotel.inbox, now=timezone.now())
    sent = Incoming(id="1", conversation_id=trial.external_id, sender_id=trial.external_id, attachments=[photo()])
    accept_message(hotel.inbox, sent, now=timezone.now())
    hotel.wait()
    assert stored_bytes() == [PNG]
    hotel.skip(8 * DAY)
    start_trial(hotel.inbox, now=timezone.now())
    hotel.wait()
    assert stored_bytes() == []


@pytest.mark.django_db(transaction=True)
def test_a_file_that_arrives_after_its_sender_was_erased_is_not_kept(hotel):
    hotel.channel.script = [lambda request: erase(hotel) and Answer(200, PNG)]
    hotel.chat().post(None, sender=ZELIA, attachments=[photo(url=f"{hotel.channel.url}/zqxjkw.png")])
    run_due_jobs(only=Q(kind="keep_files"))
    hotel.wait()
    assert (stored_bytes(), tables_holding()) == ([], set())
