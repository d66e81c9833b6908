import gc
import os
import re
import shutil
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from django.db import connection
from django.test import Client, TransactionTestCase
from django.utils import translation
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from benchmarks.stage.redis import running_redis
from tests.support import postgres
from tests.support.installation import Installation, keep_as_template
from tests.support.machine import missing, needing_programs
from tests.support.peers import running_peer
from tests.support.snapshots import Snapshot

_NOW = datetime(2030, 3, 12, 15, tzinfo=UTC)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

gc.set_threshold(100_000, 20, 100)  # Drawing admin pages makes so many objects that the default collects all the time.


def pytest_collection_finish():
    gc.freeze()  # The modules are here to stay.


def pytest_sessionfinish():
    gc.collect()
    gc.freeze()  # Or pytest would go through what is left five more times.


def pytest_collection_modifyitems(config, items):
    """The pass on PostgreSQL leaves out what a second database would tell nothing new about."""
    if postgres.DATABASE_URL:
        config.hook.pytest_deselected(items=[item for item in items if not _depends_on_the_database(item)])
        items[:] = filter(_depends_on_the_database, items)


def pytest_itemcollected(item):
    """pytest-django migrates the test database, which an installation copies, only if some test is marked for it."""
    is_marked = item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}
    if "installation" in item.fixturenames and not is_marked:
        item.add_marker(pytest.mark.django_db)


@pytest.hookimpl(wrapper=True, specname="pytest_collection_modifyitems")
def pytest_start_the_slowest_first(config, items):
    """A worker takes a file at a time, so a slow one left for last would keep the other cores idle."""
    yield
    if hasattr(config, "workerinput"):
        slow = {item.path for item in items if {"browser", "installation"} & {*item.fixturenames}}
        items.sort(key=lambda item: item.path not in slow)


def _depends_on_the_database(item):
    if item.get_closest_marker("both_databases"):
        return True
    if "browser" in item.fixturenames or item.get_closest_marker("one_database"):
        return False
    return item.get_closest_marker("django_db") or {"db", "transactional_db", "installation"} & {*item.fixturenames}


@pytest.fixture(scope="session")
def database_server():
    with postgres.running_server() if postgres.DATABASE_URL else nullcontext():
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(database_server, django_db_modify_db_settings):
    """Start PostgreSQL, when it is asked for, before Django creates the test database."""


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Before any test writes to the new tables, keep what tests start from. Yields the rows of the hotel."""
    from tests.support.hotel import make_hotel

    test_database = Path(connection.settings_dict["TEST"]["NAME"] or "")
    if connection.vendor == "sqlite" and test_database.is_file():
        keep_as_template(test_database)
    with django_db_blocker.unblock(), time_machine.travel(_NOW, tick=False):
        migrated = Snapshot()
        make_hotel()
        hotel_rows = Snapshot(besides=migrated)
        migrated.replace_everything()
    with pytest.MonkeyPatch.context() as patch:
        # After a test that commits, Django would truncate each table and work out every permission and role again.
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda test: migrated.replace_everything())
        yield hotel_rows


@pytest.fixture(autouse=True)
def no_examinations(request, monkeypatch):
    """A scripted model allows no surplus call, so it is examined only in a test that asks for `examinations`."""
    from plumbing.jobs.queue import JOB_KINDS, JobKind

    if "examinations" not in request.fixturenames:
        monkeypatch.setitem(JOB_KINDS, "examine_checkers", JobKind("agents", lambda lease: None))


@pytest.fixture(autouse=True)
def no_remembered_outage():
    from plumbing.outages import record_recovery

    record_recovery()


@pytest.fixture(autouse=True)
def no_remembered_language():
    """The test client leaves its request's language active."""
    translation.deactivate()


@pytest.fixture
def examinations():
    pass


@pytest.fixture
def clock():
    with time_machine.travel(_NOW, tick=False) as traveller:
        yield traveller


@pytest.fixture
def hotel(db, django_db_setup, clock):
    """Rolled back afterwards, which is quick. Mark a test `django_db(transaction=True)` if another thread needs it."""
    from plumbing.build_cache import clear_build_caches
    from tests.support.hotel import Hotel, make_hotel

    # With the clock stopped and ids reused, two tests' different edits could have the same cache key.
    clear_build_caches()
    if datetime.now(UTC) == _NOW:
        django_db_setup.add_rows()
    else:  # The test has a clock of its own, and the kept rows could be from its future.
        make_hotel()
    with running_peer() as channel, running_peer() as agent:
        yield Hotel(clock, channel, agent)


@pytest.fixture
def sign_in(hotel):
    """A signed-in member of staff who has only the named permissions and roles, and perhaps only some inboxes."""
    from django.contrib.auth.models import Group, Permission, User

    from conversations.models import InboxLimit

    def sign_in(*codenames, name=None, roles=(), inboxes=None, **fields):
        user = User.objects.create_user(name or f"staff{User.objects.count()}", is_staff=True, **fields)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        user.groups.set([Group.objects.get(name=role) for role in roles])
        if inboxes is not None:
            InboxLimit.objects.create(user=user).inboxes.set(inboxes)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return sign_in


@pytest.fixture
def boss(sign_in):
    return sign_in(name="boss", is_superuser=True)


@pytest.fixture
def installation(django_db_setup, tmp_path):
    installation = Installation(tmp_path)
    yield installation
    installation.kill()


@pytest.fixture
def redis_server():
    with needing_programs(), running_redis() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    """The headless shell is the same engine without the browser's own windows, and starts in a fraction of the time."""
    names = [os.environ.get("CHROMIUM", ""), "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        missing("Chromium", "Get it with `apt install chromium`, or set CHROMIUM to the path of Chrome.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Each page is a new visitor, and a script error on any fails the test."""
    contexts, errors = [], []

    def open_page(url, *, script="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script(script)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(autouse=True)
def no_outside_attachments(monkeypatch):
    """Every attachment is fetched, and tests give some a made-up address. Off this machine, the file is gone."""
    from conversations.attachments import fetching
    from plumbing.http import OutboundError

    def download(url, *, real=fetching.download, **options):
        if not re.match(r"http://(127\.0\.0\.1|localhost):[0-9]+(/|$)", url):
            raise OutboundError("HTTP 410.", is_permanent=True, status=410)
        return real(url, **options)

    monkeypatch.setattr(fetching, "download", download)


@pytest.fixture(autouse=True)
def no_outside_sites(monkeypatch):
    """Some tests import made-up addresses. Off this machine there is no page, and no name is looked up."""
    from plumbing.http import OutboundError
    from plumbing.sites import client

    def download(url, *, real=client.download, check_url, **options):
        def check_hop(hop):
            if not re.match(r"http://(127\.0\.0\.1|localhost):[0-9]+(/|$)", hop):
                raise OutboundError("HTTP 410.", is_permanent=True, status=410)
            if check_url:
                check_url(hop)

        return real(url, check_url=check_hop, **options)

    monkeypatch.setattr(client, "download", download)


@pytest.fixture
def site(monkeypatch):
    """A website that counts as public. Every other server on loopback stays private."""
    from plumbing.sites import client
    from tests.support.sites import running_site

    with running_site() as site:
        real = client.download
        monkeypatch.setattr(client, "download", lambda url, **options: real(url, **{**options, "own_url": site.url}))
        yield site


@pytest.fixture
def parse_in_process(monkeypatch):
    """The real parsers, without the child process that each file would otherwise wait for."""
    from pkgutil import resolve_name

    from plumbing.documents import reader
    from plumbing.documents.blocks import DocumentError
    from plumbing.spreadsheets.sheet import SpreadsheetError

    def parse(parser, content, **options):
        try:
            return resolve_name(parser)(content, **options)
        except SpreadsheetError as error:
            raise DocumentError(str(error)) from error

    monkeypatch.setattr(reader, "parse_isolated", parse)
