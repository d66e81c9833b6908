import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.stage.fake_whatsapp_cloud import Customer, FakeWhatsAppCloud
from connectors.whatsapp_cloud import inbound
from conversations.models import Alarm, Contact, Conversation, Inbox, Message, StoredWebhook
from tests.support.hotel import post
from tests.support.whatsapp_cloud import BIA, Cloud, id_of

CAIO = Customer("553190000002", "BR.1002", "Caio")


def texts(inbox=None):
    rows = Message.objects.filter(role="customer").exclude(status__in=Message.WITHDRAWN)
    return list((rows.filter(conversation__inbox=inbox) if inbox else rows).values_list("text", flat=True))


def ago(seconds):
    return str(int(time.time()) - seconds)


def test_a_text_is_answered_once_however_often_it_comes(cloud, meta):
    change = meta.text(BIA, "Tem garagem?")
    cloud.deliver(change, change)
    assert cloud.chat.turn["messages"][0]["sender"] == {"id": BIA.wa_id, "name": "Bia"}
    cloud.chat.reply("Um **momento**.")
    cloud.deliver(change)
    assert (len(cloud.chat.dispatches), cloud.heard, meta.sent[0].to) == (1, ["Um *momento*."], BIA.wa_id)


@pytest.mark.django_db(transaction=True)
def test_first_messages_that_arrive_together_make_one_person(cloud, meta):
    def post_alone(change):
        try:
            return cloud.post(change).status_code
        finally:
            connections.close_all()

    spelled = [Customer(f"5531{nine}9000010{n}", f"BR.{n}") for n in range(5) for nine in ("", "9")]
    changes = [change for one in spelled for change in [meta.text(one, "Oi")] * 2]
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(post_alone, changes)) == {200}
    assert (Contact.objects.count(), Conversation.objects.count(), len(texts())) == (5, 5, 10)


def test_the_handshake_needs_the_verify_token(cloud, meta):
    query = {"hub.mode": "subscribe", "hub.challenge": "<b>1158", "hub.verify_token": meta.verify_token}
    answer = Client().get(cloud.url, query)
    assert (answer.status_code, answer.content, answer["Content-Type"]) == (200, b"<b>1158", "text/plain")
    assert Client().get(cloud.url, query | {"hub.verify_token": "other"}).status_code == 401
    assert Client().get(cloud.url).status_code == 400
    cloud.configure(verify_token="")
    assert Client().get(cloud.url, query | {"hub.verify_token": ""}).status_code == 401


def test_only_a_signed_body_of_a_cloud_inbox_is_stored(cloud, meta, hotel):
    def outcome(body, headers, url=cloud.url):
        answer = post(url, body, headers=headers)
        return answer.status_code, answer.json()["error"]["code"]

    body, headers = meta.webhook(meta.text(BIA, "Oi"))
    assert outcome(body, {}) == (401, "unsigned")
    assert outcome(body + b" ", headers) == outcome(body, {"X-Hub-Signature-256": "é"}) == (401, "bad_signature")
    assert outcome(b"[1", meta.sign(b"[1")) == outcome(b"[]", meta.sign(b"[]")) == (400, "bad_payload")
    assert outcome(body + b" " * 3 * 2**20, headers) == (413, "too_large")
    assert outcome(body, headers, "/webhooks/whatsapp/nobody") == (404, "not_found")
    cloud.configure(app_secret="")
    meta.app_secret = ""
    assert outcome(body, meta.sign(body)) == (401, "bad_signature")
    hotel.configure(channel="webhook")
    assert outcome(body, headers) == (404, "not_found")
    assert not Contact.objects.exists()


def test_a_large_batch_is_read_in_the_order_written(cloud, meta):
    changes = [meta.text(BIA, text, timestamp=ago(age)) for text, age in [("3", 1), ("1", 9), ("2", 5)]]
    changes[0]["padding"] = "x" * 2_900_000
    cloud.deliver(*changes)
    assert cloud.chat.turn["text"] == "1\n2\n3"


def test_a_batch_of_many_updates_is_stored_whole_and_applied_once_even_after_a_bug(cloud, meta, hotel, monkeypatch):
    written = [str(number) for number in range(60)]
    changes = [meta.text(BIA, text, timestamp=ago(100 - int(text))) for text in reversed(written)]
    changes.append(meta.message(CAIO, "revoke", {"original_message_id": "x"}))
    assert [cloud.post(*changes).status_code for _repeat in range(2)] == [200, 200]
    assert (texts(), StoredWebhook.objects.count()) == ([], 2)

    with monkeypatch.context() as patch:
        patch.setattr(inbound, "find_contact_id", lambda *_: 1 / 0)
        hotel.wait()
    assert (cloud.chat.turn["text"], Alarm.objects.get().kind) == ("\n".join(written), "bug")
    assert StoredWebhook.objects.exists()

    hotel.wait(3601)
    assert (Message.objects.filter(role="customer").count(), StoredWebhook.objects.count()) == (60, 0)


def test_a_malformed_update_loses_no_other(cloud, meta):
    mixed = meta.text(BIA, "2")
    mixed["value"]["messages"][:0] = [None, {"type": "text"}, {"id": "x" * 999, "from": "55"}, {"id": "nobody"}]
    mixed["value"] |= {"contacts": "?", "statuses": [{"id": 1}, 7]}
    broken = [meta.message(BIA, kind, 5) for kind in ("edit", "revoke", "reaction", "system")]
    cloud.deliver(meta.text(BIA, "1"), 5, {"field": "messages"}, *broken, mixed)
    assert texts() == ["1", "2"]
    assert not Alarm.objects.exists()


def test_a_bug_in_one_update_keeps_the_others_and_has_meta_send_it_again(cloud, meta, monkeypatch):
    changes = [meta.message(CAIO, "revoke", {"original_message_id": "x"}), meta.text(BIA, "Oi")]
    monkeypatch.setattr(inbound, "find_contact_id", lambda *_: 1 / 0)
    assert cloud.post(*changes).status_code == 500
    assert (texts(), Alarm.objects.get().kind) == (["Oi"], "bug")


_KEYS = "id body text title caption latitude longitude name phones message type original_message_id button_reply"
_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=3),
    max_leaves=5,
)
_TYPES = "text image location contacts interactive button order edit revoke reaction system context referral"


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(kind=st.sampled_from(_TYPES.split()), content=_JSON)
def test_any_content_is_acknowledged(cloud, meta, kind, content):
    assert cloud.post(meta.message(BIA, kind, content)).status_code == 200


def test_other_events_are_acknowledged_and_change_nothing(cloud, meta):
    cloud.deliver(
        meta.text(BIA, "Old") | {"field": "history"},
        {"field": "account_update", "value": {"event": "VERIFIED_ACCOUNT"}},
        meta.text(BIA, "In a group", group_id="g1"),
        meta.change("messages", statuses=[{"id": "wamid.other", "status": "failed", "biz_opaque_callback_data": "x"}]),
        meta.message(BIA, "system", {"type": "user_changed_number", "wa_id": CAIO.wa_id}),
        meta.message(BIA, "reaction", {"message_id": "wamid.other", "emoji": "👍"}),
    )
    assert not any(model.objects.exists() for model in (Contact, Conversation, Alarm))


@pytest.mark.parametrize("is_same_app", [True, False])
def test_each_number_of_a_batch_reaches_only_its_own_inbox(cloud, meta, hotel, is_same_app):
    other = FakeWhatsAppCloud("700200")
    other.url, other.app_secret = meta.url, meta.app_secret if is_same_app else "another-apps"
    inbox = Inbox.objects.create(
        slug="spa", name="Spa", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario
    )
    spa = Cloud(hotel, other, inbox)
    cloud.say("Oi")
    cloud.chat.reply("Olá")
    unknown = FakeWhatsAppCloud("700300").text(BIA, "For nobody")
    cloud.post(other.text(BIA, "For the spa"), unknown, other.status(meta.sent[0], "failed", 131026))
    assert (texts(cloud.inbox), texts(spa.inbox)) == (["Oi"], ["For the spa"] * is_same_app)
    assert Message.objects.get(role="agent").status == "sent"


def test_every_type_reaches_the_agent_and_staff(cloud, meta, boss):
    card = {"name": {"formatted_name": "Caio"}, "phones": [{"phone": "+55 31 90000-0002"}]}
    item = {"product_retailer_id": "bolo", "quantity": 2, "item_price": 40, "currency": "BRL"}
    form = {"response_json": json.dumps({"flow_token": "t", "dia": "sexta"})}
    contents = [
        ("location", {"latitude": -19.9, "longitude": 0, "name": "Praça", "address": "Rua A"}),
        ("contacts", [card]),
        ("interactive", {"type": "button_reply", "button_reply": {"id": "1", "title": "Sim"}}),
        ("interactive", {"type": "list_reply", "list_reply": {"id": "2", "title": "Suíte", "description": "Casal"}}),
        ("interactive", {"type": "nfm_reply", "nfm_reply": form}),
        ("button", {"payload": "y", "text": "Confirmo"}),
        ("order", {"catalog_id": "5", "product_items": [item], "text": "Sem nozes"}),
        ("interactive", None),
        ("poll", {}),
    ]
    cloud.deliver(*(meta.message(BIA, kind, content) for kind, content in contents))
    assert [one["text"] or one["attachments"][0] for one in cloud.chat.turn["messages"]] == [
        {"type": "location", "name": "Praça, Rua A", "latitude": -19.9, "longitude": 0},
        {"type": "contact", "name": "Caio", "phone": "+55 31 90000-0002"},
        *("Sim", "Suíte\nCasal", "dia: sexta", "Confirmo", "2 × bolo BRL 40\nSem nozes"),
        *[{"type": "unsupported"}] * 2,
    ]
    page = boss.get(f"/admin/conversations/conversation/{cloud.chat.row.pk}/updates/").text
    assert all(shown in page for shown in ("Praça, Rua A", "+55 31 90000-0002", "cannot be shown here"))


def test_quotes_advertisements_and_reactions(cloud, meta):
    cloud.say("Quero", referral={"headline": "Páscoa", "body": "Pacote"}, context={"forwarded": True})
    cloud.chat.reply("Qual data?")
    cloud.deliver(meta.message(BIA, "reaction", {"message_id": meta.sent[0].id, "emoji": "👍"}))
    cloud.deliver(meta.message(BIA, "reaction", {"message_id": meta.sent[0].id}))
    assert (len(cloud.chat.dispatches), cloud.chat.status[0]) == (1, "bot")
    cloud.say("Sexta", context={"id": meta.sent[0].id})
    said = [(one.text, one.quote) for one in Message.objects.filter(role="customer")]
    assert said == [("Quero", "Páscoa\nPacote"), ("👍", "Qual data?"), ("Sexta", "Qual data?")]


def test_edits_and_deletions_are_followed_in_any_order(cloud, meta):
    def edit(original, text, age):
        content = {"original_message_id": id_of(original), "message": {"type": "text", "text": {"body": text}}}
        return meta.message(BIA, "edit", content, timestamp=ago(age))

    first, second = meta.text(BIA, "Tem 1?", timestamp=ago(9)), meta.text(BIA, "Engano", timestamp=ago(8))
    for change in (edit(first, "Tem 3?", 2), first, edit(first, "Tem 2?", 5), second):
        cloud.post(change)
    cloud.deliver(meta.message(BIA, "revoke", {"original_message_id": id_of(second)}), second)
    assert texts() == [cloud.chat.turn["text"]] == ["Tem 3?"]


@pytest.mark.parametrize(
    ("later", "address"),
    [(Customer("", BIA.user_id), BIA.wa_id), (Customer("5531990000001"), "5531990000001")],
    ids=["number hidden", "ninth digit"],
)
def test_another_id_makes_no_second_person(cloud, meta, later, address):
    cloud.post(meta.text(BIA, "Oi", timestamp=ago(5)))
    cloud.say("Sou eu", later)
    cloud.chat.reply("Olá")
    assert (Contact.objects.count(), Conversation.objects.count(), meta.sent[0].to) == (1, 1, address)


def test_a_new_profile_name_is_followed(cloud, meta, boss):
    for name in ("Bia", "Beatriz"):
        cloud.say("Oi", Customer(BIA.wa_id, BIA.user_id, name))
    [found] = boss.get("/admin/conversations/contact/", {"q": "beatriz"}).context["cl"].result_list
    assert found.name == "Beatriz"


def test_someone_who_shows_no_number_is_answered_by_their_user_id(cloud, meta):
    cloud.say("Oi", Customer("", "BR.7"))
    cloud.chat_with("BR.7").reply("Olá")
    assert (meta.sent[0].body["recipient"], "to" in meta.sent[0].body) == ("BR.7", False)


@pytest.mark.parametrize("moved", [Customer("553190000009", "BR.1009"), Customer("", "BR.1009")])
def test_after_a_change_of_number_nothing_goes_to_the_old_one(cloud, meta, moved):
    cloud.say("Oi")
    new_ids = {"wa_id": moved.wa_id, "user_id": moved.user_id, "previous_user_id": BIA.user_id}
    notice = meta.message(BIA if moved.wa_id else moved, "system", new_ids)
    cloud.deliver(notice, notice)
    cloud.chat.reply("Olá")
    assert meta.requests[-1].json.get("to", moved.wa_id) == moved.wa_id
    cloud.say("Mudei", moved)
    assert (Contact.objects.count(), cloud.chat.turn["text"]) == (1, "Mudei")


def test_a_reply_from_the_phone_takes_the_conversation(cloud, meta, hotel):
    cloud.say("Tem garagem?")
    hotel.skip(20)
    cloud.deliver(echo := meta.from_phone(BIA, "Temos sim, Bia."), echo)
    assert (cloud.chat.reply("Um momento."), cloud.chat.status[0], cloud.heard) == ("stale", "human", [])
    assert Message.objects.get(role="staff").text == "Temos sim, Bia."
