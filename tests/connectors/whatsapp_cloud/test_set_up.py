import re

import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from benchmarks.stage.fake_whatsapp_cloud import FakeWhatsAppCloud
from connectors.whatsapp_cloud.channel import CHANNEL
from conversations.models import Inbox
from plumbing.admin.display import page_url
from tests.support.hotel import post
from tests.support.peers import Answer
from tests.support.whatsapp_cloud import BIA
from tests.workbench.admin.pages import read, submit, words
from tests.workbench.configuration.commands import bakery, dump, load, refusal
from tests.workbench.connection_tests.conftest import front, run_test  # noqa: F401


def test_the_page_leads_from_the_form_to_a_first_message(hotel, meta, boss):
    fields = {f"whatsapp_cloud_{key}": value for key, value in meta.settings.items() if key != "verify_token"}
    shown = words(submit(boss, page_url(hotel.inbox), channel="whatsapp_cloud", **fields))
    url, token = re.search(r"http://\S+?(/webhooks/whatsapp/hotel) .*Verify token.*? (\w{32})", shown).groups()
    page = read(boss, hotel.inbox)
    assert all(part in page for part in (url, "No message has arrived yet", "start with https"))
    assert not any(
        secret in boss.get(page_url(hotel.inbox)).text for secret in (token, meta.access_token, meta.app_secret)
    )

    handshake = {"hub.mode": "subscribe", "hub.challenge": "1"}
    Client().get(url, handshake | {"hub.verify_token": "mistyped"})
    assert "Its verify token was not this inbox's" in read(boss, hotel.inbox)
    hotel.skip(1)
    assert Client().get(url, handshake | {"hub.verify_token": token}).status_code == 200
    assert "was refused" not in read(boss, hotel.inbox)

    def page_after(change, signer=meta):
        hotel.skip(1)
        body, headers = signer.webhook(change)
        post(url, body, headers=headers)
        return read(boss, hotel.inbox)

    assert "Paste the app secret again" in page_after(meta.text(BIA, "Oi"), FakeWhatsAppCloud())
    assert "It was for another number" in page_after(FakeWhatsAppCloud("700200").text(BIA, "Oi"))
    page = page_after(meta.text(BIA, "Oi"))
    assert ("Your first message arrived" in page, "was refused" in page) == (True, False)


def test_the_page_says_that_the_access_token_is_refused(cloud, meta, boss):
    cloud.say("Oi")
    meta.access_token = "renewed"
    cloud.chat.reply("Olá")
    panel = boss.get(page_url(cloud.inbox)).text.partition("Connect the number")[2].partition("</section>")[0]
    assert "Meta refused the access token" in panel


def test_the_connection_test_writes_to_nobody(cloud, meta, run_test):  # noqa: F811
    found = run_test(cloud.inbox)
    assert "Meta accepts the access token for +551130000000 Hotel Mirante" in found.words("ok")
    assert "No message has arrived yet" in found.words("warning")
    assert {request.method for request in meta.requests} == {"GET"}


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("access_token", "renewed", "failed: Meta refused the access token"),
        ("phone_number_id", "700200", "failed: Meta does not know this phone number ID"),
        ("business_account_id", "900200", "failed: Meta does not know this WhatsApp Business account ID"),
        ("is_subscribed", False, "failed: No app is subscribed"),
        ("number_status", "PENDING", "warning: The number is not connected"),
    ],
)
def test_the_connection_test_tells_the_mistakes_apart(cloud, meta, name, value, expected):
    setattr(meta, name, value)
    assert expected in " ".join(f"{check.level}: {check.text}" for check in CHANNEL.check(cloud.inbox))


def test_a_token_that_is_quoted_back_is_not_shown(cloud, meta, hotel):
    hotel.channel.script = [Answer(401, {"error": {"code": 190, "message": f"Malformed token {meta.access_token}"}})]
    cloud.configure(api_url=hotel.channel.url)
    assert CHANNEL.check(cloud.inbox)[0].detail == "190: Malformed token …"


def test_a_file_loads_with_no_call_and_is_dumped_with_no_secret(db, meta):
    file = bakery()
    inbox = {"slug": "wa", "channel": "whatsapp_cloud", "agent": "outside", "default_scenario": "counter"}
    file["inboxes"] = [inbox | {"whatsapp_cloud": meta.settings | {"phone_number_id": "+55 11 3000-0000"}}]
    assert "only digits" in refusal(file)[0]
    file["inboxes"] = [inbox | {"slug": slug, "whatsapp_cloud": meta.settings} for slug in ("wa", "twin")]
    assert "Another inbox has this number" in refusal(file)[0]
    del file["inboxes"][1]
    load(file)
    assert "0 changed" in load(file)
    assert (Inbox.objects.get().channel, meta.requests) == ("whatsapp_cloud", [])
    assert not any(secret in dump() for secret in (meta.access_token, meta.app_secret, meta.verify_token))


def test_a_typed_number_needs_its_country():
    assert CHANNEL.normalize_address("+55 (31) 99000-0001") == "5531990000001"
    with pytest.raises(ValidationError, match="country"):
        CHANNEL.normalize_address("99000-0001")
