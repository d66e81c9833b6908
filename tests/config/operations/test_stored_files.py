import io

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from config.operations.backups.archive import Archive
from config.operations.doctor.files import check_files
from plumbing.file_storage import delete_bytes
from plumbing.jobs.workers import announce_worker
from plumbing.models import StoredFile, Worker
from tests.config.operations.test_backups import backup, new_sqlite, restore
from tests.conversations.attachments.helpers import PNG, photo
from tests.support.storage import bucket, folder, on_another_machine, stored_bytes  # noqa: F401
from tests.workbench.privacy.helpers import BRUNO, ZELIA, erase

pytestmark = pytest.mark.usefixtures("folder")


def files_in(content):
    files = []
    for section in Archive(io.BytesIO(content), lambda uid, content: files.append(content)).sections():
        list(section.rows)
    return files


def doctor():
    return [(check.level, check.text) for check in check_files()]


@pytest.mark.django_db(transaction=True)
@pytest.mark.one_database
def test_a_backup_moves_files_to_a_bucket_and_a_restore_brings_back_none_that_was_erased(hotel, tmp_path, request):
    hotel.chat().say(None, sender=BRUNO, attachments=[photo()])
    hotel.chat().say(None, sender=ZELIA, attachments=[photo(PNG + b"erased")])
    saved = backup()
    request.getfixturevalue("bucket")
    with new_sqlite(tmp_path):
        assert restore(saved).files.copied == 2
        assert stored_bytes() == [PNG, PNG + b"erased"]
        erase(hotel)
        hotel.chat().say(None, sender=BRUNO, attachments=[photo(PNG + b"newer")])
        assert stored_bytes() == [PNG, PNG + b"newer"]
        restore(saved, replace=True)
        hotel.wait()
        assert (stored_bytes(), StoredFile.objects.count()) == ([PNG], 1)


@pytest.mark.django_db(transaction=True)
def test_a_backup_says_what_it_lacks_and_still_saves_the_database(hotel, settings, tmp_path):
    def run(*words):
        call_command("backup", str(tmp_path / "backup.gz"), "--replace", *words, stdout=(said := io.StringIO()))
        return said.getvalue(), files_in((tmp_path / "backup.gz").read_bytes())

    hotel.chat().say(None, attachments=[photo(PNG + b"lost"), photo()])
    with on_another_machine(settings, tmp_path), pytest.raises(CommandError, match="whole database, but not every"):
        run()
    assert files_in((tmp_path / "backup.gz").read_bytes()) == run("--without-files")[1] == []
    delete_bytes(StoredFile.objects.earliest("pk").uid)
    said, files = run()
    assert "the backup lacks: 1." in said
    assert files == [PNG]


def test_the_doctor_names_machines_that_may_not_share_a_folder(hotel):
    announce_worker(now=timezone.now())
    assert doctor()[0][0] == "ok"
    Worker.objects.filter(pk=announce_worker(now=timezone.now()).pk).update(name="elsewhere:1")
    ((level, text),) = doctor()
    assert level == "warning"
    assert "ROTEIRO_STORAGE_URL" in text


def test_the_doctor_fails_on_the_wrong_storage_until_the_loss_is_accepted(hotel, settings, tmp_path):
    hotel.chat().say(None, attachments=[photo()])
    with on_another_machine(settings, tmp_path):
        ((level, text),) = doctor()
        assert level == "failed"
        assert "roteiro adoptstorage" in text
        call_command("adoptstorage", stdout=io.StringIO())
        assert doctor() == [("warning", "A recent file is lost. A backup may have it.")]
        hotel.chat().say(None, attachments=[photo(PNG + b"new")])
        assert stored_bytes() == [PNG + b"new"]
