"""The real `roteiro` command in processes of its own, on a data folder of its own."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
from django.conf import settings

from tests.support import postgres
from tests.support.machine import free_port, wait_for

MANAGE = Path(__file__).parents[2] / "manage.py"
PASSWORD = "only-for-tests"
_TEMPLATE = settings.DATA_DIR / "template.sqlite3"
_SET_UP = """
from django.contrib.auth.models import Group, User
from django.core.management import call_command

call_command("load", "setup.yaml")
for name, role in {staff!r}.items():
    User.objects.create_user(name, password={password!r}, is_staff=True).groups.add(Group.objects.get(name=role))
"""


def keep_as_template(database):
    """Installations then start from a copy of this SQLite file, which spares each the migrations."""
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(_TEMPLATE)) as copy:
        source.backup(copy)


class Installation:
    def __init__(self, folder):
        self.folder, self.port, self.process, self.workers = Path(folder), free_port(), None, []
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        self.env = {
            **os.environ,
            "PYTHONDONTWRITEBYTECODE": "",  # Or every process would compile the project again.
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "ROTEIRO_DATA_DIR": str(self.folder / "data"),
            "DATABASE_URL": postgres.new_database_url() if postgres.DATABASE_URL else "",
        }
        if _TEMPLATE.exists():
            (self.folder / "data").mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy(_TEMPLATE, self.folder / "data" / "roteiro.sqlite3")

    def run_python(self, code):
        if self.env["DATABASE_URL"] or not _TEMPLATE.exists():
            self.run("migrate")
        return self.run("shell", "--command", code)

    def remove_data_folder(self):
        """For a test of the very first start."""
        shutil.rmtree(self.folder / "data", ignore_errors=True)

    def run(self, *words, check=True):
        command = [sys.executable, MANAGE, *map(str, words)]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=120)
        assert not check or done.returncode == 0, done.stderr
        return done

    def serve(self, *words):
        self.process = self._start("serve", "--port", str(self.port), *words)
        with httpx2.Client(trust_env=False) as client:  # A new one for each look would load the certificates again.
            wait_for(lambda: self._is_ready(client), "the server to be ready", 90)

    def start_worker(self, *words):
        self.workers.append(self._start("worker", *words))
        return self.workers[-1]

    def serve_with(self, configuration, *, staff):
        """`staff` gives each user's role."""
        (self.folder / "setup.yaml").write_text(configuration, encoding="utf-8")
        self.run_python(_SET_UP.format(staff=staff, password=PASSWORD))
        self.serve()

    def sign_in(self, open_page, username, **options):
        page = open_page(f"{self.url}/admin/", locale="pt-BR", **options)
        page.locator("#id_username").fill(username)
        page.locator("#id_password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{self.url}/admin/")
        return page

    def kill(self):
        for process in filter(None, [self.process, *self.workers]):
            process.kill()
            process.wait()

    @property
    def admin_password(self):
        return re.search(r"Password: (\S+)", self.log.read_text())[1]

    def _start(self, *words):
        with self.log.open("a") as log:
            command = [sys.executable, MANAGE, *words]
            return subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)

    def _is_ready(self, client):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return client.get(f"{self.url}/healthz").status_code == 200
        except httpx2.TransportError:
            return False
