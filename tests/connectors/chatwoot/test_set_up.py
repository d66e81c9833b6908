import re

import pytest
import yaml
from django.urls import reverse

from conversations.channels import CHANNELS
from conversations.models import Inbox
from plumbing.admin.display import page_url
from tests.support.chatwoot import ACCOUNT, SECRET, TOKEN
from tests.support.hotel import post
from tests.workbench.admin.pages import submit, words
from tests.workbench.configuration.commands import bakery, dump, load, refusal

pytestmark = pytest.mark.one_database


def add_inbox(boss, hotel, **fields):
    fields |= {"agent": hotel.inbox.agent_id, "default_scenario": hotel.inbox.default_scenario_id}
    address = "https://chat.example.com/app/accounts/12/dashboard"
    url = reverse("admin:conversations_inbox_add")
    return words(submit(boss, url, name="Zap", channel="chatwoot", chatwoot_url=address, **fields))


def test_the_address_comes_first_and_the_secrets_afterwards(hotel, boss):
    page = add_inbox(boss, hotel)
    assert "/webhooks/chatwoot/zap" in page
    assert "Paste both below" in page
    inbox = Inbox.objects.get(slug="zap")
    assert (inbox.chatwoot_url, inbox.chatwoot_account_id, inbox.secret) == ("https://chat.example.com", 12, "")
    assert "would be the same" in words(submit(boss, page_url(inbox), secret=TOKEN, chatwoot_access_token=TOKEN))
    submit(boss, page_url(inbox), secret="not base64!", chatwoot_access_token=TOKEN)
    page = boss.get(page_url(inbox)).text
    assert ("Nothing has come from Chatwoot" in page, TOKEN in page, "not base64!" in page) == (True, False, False)
    submit(boss, page_url(inbox), channel="webhook", delivery_url="https://bridge.example.com")
    assert Inbox.objects.get(slug="zap").secret.startswith("whsec_")


def test_an_old_chatwoot_gets_an_address_with_a_secret_once(hotel, boss):
    address = re.search(r"/webhooks/chatwoot/zap\?secret=(\w+)", add_inbox(boss, hotel, chatwoot_secret_in_url="on"))
    inbox = Inbox.objects.get(slug="zap")
    assert address[1] not in boss.get(page_url(inbox)).text
    submit(boss, page_url(inbox), chatwoot_access_token=TOKEN)
    assert post(address[0], {"event": "webwidget_triggered"}).status_code == 200


def test_an_inbox_with_conversations_keeps_its_account(chatwoot, boss):
    chatwoot.thread().say("Oi")
    assert "wrong customers" in words(submit(boss, page_url(chatwoot.hotel.inbox), chatwoot_account_id=ACCOUNT + 1))


def test_the_connection_test_tells_the_mistakes_apart(old_chatwoot):
    hotel = old_chatwoot.hotel

    def found():
        return " ".join(f"{check.level}: {check.text}" for check in CHANNELS["chatwoot"].check(hotel.inbox))

    assert re.match("ok: Chatwoot accepts.* warning: .*labels.* warning: Nothing has come", found())
    hotel.configure(chatwoot_account_id=ACCOUNT + 1)
    assert found().startswith("failed: Chatwoot does not let this bot into that account")
    old_chatwoot.token = "reset"
    assert found().startswith("failed: Chatwoot refused the access token")
    old_chatwoot.drops_the_token = True
    assert found().startswith("failed: The access token did not reach Chatwoot")
    hotel.configure(chatwoot_url=f"{hotel.channel.url}/blog")
    assert found().startswith("failed: Something other than Chatwoot")


def test_the_file_nests_chatwoots_keys_and_never_shows_the_token(db, monkeypatch):
    monkeypatch.setenv("CHATWOOT", "https://chat.example.com")
    file = bakery()
    nested = {"url": "${CHATWOOT}", "account_id": 1}
    file["inboxes"][0] |= {"channel": "chatwoot", "secret": SECRET, "chatwoot": nested | {"access_token": TOKEN}}
    load(file)
    dumped = dump()
    assert (yaml.safe_load(dumped)["inboxes"][0]["chatwoot"], TOKEN in dumped) == (nested, False)
    load(dumped)
    inbox = Inbox.objects.get()
    assert (inbox.chatwoot_url, inbox.chatwoot_access_token, inbox.secret) == (
        "https://chat.example.com",
        TOKEN,
        SECRET,
    )

    file["inboxes"][0] |= {"chatwoot": {"acount_id": 1, "url": "chat"}, "chatwoot_url": "x"}
    assert sorted(problem.removeprefix('inboxes[0] "shop": ') for problem in refusal(file)) == [
        "chatwoot: account_id: This channel needs it.",
        'chatwoot: acount_id: Unknown key. Did you mean "account_id"?',
        "chatwoot: url: Enter a full address that starts with http:// or https://.",
        "chatwoot_url: Write it as `chatwoot: {url: …}`.",
    ]
