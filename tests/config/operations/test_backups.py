"""A whole restore runs every migration, which is slow, so only one test makes one."""

import gzip
import io
import json
import threading
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import environ
import pytest
from django.apps import apps
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.core.management import CommandError, call_command
from django.db import connection, connections, transaction
from django.db.models import JSONField, Value
from django.db.utils import ConnectionHandler
from django.utils import timezone

from config.operations.backups.archive import Archive, BackupError, Header, Section, write_archive
from config.operations.backups.restore import fill_tables, pass_unfinished_work_to_staff, restore_backup
from config.operations.backups.rows import columns_of, read_rows
from config.operations.backups.save import LEFT_OUT, save_backup
from config.operations.backups.schema import Schema
from conversations.api_keys import create_api_key
from conversations.models import Agent, Conversation, Inbox, Label, Message
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job
from plumbing.search.keys import keys_of_search
from plumbing.search.queries import newest_matches
from scenarios.models import Article, Scenario
from tests.support import postgres
from tests.support.peers import Answer
from workbench.push.web_push import vapid_public_key

AWKWARD = 'tab\there \\N "aspas" \\ \r\n\u2028 ação 🛎️ %s'


@contextmanager
def using(database):
    """Another database stands in for the default one."""
    original = connections["default"]
    database = database | {"ENGINE": database["ENGINE"].replace("django.db.backends.post", "plumbing.backends.post")}
    connections["default"] = ConnectionHandler({"default": database})["default"]
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        connection.close()
        connections["default"] = original
        ContentType.objects.clear_cache()


def new_sqlite(tmp_path):
    return using({"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "restored.sqlite3"})


def backup():
    save_backup(file := io.BytesIO(), now=timezone.now())
    return file.getvalue()


def restore(content, **choices):
    return restore_backup(io.BytesIO(content), now=timezone.now(), **choices)


def everything():
    """Through the models, and so by another road than a backup's."""
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.db_table not in LEFT_OUT]
    rows = {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}
    return rows | {"empty data": list(Message.objects.filter(data__isnull=True).values_list("pk"))}


def live_a_little(hotel):
    User.objects.create_user("rui", password="x").groups.add(Group.objects.get_or_create(name="Attendant")[0])
    vapid_public_key()
    (chat := hotel.chat()).say(AWKWARD)
    chat.tool("faq_lookup", query="diária")
    chat.reply("A diária custa R$ 999,00.")
    chat.reply("A diária custa R$ 240,00.")
    (trial := hotel.chat()).say("Quero falar com um atendente")
    Conversation.objects.filter(pk=trial.row.pk).update(is_trial=True)
    Message.objects.filter(role="agent").update(
        data=Value(None, JSONField()), created_at=timezone.now() + timedelta(microseconds=123_457)
    )
    return chat


def answers(chat):
    chat.say("Tem garagem?")
    chat.reply("Bom dia!")
    return chat.heard()[-1] == "Bom dia!"


def as_if_sessions_came_in_a_later_release(content):
    head, _newline, rest = gzip.decompress(content).partition(b"\n")
    header = json.loads(head)
    header["migrations"].remove(["sessions", "0001_initial"])
    return gzip.compress(json.dumps(header).encode() + b"\n" + rest)


def archive_of(models, migrations=()):
    sections = (Section(model._meta.db_table, columns_of(model), read_rows(model)) for model in models)
    write_archive(file := io.BytesIO(), Header("0", "", list(migrations)), sections)
    return file.getvalue()


@pytest.mark.django_db(transaction=True)
def test_a_move_keeps_every_row_and_goes_on_answering(hotel, tmp_path):
    """The pass on PostgreSQL moves to SQLite and back, so it covers both directions."""
    chat = live_a_little(hotel)
    before = everything()
    call_command("backup", path := tmp_path / "backup.gz", stdout=io.StringIO())
    assert path.stat().st_mode & 0o777 == 0o600
    assert hotel.inbox.secret.encode() not in gzip.decompress(path.read_bytes())
    with pytest.raises(CommandError, match="--replace"):
        call_command("backup", path)
    path.write_bytes(as_if_sessions_came_in_a_later_release(path.read_bytes()))

    with new_sqlite(tmp_path), ExitStack() as onwards:
        call_command("restore", path, stdout=io.StringIO())
        assert everything() == before
        assert "django_session" in connection.introspection.table_names()
        restore(path.read_bytes(), replace=True)
        assert len(newest_matches(Message, keys_of_search("aspas"), among=Message.objects.all())) == 1
        if postgres.DATABASE_URL:
            from_sqlite = backup()
            onwards.enter_context(using(environ.Env.db_url_config(postgres.new_database_url())))
            restore(from_sqlite)
            assert everything() == before
        assert answers(chat)
        assert answers(hotel.chat())


@pytest.mark.django_db(transaction=True)
def test_a_backup_is_of_one_moment_and_stops_no_writer():
    def write():
        with closing(connection):
            Job.objects.create(kind="late", subject_id=1)

    class Interrupted(io.BytesIO):
        def write(self, data):
            if not self.tell():
                (writer := threading.Thread(target=write)).start()
                writer.join()
            return super().write(data)

    create_api_key(name="something to save")
    save_backup(file := Interrupted(), now=timezone.now())
    assert Job.objects.filter(kind="late").exists()
    assert b'"late"' not in gzip.decompress(file.getvalue())


@pytest.mark.django_db(transaction=True)
def test_a_restore_that_is_refused_or_fails_changes_nothing():
    Label.objects.create(name="precious")
    content, before = archive_of([ContentType], [["contenttypes", "0001_initial"]]), everything()

    with pytest.raises(BackupError, match="--replace"):
        restore(content)
    with pytest.raises(BackupError, match="not as its migrations describe"):
        restore(content, replace=True)  # By then it has dropped every table.
    with pytest.raises(BackupError, match="later release"):
        restore(archive_of([], [["plumbing", "0099_future"]]), replace=True)
    announce_worker(now=timezone.now())
    with pytest.raises(BackupError, match="is running"):
        restore(content, replace=True)
    assert everything() == before


def test_unfinished_work_goes_to_staff_and_nothing_is_said_again(hotel):
    thinking, sending, waiting, done = (hotel.chat() for _each in range(4))
    assert answers(done)
    thinking.say("Quero reservar")
    sending.say("Olá")
    hotel.channel.script = [Answer(503)]
    sending.reply("Bom dia!")
    waiting.post("Olá")
    dispatched = len(hotel.agent.requests)

    assert pass_unfinished_work_to_staff(now=timezone.now()) == 3
    hotel.wait(120)
    assert [chat.status for chat in (thinking, sending, waiting, done)] == [
        ("triage", "too_old"),
        ("triage", "delivery_unsure"),
        ("triage", "too_old"),
        ("bot", None),
    ]
    assert (len(hotel.agent.requests), sending.deliveries(), thinking.deliveries()) == (dispatched, [], [])


def test_a_wrong_key_is_refused_unless_the_secrets_are_given_up(hotel, settings):
    def fill(**choices):
        return fill_tables({Agent._meta.db_table: Agent}, Archive(io.BytesIO(content)), **choices)

    content = archive_of([Agent])
    settings.SECRET_KEY = "another"
    with pytest.raises(BackupError, match="another secret key"), transaction.atomic():
        fill(forget_secrets=False)
    assert fill(forget_secrets=True) == ["agent outside (url)", "agent outside (secret)"]
    assert Agent.objects.get().secret == ""


@pytest.mark.one_database
def test_a_file_that_is_foreign_cut_short_or_altered_is_refused(hotel):
    def read(content):
        return [list(section.rows) for section in Archive(io.BytesIO(content)).sections()]

    content = archive_of([Inbox, Scenario, Article])
    text = gzip.decompress(content)
    assert read(content)
    for foreign in (b"", b"SQLite format 3\0", text, gzip.compress(b"[]\n"), gzip.compress(b"\xff")):
        with pytest.raises(BackupError, match="not a file made by"):
            read(foreign)
    with pytest.raises(BackupError, match="later release"):
        read(gzip.compress(text.replace(b'"version":1', b'"version":2', 1)))
    places = [*range(len(content) // 2, len(content), 23), len(content) - 1]
    cut = [content[:place] for place in places]
    altered = [content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :] for place in places]
    for damaged in (*cut, *altered, gzip.compress(text[: text.rindex(b'{"end"')])):
        with pytest.raises(BackupError, match="cut short or damaged"):
            read(damaged)


MIGRATION = """
from django.db.migrations import *
from django.db.models import AutoField, TextField

class Migration(Migration):
    dependencies, replaces, operations = {after}, {replaces}, [{operations}]
"""


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("applied", "columns"), [(["a"], ["id"]), (["a", "b"], ["id", "text"]), (["a", "b", "both"], ["id", "text"])]
)
def test_a_backup_finds_its_tables_after_migrations_are_squashed(db, settings, tmp_path, monkeypatch, applied, columns):
    create, add = 'CreateModel("Note", [("id", AutoField(primary_key=True))])', 'AddField("Note", "text", TextField())'
    a, b = ("sessions", "a"), ("sessions", "b")
    (package := tmp_path / f"squashed_{len(applied)}").mkdir()
    (package / "__init__.py").touch()
    (package / "a.py").write_text(MIGRATION.format(after=[], replaces=[], operations=create))
    (package / "b.py").write_text(MIGRATION.format(after=[a], replaces=[], operations=add))
    (package / "both.py").write_text(MIGRATION.format(after=[], replaces=[a, b], operations=f"{create}, {add}"))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"sessions": package.name}

    assert columns_of(Schema([("sessions", name) for name in applied]).models()["sessions_note"]) == columns
