"""Erasures and revocations outlast a restore over the database that knows of them."""

import io
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from conversations.api_keys import create_api_key, find_api_key, revoke_api_key
from conversations.models import Contact, Conversation, Message
from plumbing.models import ApiKey
from tests.config.operations.test_backups import backup, using
from tests.releases.kept import FOLDERS, SECRET_KEY
from tests.releases.test_upgrades import unpacked
from workbench.accounts.second_factor import new_seed, renew_recovery_codes, use_code
from workbench.models.account import SecondFactor
from workbench.models.erasure import Erasure
from workbench.privacy.erasure import erase_contact, erase_conversation

pytestmark = pytest.mark.django_db(transaction=True)


def restore_over(path):
    call_command("restore", path, "--replace", "--resume", stdout=(printed := io.StringIO()))
    return printed.getvalue()


def records():
    return list(Erasure.objects.order_by("pk").values("pk", "at", "messages", "inbox__slug", "by__username"))


def test_what_was_erased_or_revoked_after_the_backup_stays_so(hotel, tmp_path):
    def chat(name):
        (one := hotel.chat()).post(f"Sou {name}", sender={"id": name, "name": name})
        return one.row

    rui = User.objects.create_user("rui")
    early, ana, bia, caio = map(chat, ["early", "ana", "bia", "caio"])
    erase_contact(early.contact, now=timezone.now(), by=rui)
    leaked = create_api_key(name="leaked")
    SecondFactor.objects.create(user=rui, seed=new_seed(), last_step=0)
    used, unused, *_others = renew_recovery_codes(rui)
    (path := tmp_path / "backup.gz").write_bytes(backup())

    assert use_code(rui, used, now=timezone.now())
    hotel.skip(60)
    erase_contact(ana.contact, now=timezone.now(), by=rui)
    erase_conversation(bia, now=timezone.now(), by=find_api_key(leaked))
    erase_contact(chat("late").contact, now=timezone.now(), by=rui)
    for key in (leaked, create_api_key(name="late")):
        revoke_api_key(find_api_key(key), now=timezone.now())
    # Another customer had Caio's number here, as after an earlier restore or in another installation.
    Contact.objects.filter(pk=caio.contact_id).update(created_at=timezone.now() - timedelta(days=1))
    erase_contact(Contact.objects.get(pk=caio.contact_id), now=timezone.now(), by=rui)
    before = records()

    printed = restore_over(path)
    assert list(Message.objects.values_list("text", flat=True)) == ["Sou caio"]
    assert sorted(Contact.objects.values_list("name", flat=True)) == ["bia", "caio"]
    assert (find_api_key(leaked), find_api_key(hotel.key).name) == (None, "tests")
    assert "erased again: 2." in printed
    assert "revoked again: leaked." in printed
    assert "stay cancelled: rui." in printed
    assert [use_code(rui, code, now=timezone.now()) for code in (used, unused)] == [False, True]

    # The records stay, under the numbers that staff wrote down, for the restore of a later backup.
    assert records() == before
    assert sorted(ApiKey.objects.exclude(revoked_at=None).values_list("name", flat=True)) == ["late", "leaked"]
    assert erase_conversation(Conversation.objects.get(), now=timezone.now(), by=rui).pk > before[-1]["pk"]


@pytest.mark.one_database
def test_an_erasure_by_0_1_0_which_has_only_a_number_is_reported(tmp_path, settings):
    settings.SECRET_KEY = SECRET_KEY
    with using({"ENGINE": "django.db.backends.sqlite3", "NAME": unpacked(FOLDERS[0], tmp_path / "old")}):
        contact_id = Contact.objects.values_list("pk", flat=True)[0]
        with connection.cursor() as cursor:
            cursor.execute("UPDATE workbench_erasure SET subject_id = %s", [contact_id])
        ApiKey.objects.update(revoked_at=timezone.now())

        printed = restore_over(FOLDERS[0] / "backup.gz")
        assert f"/admin/conversations/contact/{contact_id}/change/" in printed
        assert Contact.objects.filter(pk=contact_id).exists()
        assert not ApiKey.objects.filter(revoked_at=None).exists()
        assert Erasure.objects.count() == 2
