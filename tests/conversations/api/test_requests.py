"""Credentials, bad input and limits."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from conversations.models import Message
from plumbing.signatures import new_secret, sign
from tests.support.hotel import post

URL = "/api/v1/inboxes/hotel/messages"
GOOD = {"id": "m1", "conversation": {"id": "c1"}, "sender": {"id": "u1"}, "text": "oi"}
BODY = json.dumps(GOOD).encode()


def test_a_message_needs_a_fresh_signature_of_this_body_by_this_inbox(hotel):
    def signed(secret=hotel.inbox.secret, body=BODY, age=0):
        return sign(secret=secret, webhook_id="w", body=body, now=timezone.now() - timedelta(seconds=age))

    for headers in ({}, signed(secret=new_secret()), signed(body=b"{}"), signed(age=600), {"webhook-signature": "é"}):
        response = post(URL, BODY, headers=headers)
        assert (response.status_code, bool(response.json()["error"]["message"])) == (401, True)
    assert not Message.objects.exists()
    assert post(URL, BODY, headers=signed()).status_code == 202


def test_a_blank_secret_switches_no_check_off(hotel):
    hotel.configure(secret="")
    headers = {"webhook-id": "w", "webhook-timestamp": str(int(timezone.now().timestamp())), "webhook-signature": "v1,"}
    assert [post(URL, BODY, headers=given).status_code for given in ({}, headers)] == [401, 401]


def test_an_api_key_works_until_it_is_revoked(hotel):
    assert post(URL, BODY, token=hotel.key).status_code == 202
    call_command("apikey", "revoke", "tests")
    assert post(URL, BODY, token=hotel.key).status_code == 401


def test_an_attempt_s_token_is_no_api_key(hotel):
    chat = hotel.chat()
    chat.say("oi")
    assert post(f"/api/v1/{chat.path}/release", {}, token=chat.turn["token"]).status_code == 401


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"id": None}, "id"),
        ({"id": "x" * 256}, "id"),
        ({"conversation": {}}, "conversation.id"),
        ({"conversation": "c1"}, "conversation"),
        ({"conversation": {"id": "c1", "kind": "room"}}, "conversation.kind"),
        ({"sender": {"id": True}}, "sender.id"),
        ({"text": "  "}, "text"),
        ({"text": ["oi"]}, "text"),
        ({"text": "x" * 20_001}, "text"),
        ({"attachments": [{"caption": "x" * 10_001}] * 2}, "attachments"),
        ({"role": "agent"}, "role"),
        ({"attachments": ["a.jpg"]}, "attachments[0]"),
    ],
)
def test_an_error_names_the_field_at_fault(hotel, change, field):
    response = post(URL, GOOD | change, token=hotel.key)
    error = response.json()["error"]
    assert (response.status_code, error["field"], error["message"].split(":")[0]) == (400, field, field)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"[]", 400, "object"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b'{"id": NaN}', 400, "finite"),
        (b"[" * 5000, 400, "nested"),
        (b'{"a":' * 65 + b"1" + b"}" * 65, 400, "nested"),
        (b" " * (1024 * 1024 + 1), 413, "limit"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused_with_its_cause(hotel, body, status, cause):
    response = post(URL, body, token=hotel.key)
    assert (response.status_code, cause in response.json()["error"]["message"]) == (status, True)


@pytest.mark.parametrize(
    "path",
    [
        "inboxes/nope/conversations/c1",
        "inboxes/hotel/conversations/c1",
        "inboxes/hotel/conversations/%00",
        "conversations/",
    ],
)
def test_what_does_not_exist_is_a_404_in_the_usual_shape(hotel, path):
    response = hotel.api(path)
    assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")


@pytest.mark.parametrize(
    "body", [{}, {"type": "reply"}, {"type": "reply", "text": " "}, {"type": "shout", "text": "x"}]
)
def test_a_malformed_reply_leaves_the_attempt_open(hotel, body):
    chat = hotel.chat()
    chat.say("oi")
    assert post(chat.turn["reply_url"], body, token=chat.turn["token"]).status_code == 400
    assert chat.reply("Olá!") == "accepted"


def test_the_schema_is_valid_and_its_page_loads_nothing_from_elsewhere(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/inboxes/{inbox}/messages" in client.get("/api/v1/schema").json()["paths"]
    page = client.get("/api/v1/docs").content.decode()
    assert "/api/v1/schema" in page
    assert "https://" not in page
