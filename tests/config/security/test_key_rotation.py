import io
from datetime import timedelta

import environ
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.utils import timezone

from config.operations.secret_key import find_secret_keys
from connectors.webchat.visitors import find_visitor, issue_token
from conversations.models import Agent, Inbox
from plumbing.jobs.workers import announce_worker
from plumbing.key_rotation import lasting_digest
from plumbing.models import KeyRotation
from tests.workbench.configuration.commands import bakery, load, writes_of


@pytest.fixture
def restart(settings, tmp_path, monkeypatch):
    """Reads the keys as a new process would, with these variables."""
    (tmp_path / "secret_key").write_text(settings.SECRET_KEY)

    def restart(key="", fallbacks=""):
        monkeypatch.setenv("ROTEIRO_SECRET_KEY", key)
        monkeypatch.setenv("ROTEIRO_SECRET_KEY_FALLBACKS", fallbacks)
        found = find_secret_keys(environ.Env(), tmp_path / "secret_key")
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS, settings.SECRET_KEY_FILE = found

    restart()
    return restart


def secretkey(action):
    printed = io.StringIO()
    call_command("secretkey", action, stdout=printed)
    return printed.getvalue()


def stored_secrets():
    return Inbox.objects.get(slug="hotel").secret, Agent.objects.get(slug="outside").secret


def rotate_fully(restart):
    secretkey("rotate")
    restart()
    secretkey("finish")
    restart()


def test_rotation_keeps_secrets_visitors_and_digests_and_drops_the_old_key(hotel, restart, settings):
    KeyRotation.objects.create(began_at=timezone.now(), lasting_key="")  # As `restore --forget-secrets` leaves one.
    old_key, token = settings.SECRET_KEY, issue_token("hotel")
    before = stored_secrets(), find_visitor("hotel", token), lasting_digest("gaps", "piscina")
    for _round in range(2):
        rotate_fully(restart)
        assert (stored_secrets(), find_visitor("hotel", token), lasting_digest("gaps", "piscina")) == before
    assert settings.SECRET_KEY_FILE.read_text() == settings.SECRET_KEY != old_key
    assert [path.stat().st_mode & 0o077 for path in settings.SECRET_KEY_FILE.parent.iterdir()] == [0]
    restart(old_key)
    with pytest.raises(ImproperlyConfigured):
        stored_secrets()


def test_a_load_after_rotation_takes_nothing_for_an_edit_by_staff(db, restart):
    load(file := bakery())
    rotate_fully(restart)
    assert writes_of(lambda: load(file)) == []
    file["inboxes"][0]["name"] = "Loja nova"
    file["scenarios"][0]["instructions"] = "Outras instruções."
    load(file)
    assert Inbox.objects.get().name == "Loja nova"


def test_a_turn_and_a_session_outlive_the_restart_and_old_tokens_end_with_the_old_key(hotel, restart, boss):
    answered, late = hotel.chat(), hotel.chat()
    answered.say("Oi")
    late.say("Oi")
    secretkey("rotate")
    assert stored_secrets()  # By a process that has not restarted yet.
    restart()
    assert answered.reply("Olá!") == "accepted"
    assert boss.get("/admin/password_change/").status_code == 200
    secretkey("finish")
    restart()
    assert boss.get("/admin/password_change/").status_code == 200
    assert late.tool("faq_lookup", query="garagem").status_code == 401


def test_a_key_in_the_environment_is_rotated_in_rounds_that_understand_each_other(hotel, restart, settings):
    restart(old := settings.SECRET_KEY)
    before = stored_secrets(), lasting_digest("gaps", "piscina")
    new = secretkey("rotate").split()[-1]
    for keys in [(old, new), (new, old), (old, new), (new, old)]:
        restart(*keys)
        assert (stored_secrets(), lasting_digest("gaps", "piscina")) == before
        Inbox.objects.get().save()
    secretkey("finish")
    restart(new)
    assert (stored_secrets(), lasting_digest("gaps", "piscina")) == before


def test_it_is_not_finished_while_a_process_has_only_the_old_key(hotel, restart):
    with pytest.raises(CommandError, match="Start with"):
        secretkey("finish")
    announce_worker(now=timezone.now() - timedelta(seconds=1))
    secretkey("rotate")
    restart()
    with pytest.raises(CommandError, match="Restart it"):
        secretkey("finish")
    hotel.skip(31)
    assert "new key alone" in secretkey("finish")


@pytest.mark.parametrize("step", ["django.db.models.QuerySet.update", "pathlib.Path.replace"])
def test_an_interrupted_finish_loses_nothing_and_can_be_run_again(hotel, restart, monkeypatch, step):
    def interrupt(*_arguments, **_options):
        raise KeyboardInterrupt

    before = stored_secrets()
    secretkey("rotate")
    restart()
    with monkeypatch.context() as patch:
        patch.setattr(step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            secretkey("finish")
    restart()
    assert stored_secrets() == before
    secretkey("finish")
    restart()
    assert stored_secrets() == before


def test_nothing_is_rotated_under_a_wrong_key(hotel, restart):
    restart("not the key that the secrets were stored with")
    with pytest.raises(CommandError, match="another secret key"):
        secretkey("rotate")
    restart()
    rotate_fully(restart)
    assert stored_secrets()[0] == hotel.inbox.secret
