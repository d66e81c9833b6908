"""A token in a stored URL is in neither a dump nor the database, from which backups are made."""

import json
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from plumbing.fields import EncryptedUrlField, validate_http_url
from plumbing.url_secrets import is_masked_form, mask_url
from scenarios.models import CustomTool
from tests.config.operations.test_backups import using
from tests.releases.kept import FOLDERS, SECRET_KEY
from tests.releases.test_upgrades import unpacked
from tests.support.peers import Answer, running_peer
from tests.workbench.alerts.test_alerts import add_recipient, waiting
from tests.workbench.configuration.commands import SECRET, bakery, dump, empty_the_installation, load, refusal
from tests.workbench.privacy.helpers import tables_holding
from workbench.models.alert import AlertRecipient

TOKEN = "zqxjkw0123456789"
TOOL_URL = f"https://shop.example.com/orders?token={TOKEN}"


def with_tokens():
    file = bakery()
    file["providers"][0]["base_url"] += f"?key={TOKEN}"
    file["agents"][0]["url"] += f"/webhook/{TOKEN}"
    file["inboxes"][0]["delivery_url"] = f"${{BRIDGE}}/send?key={TOKEN}"
    file["inboxes"][0]["chatwoot"] = {"url": f"https://chat.example.com/{TOKEN}"}
    file["mcp_servers"] = [{"slug": "till", "url": f"https://till.example.com/s/{TOKEN}/mcp"}]
    file["tools"] = [{"slug": "orders", "description": "Lists orders.", "url": TOOL_URL}]
    file["alert_recipients"] = [
        {"slug": "desk", "kind": "webhook", "url": "https://ntfy.example/hotel", "secret": SECRET}
    ]
    return file


@pytest.fixture
def dumped(db, monkeypatch):
    monkeypatch.setenv("BRIDGE", "https://bridge.example.com")
    load(with_tokens())
    return dump()


def test_no_token_is_dumped_or_stored_in_clear(dumped):
    assert TOKEN not in dumped
    assert "url: https://ntfy.example/***\n" in dumped
    assert "${BRIDGE}/send?key=***" in dumped
    assert tables_holding(TOKEN) == tables_holding("ntfy") == set()


def test_a_dump_keeps_the_stored_tokens_and_says_where_they_are_missing(dumped):
    assert "0 created, 0 changed" in load(dumped)
    assert (CustomTool.objects.get().url, dump()) == (TOOL_URL, dumped)
    (problem,) = refusal(dumped.replace("shop.example.com", "other.example.com"))
    assert "write what *** stands for" in problem

    AlertRecipient.objects.all().delete()
    empty_the_installation()
    assert 'tools "orders": url will not work until *** is replaced' in load(dumped)
    assert dump() == dumped


def test_every_stored_address_is_encrypted():
    addresses = [f for model in apps.get_models() for f in model._meta.fields if validate_http_url in f.validators]
    assert addresses
    assert [field for field in addresses if not isinstance(field, EncryptedUrlField)] == []


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        ("https://api.openai.com/v1", None),
        ("https://x.example/openai/v1beta/?api-version=2025-01-01", None),
        ("http://shop:9000/api/v2/check-stock/{item}.json?day={day}", None),
        ("${SHOP}/orders/${KEY}", None),
        ("https://api.telegram.org/bot12:AAb/sendMessage?chat_id=7", "https://api.telegram.org/***/***?chat_id=***"),
        ("https://n8n.example/webhook/9b2f6c1e-77aa", "https://n8n.example/webhook/***"),
        ("https://x.example/token/abacaxi/go", "https://x.example/***/***/go"),
        ("https://x.example?abc123#def", "https://x.example?***#***"),
        ("https://x.example?YWJj==", "https://x.example?***"),
        ("https://x.example/?k=a/b==&d={d}", "https://x.example/?k=***&d={d}"),
    ],
)
def test_what_is_masked(url, masked):
    assert mask_url(url) == (masked or url)


@given(st.text("/?&#=ab1{}Z*", max_size=20), st.booleans())
def test_a_masked_url_always_stands_for_its_own(rest, whole_path):
    url = f"https://x.example/{rest}"
    assert is_masked_form(mask_url(url, whole_path=whole_path), url)


def test_an_error_that_quotes_the_address_is_stored_without_the_token(hotel):
    with running_peer() as hook:
        hook.script = [Answer(404, {"error": f"Cannot POST /hooks/{TOKEN}"})]
        add_recipient(hook, url=f"{hook.url}/hooks/{TOKEN}")
        waiting(hotel)
        hotel.wait(31)
    assert "Cannot POST /hooks/…" in AlertRecipient.objects.get().problem_detail


@pytest.mark.one_database
def test_an_upgrade_encrypts_them_but_never_with_the_wrong_key(db, tmp_path, settings):
    path = unpacked(FOLDERS[0], tmp_path / "old")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("UPDATE scenarios_customtool SET url = ?", [TOOL_URL])
        old.execute("UPDATE workbench_loadedentry SET templates = ?", [json.dumps({"url": f"${{A}}?t={TOKEN}"})])
    with using({"ENGINE": "django.db.backends.sqlite3", "NAME": path}):
        with pytest.raises(ImproperlyConfigured, match="another secret key"):
            call_command("migrate", verbosity=0)
        settings.SECRET_KEY = SECRET_KEY
        call_command("migrate", verbosity=0)
        assert {tool.url for tool in CustomTool.objects.all()} == {TOOL_URL}
        assert tables_holding(TOKEN) == set()
