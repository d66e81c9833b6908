"""Keeps the present release's data, for every later one to open: `pytest tests/releases/keep.py`."""

import gzip
import io
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import Group as Role
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from config.demo.install import install_demo
from conversations import models
from plumbing.models import ApiKey
from scenarios.models import CustomTool, Provider, Scenario
from tests.conversations.groups.conftest import Group
from tests.releases.kept import SECRET_KEY, WAITING
from tests.workbench.roles.branches import open_branch
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import Rehearsal
from workbench.roles.definitions import sync_roles


@pytest.fixture
def known_key(settings):
    settings.SECRET_KEY = SECRET_KEY


def fill_the_other_tables(branch):
    now, inbox, conversation = timezone.now(), branch[models.Inbox], branch[models.Conversation]
    Provider.objects.filter(slug="branch").update(model="some-model", api_key="not-a-real-key")
    CustomTool.objects.update(description="Looks a booking up.")
    trial = models.Conversation.objects.create(
        inbox=inbox, external_id="trial", is_trial=True, state_since=now, created_at=now, last_message_at=now
    )
    rows = {
        "conversations.Trial": {"conversation": trial},
        "conversations.ApiKeyLimit": {"api_key": branch[ApiKey]},
        "conversations.CaptainDispatch": {"inbox": inbox, "sent_at": now},
        "conversations.CaptainCallback": {"inbox": inbox, "signature": "s", "characters": 9, "received_at": now},
        "conversations.ChatwootConversation": {"conversation": conversation},
        "conversations.WebhookStatus": {"inbox": inbox},
        "conversations.TokenCount": {"inbox": inbox, "day": now.date(), "tokens": 1234},
        "workbench.Alert": {"recipient": branch[AlertRecipient], "topic": "stalled", "key": "k", "noticed_at": now},
        "workbench.Erasure": {"subject": "contact", "subject_id": 999, "at": now}
        | {"conversations": 1, "messages": 4, "rehearsals": 0},
        "workbench.DraftRequest": {"user": branch[User], "language": "pt", "sentence": "Ajude."},
        "workbench.IgnoredGap": {"inbox": inbox, "digest": "d", "ignored_at": now},
        "workbench.RehearsalTrial": {"conversation": trial, "rehearsal": branch[Rehearsal]},
        "workbench.SuggestionRequest": {"scenario": branch[Scenario], "user": branch[User], "digest": "d"}
        | {"updated_at": now},
    }
    for label, fields in rows.items():
        apps.get_model(label)._base_manager.create(**fields)


@pytest.mark.django_db(transaction=True)
def test_keep_this_release(known_key, hotel, tmp_path):
    sync_roles()
    install_demo()
    fill_the_other_tables(open_branch(hotel, "branch"))
    User.objects.create_user("reception", is_staff=True).groups.add(Role.objects.get(name="Attendant"))
    group = Group(hotel, id="group", kind="group")
    group.writes("Bia", "Não concordo, a piscina é gelada", reply_to=group.writes("Ana Souza", "A piscina é ótima"))
    group.asks("Rui", "quem está certo?")
    group.reply("Cada uma tem a sua opinião.")
    hotel.configure(debounce_seconds=15)
    hotel.chat(id=WAITING).post("Tem garagem?")

    ours = [
        model for model in apps.get_models() if model._meta.app_label in ("conversations", "scenarios", "workbench")
    ]
    assert [model for model in ours if not model._base_manager.exists()] == [], "Give each new table a row."

    (folder := Path(__file__).with_name(version("roteiro"))).mkdir()
    connection.cursor().execute("VACUUM INTO %s", [str(copy := tmp_path / "copy.sqlite3")])
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    (folder / "roteiro.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    call_command("backup", folder / "backup.gz", stdout=io.StringIO())
    call_command("dump", stdout=(configuration := io.StringIO()))
    (folder / "configuration.yaml").write_text(configuration.getvalue(), encoding="utf-8")
    (folder / "api_key.txt").write_text(f"{hotel.key}\n")
