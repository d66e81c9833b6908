"""What users stored with a release opens, whole, in this one."""

import gzip
import io
import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import environ
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.models import Max, Q

from conversations.engine.outbox import DELIVER_JOB
from conversations.engine.timer import TIMER_JOB
from conversations.engine.turns import RUN_JOB
from conversations.models import Agent, Attempt, Inbox, Message
from plumbing.encryption import decrypt
from plumbing.jobs.queue import run_due_jobs
from tests.config.operations.test_backups import using
from tests.releases.kept import FOLDERS, SECRET_KEY, WAITING
from tests.support import postgres
from tests.support.peers import Answer, running_peer

pytestmark = pytest.mark.django_db
# A migration that renames or reshapes one of these says so here, and has a test of its own.
NOT_COMPARED = {"django_migrations", "django_content_type", "auth_permission", "auth_group_permissions"}
RESHAPED_COLUMNS = {"scenarios_customtool": ["changes_something"], "conversations_attempt": ["prompt"]}
RENAMED_TABLES = {"conversations_chatwootwebhooks": "conversations_webhookstatus"}


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def release(request, settings):
    settings.SECRET_KEY = SECRET_KEY
    return request.param


def unpacked(release, path):
    path.write_bytes(gzip.decompress((release / "roteiro.sqlite3.gz").read_bytes()))
    return path


def columns_by_table():
    with connection.cursor() as cursor:
        describe = connection.introspection.get_table_description
        return {
            table: {column.name: (column.type_code, column.null_ok) for column in describe(cursor, table)}
            for table in connection.introspection.table_names()
        }


def shape():
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        return columns_by_table(), sorted(cursor.fetchall())


def rows(path, tables):
    with closing(sqlite3.connect(path)) as database:
        quoted = {table: ", ".join(f'"{table}"."{name}"' for name in columns) for table, columns in tables.items()}
        return {table: set(database.execute(f'SELECT {names} FROM "{table}"')) for table, names in quoted.items()}


def decrypted(tables):
    """A column may have become encrypted."""

    def plain(value):
        return decrypt(value) if isinstance(value, str) and value.startswith("gAAAAA") else value

    return {table: {tuple(map(plain, row)) for row in found} for table, found in tables.items()}


def renamed(by_table):
    return {RENAMED_TABLES.get(table, table): value for table, value in by_table.items()}


def prompts_in(path):
    with closing(sqlite3.connect(path)) as old:
        return {
            pk: json.loads(prompt or "null")
            for pk, prompt in old.execute("SELECT id, prompt FROM conversations_attempt")
        }


def check_that_it_works(release, client, clock):
    for model in apps.get_models():  # Which decrypts each secret and reads each JSON field.
        assert len(list(model._base_manager.all())) == model._base_manager.count()
    call_command("load", release / "configuration.yaml", "--force", "--dry-run", stdout=io.StringIO())

    clock.move_to(Message.objects.aggregate(last=Max("created_at"))["last"] + timedelta(minutes=1))
    with running_peer() as channel, running_peer() as agent:
        Inbox.objects.update(delivery_url=channel.url)
        Agent.objects.update(url=agent.url)
        agent.script = [Answer(200, {"type": "reply", "text": "Um momento, por favor."})]
        run_due_jobs(only=Q(kind__in=[TIMER_JOB, RUN_JOB, DELIVER_JOB]))
    key = {"Authorization": f"Bearer {(release / 'api_key.txt').read_text().strip()}"}
    messages = client.get(f"/api/v1/inboxes/hotel/conversations/{WAITING}", headers=key).json()["messages"]
    assert [(message["text"], message["status"]) for message in messages] == [
        ("Tem garagem?", "received"),
        ("Um momento, por favor.", "sent"),
    ]


@pytest.mark.one_database
def test_its_database_opens_whole_and_ends_up_like_a_new_one(release, tmp_path, client, clock):
    as_new = shape()
    with using({"ENGINE": "django.db.backends.sqlite3", "NAME": (path := unpacked(release, tmp_path / "old"))}):
        tables = {table: columns for table, columns in columns_by_table().items() if table not in NOT_COMPARED}
        for table, names in RESHAPED_COLUMNS.items():
            tables[table] = [name for name in tables[table] if name not in names]
        before, prompts = rows(path, tables), prompts_in(path)
        call_command("migrate", verbosity=0)
        assert shape() == as_new, "A released migration has been rewritten."
        assert decrypted(rows(path, renamed(tables))) == decrypted(renamed(before))
        assert {attempt.pk: attempt.prompt for attempt in Attempt.objects.all()} == prompts
        check_that_it_works(release, client, clock)


@pytest.mark.skipif(not postgres.DATABASE_URL, reason="The pass on SQLite opens the database itself.")
def test_its_backup_restores_on_postgresql(release, tmp_path, client, clock):
    with closing(sqlite3.connect(unpacked(release, tmp_path / "old"))) as old:
        texts = old.execute("SELECT id, text FROM conversations_message ORDER BY id").fetchall()
    with using(environ.Env.db_url_config(postgres.new_database_url())):
        call_command("restore", release / "backup.gz", "--resume", stdout=io.StringIO())
        assert list(Message.objects.values_list("pk", "text")) == texts
        assert {attempt.pk: attempt.prompt for attempt in Attempt.objects.all()} == prompts_in(tmp_path / "old")
        check_that_it_works(release, client, clock)
