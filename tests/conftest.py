import os
import shutil
from contextlib import nullcontext

import pytest
from hypothesis import settings

from tests.support import postgres
from tests.support.installation import Installation
from tests.support.machine import missing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def database_server():
    with postgres.running_server() if postgres.DATABASE_URL else nullcontext():
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(database_server, django_db_modify_db_settings):
    """Start PostgreSQL, when it is asked for, before Django creates the test database."""


@pytest.fixture
def installation(database_server, tmp_path):
    installation = Installation(tmp_path)
    yield installation
    installation.kill()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        missing("Chromium", "Get it with `apt install chromium`, or set CHROMIUM to the path of Chrome.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()
