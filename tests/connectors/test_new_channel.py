"""A channel that is one folder and one line of INSTALLED_APPS gets all that the built-in ones have."""

import importlib
import io
import json
import re

import httpx2
import pytest
import yaml
from django.apps import AppConfig, apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.template.utils import get_app_template_dirs
from django.urls import clear_url_caches

import config.urls
import connectors.urls
from config.operations.backups.archive import Archive
from config.operations.backups.restore import fill_tables
from config.operations.stored_secrets import unreadable_secrets
from conversations.channels import CHANNELS
from conversations.models import Inbox
from plumbing.admin.display import list_url, page_url
from tests.config.operations.test_backups import archive_of
from tests.config.security.test_key_rotation import restart, rotate_fully  # noqa: F401
from tests.connectors.toy_chat.channel import API_URL, CHANNEL, PASSWORD, ROOM, TOKEN
from tests.support.chatwoot import SECRET
from tests.support.hotel import post
from tests.support.machine import wait_for
from tests.support.peers import Answer, running_peer
from tests.workbench.admin.pages import open_form, submit, words
from tests.workbench.configuration.commands import bakery, dump, load, refusal
from workbench.configuration.sections import SECTIONS

ACCESS_TOKEN = "tok-never-shown"
QUESTION = {"id": "m1", "from": "ana", "text": "Que horas abre?"}


@pytest.fixture
def installed():
    """Adding to the INSTALLED_APPS of a running process would call every other app's `ready()` a second time."""

    def forget_the_apps():
        importlib.reload(connectors.urls)
        importlib.reload(config.urls)
        clear_url_caches()
        get_app_template_dirs.cache_clear()
        for section in SECTIONS:
            vars(section).clear()  # Its cached keys.

    app = AppConfig.create("tests.connectors.toy_chat")
    app.apps, app.models = apps, {}
    apps.app_configs[app.label] = app
    app.ready()
    forget_the_apps()
    yield
    del apps.app_configs[app.label], CHANNELS["toy_chat"]
    forget_the_apps()


@pytest.fixture
def page(installed, hotel, boss):
    """That of the hotel's inbox, moved to the toy channel."""
    url = page_url(hotel.inbox)
    submit(boss, url, channel="toy_chat", toy_chat_room=7, toy_chat_token=ACCESS_TOKEN, toy_chat_password="open")
    return url


def stored(slug="hotel"):
    inbox = Inbox.objects.get(slug=slug)
    return ROOM.read(inbox), TOKEN.read(inbox)


def raw_rows():
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {Inbox._meta.db_table}")
        return str(cursor.fetchall())


def toy_bakery(**settings):
    file = bakery()
    del file["inboxes"][0]["secret"], file["inboxes"][0]["delivery_url"]
    file["inboxes"][0] |= {"channel": "toy_chat", "toy_chat": {"room": 7, "password": "open"} | settings}
    return file


def test_a_real_server_loads_it_and_answers_a_customer_with_no_migration(installation):
    installation.env |= {"DJANGO_SETTINGS_MODULE": "tests.connectors.settings_with_toy_chat", "TOY": ACCESS_TOKEN}
    with running_peer() as service, httpx2.Client(trust_env=False) as client:
        file = toy_bakery(token="${TOY}", api_url=service.url)
        file |= {"providers": [], "agents": [{"slug": "outside", "kind": "faq"}]}
        installation.serve_with(json.dumps(file), staff={})
        url = f"{installation.url}/webhooks/toy/shop"
        assert client.post(url, json=QUESTION, headers={"X-Password": "open"}).status_code == 200
        wait_for(service.accepted, "the reply", 60)
    assert service.accepted() == [{"room": 7, "to": "ana", "text": "Às 6h."}]
    assert service.requests[0].headers["x-token"] == ACCESS_TOKEN
    installation.run("makemigrations", "--check", "--dry-run")


def test_it_is_set_up_in_the_admin_and_a_customer_is_answered(installed, hotel, boss):
    fields = {"name": "Toy", "agent": hotel.inbox.agent_id, "default_scenario": hotel.inbox.default_scenario_id}
    fields |= {"channel": "toy_chat", "toy_chat_room": 7, "toy_chat_api_url": hotel.channel.url}
    shown_once = words(submit(boss, list_url(Inbox, "add"), toy_chat_token=ACCESS_TOKEN, **fields))
    password = re.search(r"whsec_\S+", shown_once)[0]
    html = boss.get(page_url(Inbox.objects.get(slug="toy"))).text
    assert "/webhooks/toy/toy" in html
    assert re.search(r'<input[^>]* name="toy_chat_room" value="7"[^>]* data-shown-for="toy_chat"', html)
    for text in (html, raw_rows(), dump()):
        assert (ACCESS_TOKEN in text, password in text) == (False, False)
    assert hotel.channel.url not in raw_rows()

    hotel.agent.script = [Answer(200, {"type": "reply", "text": "**Olá!**"})]
    assert post("/webhooks/toy/toy", QUESTION, headers={"X-Password": password}).status_code == 200
    hotel.wait()
    assert hotel.channel.accepted() == [{"room": 7, "to": "ana", "text": "Olá!"}]


def test_the_form_checks_only_the_chosen_channel(installed, hotel, boss):
    url = page_url(hotel.inbox)
    errors = submit(boss, url, channel="toy_chat", toy_chat_room=0).context["adminform"].form.errors
    assert errors == {
        "toy_chat_room": ["Ensure this value is greater than or equal to 1."],
        "toy_chat_token": ["This channel needs it."],
    }
    submit(boss, url, name="Renamed")
    assert Inbox.objects.values_list("name", "channel_settings", "channel_secrets").get() == ("Renamed", {}, "")


def test_a_secret_is_kept_when_blank_and_never_sent_back(page, boss):
    submit(boss, page, toy_chat_room=8)
    refused = submit(boss, page, toy_chat_token="tok-typed", toy_chat_api_url="nowhere")
    assert ("Type it again" in refused.text, "tok-typed" in refused.text) == (True, False)
    assert stored() == (8, ACCESS_TOKEN)


def test_other_staff_neither_see_nor_change_its_settings(page, sign_in):
    publisher = sign_in(roles=["Publisher"])
    for client in (publisher, sign_in("view_inbox"), sign_in("view_inbox", "administer")):
        response = client.get(page)
        assert (response.status_code, "toy_chat_" in response.text) == (200, False)
    submit(publisher, page, house_rules="Seja breve.", toy_chat_room=9, toy_chat_token="theirs")
    assert (Inbox.objects.get().house_rules, stored()) == ("Seja breve.", (7, ACCESS_TOKEN))
    assert publisher.get(list_url(Inbox), {"channel_settings__toy_chat_room": 7}).status_code == 400


def test_a_page_that_was_opened_earlier_undoes_nothing(page, boss):
    untouched, edited = open_form(boss, page), open_form(boss, page)
    submit(boss, page, toy_chat_room=8, toy_chat_token="tok-newer")
    untouched(name="Renamed")
    assert "Choose above what to keep" in words(edited(toy_chat_room=9))
    assert (Inbox.objects.get().name, stored()) == ("Renamed", (8, "tok-newer"))


def test_switching_channels_loses_nothing(page, hotel, boss):
    submit(boss, page, channel="chatwoot", chatwoot_url="https://chat.example.com/app/accounts/1", secret=SECRET)
    for channel, secret in [("webhook", hotel.inbox.secret), ("chatwoot", SECRET), ("toy_chat", hotel.inbox.secret)]:
        submit(boss, page, channel=channel)
        assert Inbox.objects.values_list("channel", "secret").get() == (channel, secret)
        assert stored() == (7, ACCESS_TOKEN)


def test_the_file_has_its_settings_under_its_name(installed, db, monkeypatch):
    monkeypatch.setenv("TOY", ACCESS_TOKEN)
    load(toy_bakery(token="${TOY}"))
    assert yaml.safe_load(dumped := dump())["inboxes"][0]["toy_chat"] == {"room": 7}
    assert 'unchanged inboxes "shop"' in load(dumped)
    assert (stored("shop"), API_URL.read(Inbox.objects.get())) == ((7, ACCESS_TOKEN), "https://toy.invalid")
    assert ACCESS_TOKEN not in dumped + raw_rows()

    load(toy_bakery(api_url="https://toy.example/${TOY}"))
    assert yaml.safe_load(dump())["inboxes"][0]["toy_chat"] == {"room": 7, "api_url": "https://toy.example/${TOY}"}
    problems = refusal(toy_bakery(room=None, rom=1, token="", api_url="nowhere"))
    assert sorted(problem.removeprefix('inboxes[0] "shop": toy_chat: ') for problem in problems) == [
        "api_url: Enter a full address that starts with http:// or https://.",
        'rom: Unknown key. Did you mean "room"?',
        "room: This channel needs it.",
        "token: This channel needs it.",
    ]


def test_a_load_spares_what_staff_have_edited(installed, hotel, boss):
    load(file := toy_bakery(token=ACCESS_TOKEN), "--force")
    submit(boss, page_url(Inbox.objects.get(slug="shop")), toy_chat_token="tok-newer")
    assert refusal(file) == ['inboxes[0] "shop": Staff have edited toy_chat_token since the last load.']


def test_its_secrets_outlast_a_new_key(page, restart):  # noqa: F811
    rotate_fully(restart)
    assert stored() == (7, ACCESS_TOKEN)


def test_its_secrets_are_in_a_backup_and_in_the_check_of_the_key(page, settings):
    def restore(**choices):
        return fill_tables({Inbox._meta.db_table: Inbox}, Archive(io.BytesIO(content)), **choices)

    content = archive_of([Inbox])
    restore(forget_secrets=False)
    assert stored() == (7, ACCESS_TOKEN)
    settings.SECRET_KEY = "another"
    assert "inbox hotel (channel_secrets)" in unreadable_secrets([Inbox])
    assert "inbox hotel (channel_secrets)" in restore(forget_secrets=True)
    assert (stored(), PASSWORD.read(Inbox.objects.get())) == ((7, ""), "")


def test_a_setting_must_be_named_after_its_channel():
    with pytest.raises(ImproperlyConfigured, match="must start with 'other_'"):
        CHANNELS.register("other", CHANNEL)
