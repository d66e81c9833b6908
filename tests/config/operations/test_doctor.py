import io
import json
import sqlite3
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.models import Alarm
from plumbing.jobs.queue import schedule
from plumbing.jobs.workers import announce_worker
from scenarios.models import Scenario
from tests.support.machine import free_port
from tests.support.peers import Answer


def doctor(*words):
    """Its exit code, and what it says of each subject that is not well."""
    output, code = io.StringIO(), 0
    try:
        call_command("doctor", "--json", *words, stdout=output)
    except SystemExit as stop:
        code = stop.code
    said = {}
    for found in json.loads(output.getvalue()):
        if found["level"] != "ok":
            said[found["subject"]] = f"{said.get(found['subject'], '')}{found['text']} {found['detail']}\n"
    return code, said


@pytest.fixture(autouse=True)
def nothing_to_call(settings):
    settings.PUBLIC_URL = ""


def test_a_working_installation_has_only_warnings(hotel):
    announce_worker(now=timezone.now())
    code, said = doctor()
    assert code == 0
    assert said.keys() <= {"Address", "Alerts", "Database", "Clock", "Disk"}  # The last three depend on the machine.
    assert doctor("--strict")[0] == 1


def test_each_fault_is_named_with_its_remedy(hotel, settings, tmp_path):
    settings.SECRET_KEY_FILE = tmp_path / "secret_key"
    settings.SECRET_KEY_FILE.touch()
    settings.SECRET_KEY_FILE.chmod(0o644)
    settings.REDIS_URL = f"redis://:hunter2@127.0.0.1:{free_port()}"
    settings.PUBLIC_URL = f"https://127.0.0.1:{free_port()}"
    announce_worker(now=timezone.now(), lanes=["agents"])
    raise_alarm(Alarm.Kind.CHANNEL, "hotel", "", now=timezone.now())
    Scenario.objects.update(enabled=False)

    code, said = doctor()
    assert code == 1
    assert "chmod 600" in said["Secret key"]
    assert "REDIS_URL" in said["Redis"]
    assert "hunter2" not in said["Redis"]
    assert "ROTEIRO_PROXIES" in said["Address"]
    assert "could not reach itself" in said["Address"]
    assert "roteiro worker --queues deliveries" in said["Workers"]
    assert "not reaching a channel (hotel)" in said["Alarms"]
    assert "hotel: No scenario is published" in said["Inboxes"]


def test_late_work_and_a_wrong_key(hotel, settings):
    announce_worker(now=timezone.now())
    schedule("deliver", 1, at=timezone.now() - timedelta(minutes=3))
    settings.SECRET_KEY = "another"
    _code, said = doctor()
    assert "late" in said["Workers"]
    assert "inbox hotel (secret)" in said["Secrets"]


def test_migrations_that_are_missing_or_from_a_later_release(db):
    recorder = MigrationRecorder(connection)
    recorder.record_unapplied("sessions", "0001_initial")
    assert "roteiro migrate" in doctor()[1]["Migrations"]
    recorder.record_applied("plumbing", "0099_future")
    assert "later release" in doctor()[1]["Migrations"]


def test_it_goes_on_without_the_database(db):
    def refuse(*query):
        raise OperationalError("refused")

    with connection.execute_wrapper(refuse):
        code, said = doctor()
    assert code == 1
    assert "refused" in said["Database"]
    assert "Workers" not in said


@pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite")
@pytest.mark.parametrize(("version", "is_affected"), [((3, 44, 6), False), ((3, 45, 0), True), ((3, 51, 3), False)])
def test_an_affected_sqlite_is_named(db, monkeypatch, version, is_affected):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    assert ("Database" in doctor()[1]) == is_affected


def test_connections_are_tried_only_when_asked(hotel, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    hotel.channel.otherwise = Answer(404)
    assert "Mail" not in doctor()[1]
    assert not hotel.channel.requests
    settings.PUBLIC_URL = f"http://127.0.0.1:{free_port()}"
    _code, said = doctor("--connections")
    assert "EMAIL_URL" in said["Mail"]
    assert "inbox hotel: " in said["Connections"]
