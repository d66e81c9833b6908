import dataclasses

import pytest
from django.db.models import Q
from django.test import Client
from django.utils import timezone

from conversations.api_keys import create_api_key
from conversations.channels import CHANNELS
from conversations.engine import incoming_files
from conversations.models import Alarm, Attempt, Inbox, Message
from plumbing.admin.display import page_url
from plumbing.files import file_link
from plumbing.http import OutboundError
from plumbing.jobs.queue import Lease, run_due_jobs
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job, StoredFile
from scenarios.models import Provider
from tests.conversations.attachments.helpers import OGG, PNG, heard, photo, voice
from tests.support.peers import Answer, completion
from tests.support.storage import fill_the_disk, folder, on_another_machine, stored_bytes  # noqa: F401
from workbench.desk.attachments import attachments_of

pytestmark = pytest.mark.usefixtures("folder")


def linked(hotel, name="a.jpg", **fields):
    return {"type": "image", "url": f"{hotel.channel.url}/{name}", **fields}


def fetches(hotel):
    return [request.path for request in hotel.channel.requests if request.path.endswith((".jpg", ".oga", ".pdf"))]


def attachment():
    return Message.objects.filter(role="customer").latest("pk").attachments[0]


@pytest.fixture
def eyes(model):
    Provider.objects.filter(slug="main").update(accepts_images=True)
    return model


@pytest.fixture
def media(monkeypatch):
    """What a channel that needs a token gives for each download, in order."""
    answers = []

    def download(inbox, attachment, max_bytes, seconds):
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    monkeypatch.setitem(CHANNELS, "webhook", dataclasses.replace(CHANNELS["webhook"], download=download))
    yield answers
    assert not answers


def test_a_file_is_fetched_once_and_opens_only_for_those_of_its_inbox(hotel, sign_in):
    hotel.channel.script = [Answer(200, PNG)]
    sent = linked(hotel, name="raio-x.jpg", file="the bridge's own", extra=1)
    chat = hotel.chat()
    chat.say("veja", attachments=[sent])
    incoming_files.keep_files(Lease("keep_files", Message.objects.get().pk, None))  # A repeat does nothing.
    assert (fetches(hotel), stored_bytes()) == (["/raio-x.jpg"], [PNG])

    kept = chat.record["messages"][0]["attachments"][0]
    assert (kept["url"], kept["extra"], kept["media_type"], kept["size"]) == (sent["url"], 1, "image/png", len(PNG))
    other = Inbox.objects.create(slug="other", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario)
    with_key = Client(headers={"Authorization": f"Bearer {hotel.key}"})
    assert with_key.get(kept["file_url"]).content == PNG
    assert with_key.get(kept["file_url"].replace("/hotel/", "/other/")).status_code == 404
    limited = Client(headers={"Authorization": f"Bearer {create_api_key(name='other', inboxes=[other])}"})
    assert limited.get(kept["file_url"]).status_code == 403
    assert Client().get(kept["file_url"]).status_code == 401
    assert Client().get(file_link(kept["file"])).status_code == 404

    (shown,) = attachments_of(Message.objects.get())
    ours, theirs = (sign_in(roles=["Attendant"], inboxes=[inbox]) for inbox in (hotel.inbox, other))
    assert f'<img src="{shown.url}"' in ours.get(page_url(chat.row)).text
    assert ours.get(shown.url, headers={"Range": "bytes=1-3"}).content == b"PNG"
    assert theirs.get(shown.url).status_code == 404


def test_a_channel_cannot_name_a_stored_file(hotel):
    hotel.chat().say(None, attachments=[photo()])
    hotel.chat().say(None, attachments=[{"type": "image", "file": attachment()["file"], "file_url": "x"}])
    assert attachment() == {"type": "image"}


def test_an_outside_agent_waits_for_media_with_no_address_and_gets_one_that_ends_with_its_attempt(hotel, media):
    media += [OutboundError("HTTP 500.", is_permanent=False), PNG]
    chat = hotel.chat()
    chat.say(None, attachments=[{"type": "image", "media_id": "81"}])
    assert not chat.dispatches
    hotel.wait(1)
    url = chat.turn["messages"][0]["attachments"][0]["url"]
    assert Client().get(url).content == PNG
    assert Client().get(url[:-1]).status_code == 403
    assert "signature" not in str(Attempt.objects.get().prompt)
    chat.reply("Recebi.")
    assert Client().get(url).status_code == 403
    chat.say("viu?")
    assert Client().get(chat.turn["history"][0]["attachments"][0]["file_url"]).content == PNG


def test_a_turn_does_not_wait_for_a_file_that_its_agent_would_not_use(hotel, eyes, boss):
    hotel.channel.script, eyes.script = [Answer(503)], [completion("Recebi.")]
    chat = hotel.chat()
    chat.say("segue", attachments=[linked(hotel, "a.pdf", type="document")])
    assert chat.heard() == ["Recebi."]
    before = boss.get(page_url(chat.row, "updates"))
    assert "Fetching the file…" in before.text
    hotel.channel.script = [Answer(200, b"%PDF-1.7")]
    hotel.wait(1)
    assert "a.pdf" in boss.get(page_url(chat.row, "updates"), {"seen": before.context["fingerprint"]}).text


def test_the_wait_for_a_photo_is_bounded_and_the_tries_go_on_for_a_day(hotel, eyes, media):
    eyes.otherwise = completion("Pode descrever?")
    media += [OutboundError("HTTP 429.", is_permanent=False, retry_after=3600)] * 25
    hotel.chat().say(None, attachments=[{"type": "image", "media_id": "81"}])
    hotel.wait(14)
    assert not eyes.requests
    hotel.wait(2)
    assert b"image that you cannot see" in eyes.requests[0].raw
    hotel.wait(25 * 3600)
    assert attachment()["file_error"] == "not_fetched"


def test_time_spent_down_does_not_count_against_a_photo(hotel, eyes):
    eyes.script = [completion("Recebi.")]
    hotel.chat().post(None, attachments=[photo()])
    hotel.skip(120)
    announce_worker(now=timezone.now())
    run_due_jobs(only=~Q(kind="keep_files"))
    hotel.wait()
    assert b"image_url" in eyes.requests[0].raw


@pytest.mark.parametrize(
    ("answer", "problem", "words"),
    [
        (Answer(200, PNG * 9), "too_large", "The file is too large."),
        (Answer(200, b"<svg/>"), "refused_type", "This type of file is not accepted."),
        (Answer(410), "not_fetched", "The file could not be fetched."),
    ],
)
def test_a_file_that_cannot_be_kept_is_explained_and_its_message_answered(
    hotel, eyes, boss, settings, answer, problem, words
):
    settings.MAX_FILE_BYTES = 100
    hotel.channel.script, eyes.script = [answer], [completion("Pode mandar de novo?")]
    chat = hotel.chat()
    chat.say("veja", attachments=[linked(hotel)])
    assert (attachment()["file_error"], stored_bytes()) == (problem, [])
    assert hotel.channel.requests[-1].json["text"] == "Pode mandar de novo?"
    assert words in eyes.requests[0].json["messages"][-1]["content"]
    assert f"Roteiro kept no copy. {words}" in boss.get(page_url(chat.row)).text


def test_a_transcript_and_a_slower_file_of_the_same_message_are_both_recorded(hotel, ears):
    hotel.channel.script, ears.script = [Answer(200, OGG), Answer(503)], [heard("Tem garagem?")]
    chat = hotel.chat()
    chat.say(None, attachments=[linked(hotel), voice(url=f"{hotel.channel.url}/a.oga")])
    assert chat.turn["text"] == "Tem garagem?"
    hotel.channel.script = [Answer(200, PNG)]
    hotel.wait(1)
    picture, note = Message.objects.get().attachments
    assert (picture["media_type"], note["transcript"]) == ("image/png", "Tem garagem?")
    assert fetches(hotel) == ["/a.oga", "/a.jpg", "/a.jpg"]


def test_a_voice_note_left_waiting_by_a_release_that_kept_no_files_is_transcribed(hotel, ears):
    ears.script = [heard("Tem garagem?")]
    (chat := hotel.chat()).post(None, attachments=[voice()])
    Message.objects.update(files_due_at=None)
    Job.objects.filter(kind="keep_files").update(kind="transcribe")
    hotel.wait()
    assert chat.turn["text"] == "Tem garagem?"


def test_an_edit_keeps_the_file_and_a_repeated_one_changes_nothing(hotel):
    hotel.channel.script = [Answer(200, PNG)]
    chat = hotel.chat()
    chat.say("um", id="m1", attachments=[linked(hotel)])
    chat.post("um", id="m1", attachments=[linked(hotel)], edited=True)
    chat.say("dois", id="m1", edited=True)
    assert [message.files.count() for message in Message.objects.all()] == [1, 1]
    assert (fetches(hotel), stored_bytes()) == (["/a.jpg"], [PNG])


def test_an_inbox_has_a_daily_quota_and_a_message_a_number_of_files(hotel, settings):
    chat = hotel.chat()
    chat.say(None, attachments=[photo()] * 21)
    assert [one.get("file_error") for one in Message.objects.get().attachments] == [None] * 20 + ["too_many"]
    settings.INBOX_FILE_BYTES_PER_DAY = 100_000  # Each tiny file has counted as a larger one.
    chat.say(None, attachments=[photo()])
    assert attachment()["file_error"] == "over_quota"
    assert "ROTEIRO_INBOX_FILE_BYTES_PER_DAY" in Alarm.objects.get(kind="files", cleared_at=None).detail
    hotel.skip(24 * 3600)
    chat.say(None, attachments=[photo()])
    assert "file" in attachment()
    assert not Alarm.objects.filter(kind="files", cleared_at=None).exists()


def test_files_never_take_the_last_of_the_disk_and_are_kept_once_there_is_room(hotel):
    chat = hotel.chat()
    with pytest.MonkeyPatch.context() as patch:
        fill_the_disk(patch)
        chat.say("veja", attachments=[photo()])
    assert (chat.turn["text"], stored_bytes()) == ("veja", [])
    assert "Make room" in Alarm.objects.get(kind="files").detail
    hotel.wait(1)
    assert stored_bytes() == [PNG]


def test_a_machine_with_another_folder_stores_nothing_and_leaves_the_work_to_the_right_one(hotel, settings, tmp_path):
    chat = hotel.chat()
    chat.say(None, attachments=[photo()])
    with on_another_machine(settings, tmp_path) as other:
        chat.say(None, attachments=[photo(PNG + b"2")])
        assert (list(other.iterdir()), StoredFile.objects.count()) == ([], 1)
    assert "ROTEIRO_STORAGE_URL" in Alarm.objects.get(kind="files").detail
    hotel.wait(1)
    assert stored_bytes() == [PNG, PNG + b"2"]
