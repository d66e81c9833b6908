"""Staff hear of a disk before it fills, and when it has, though nothing can be written."""

import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.utils import timezone

from plumbing.outages import record_outage, record_recovery
from tests.support.installation import MANAGE
from tests.workbench.alerts.conftest import hook
from tests.workbench.alerts.test_alerts import add_recipient
from tests.workbench.configuration.commands import SECRET
from workbench.alerts.outages import OutageAlerts

__all__ = ["hook"]


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def disk(monkeypatch):
    usage = SimpleNamespace(total=50 * 10**9, free=20 * 10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    return usage


@contextmanager
def refusing_writes():
    def refuse(execute, sql, *rest):
        if not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return execute(sql, *rest)
        cause = psycopg.errors.DiskFull() if connection.vendor == "postgresql" else sqlite3.OperationalError()
        cause.sqlite_errorcode = sqlite3.SQLITE_FULL if connection.vendor == "sqlite" else None
        raise OperationalError from cause

    with connection.execute_wrapper(refuse):
        yield


def texts(hook):
    return [item["text"].partition(",")[0] for alert in hook.accepted() for item in alert["items"]]


@pytest.mark.one_database
def test_a_disk_that_is_filling_is_told_once(hotel, hook, disk):
    add_recipient(hook)
    disk.free = 800 * 10**6
    hotel.wait(300)
    disk.free = 5 * 10**9
    hotel.wait(60)
    assert [text.partition(".")[0] for text in texts(hook)] == [
        "The disk is nearly full: 800 MB are left",
        "The disk has room again",
    ]


@pytest.mark.one_database
def test_health_names_a_full_disk_and_not_a_missing_worker(db, client, disk):
    disk.free = 0
    for probe in (client.get("/healthz"), client.get("/healthz/work")):
        assert (probe.status_code, probe.json()["error"]["message"][:16]) == (503, "The disk is full")


@pytest.mark.django_db(transaction=True)
def test_sendalerts_alerts_without_writing_and_reminds_hourly(hotel, hook):
    add_recipient(hook)
    for seconds in (60, 3600, 60):
        with refusing_writes(), pytest.raises(CommandError, match="The disk is full"):
            call_command("sendalerts")
        hotel.skip(seconds)
    assert texts(hook) == ["The disk is full"] * 2


def test_the_server_alerts_when_it_cannot_even_read_and_again_when_it_is_over(hotel, hook):
    def refuse(*_query):
        raise OperationalError

    add_recipient(hook)
    (alerts := OutageAlerts()).check(now=timezone.now())
    record_outage(OperationalError())
    with connection.execute_wrapper(refuse):
        alerts.check(now=timezone.now())
        assert texts(hook) == []
        for _ in range(3):
            hotel.skip(60)
            alerts.check(now=timezone.now())
    record_recovery()
    for _ in range(2):
        alerts.check(now=timezone.now())
    assert texts(hook) == ["The database is not storing anything", "Roteiro is storing messages again."]


@pytest.mark.one_database
def test_the_real_command_gets_as_far_as_alerting_when_no_file_can_grow(installation, hook):
    recipient = f"{{slug: hotel, kind: webhook, url: '{hook.url}', secret: '{SECRET}', topics: [stalled]}}"
    (installation.folder / "setup.yaml").write_text(f"{{format: 1, alert_recipients: [{recipient}]}}")
    installation.run("load", "setup.yaml")
    with closing(sqlite3.connect(installation.folder / "data" / "roteiro.sqlite3")) as running_server:
        running_server.execute("SELECT 1 FROM plumbing_job").fetchall()
        done = subprocess.run(
            [sys.executable, "-B", MANAGE, "sendalerts"],
            env=installation.env,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        )
    assert (done.returncode, texts(hook)) == (1, ["The database is not storing anything"]), done.stderr
