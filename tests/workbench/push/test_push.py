"""Staff's devices are told who is waiting: at once, once, and only while they may know."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.contrib.staticfiles import finders
from django.db import connection, connections
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from conversations.engine.ownership import assign, escalate, reply_as_staff, take
from conversations.models import Conversation, InboxLimit, TriageReason
from plumbing.admin.display import list_url, page_url
from plumbing.http import AddressRefused
from plumbing.jobs.queue import run_due_jobs
from plumbing.key_rotation import reencrypt_secrets
from plumbing.models import Job
from tests.support.contact_details import FIELDS
from tests.support.peers import Answer
from tests.workbench.admin.pages import words
from tests.workbench.push.conftest import SUBSCRIPTION
from workbench.accounts.second_factor import set_factor_required
from workbench.models.push import PushDevice, VapidKey
from workbench.push import web_push
from workbench.push.web_push import vapid_public_key
from workbench.roles.offboarding import end_sessions

ASKS = "quero falar com um atendente"
SETTINGS = "/admin/notifications/"


def hand_off(hotel, name="Ana"):
    chat = hotel.chat()
    chat.say(ASKS, sender={"id": chat.id, "name": name})
    return chat


def test_a_hand_off_is_pushed_at_once_with_the_name_unless_it_is_hidden(hotel, rita, boss, switch_on, service):
    phone, discreet = switch_on(rita, accept_language="pt-BR"), switch_on(boss)
    boss.post(SETTINGS, {"names": "hide"})
    chat = hand_off(hotel, "Zuleica\n" + "😀" * 190)
    (message,) = phone.take()
    assert message["title"] == "Zuleica " + "😀" * 52
    assert message["body"] == "O cliente pediu um atendente · Hotel Mirante"
    assert (message["url"], message["silent"]) == (page_url(chat.row), False)
    assert discreet.titles() == ["A customer is waiting"]
    assert {(each.headers["urgency"], each.headers["ttl"]) for each in service.requests} == {("high", "900")}
    hotel.wait(300)
    assert len(service.requests) == 2


def test_a_customer_with_no_name_goes_by_the_one_that_was_saved_until_it_is_cleared(hotel, rita, switch_on):
    hotel.configure(contact_fields=[*FIELDS, {"key": "pet", "title": "Pet", "kind": "name"}])
    phone, chat = switch_on(rita), hotel.chat()
    chat.post("oi", sender={"id": chat.id})
    details = reverse("workbench:contact-details", args=[chat.row.contact_id])
    rita.post(details, {"value-pet": "Rex", "seen-pet": "", "value-name": "Zuleica Prado", "seen-name": ""})
    chat.say(ASKS, sender={"id": chat.id})
    assert phone.titles() == ["Zuleica Prado"]
    for url in ("/admin/", list_url(Conversation), page_url(chat.row), page_url(chat.row.contact)):
        shown = words(rita.get(url))
        assert ("Zuleica Prado" in shown, f"Customer {chat.row.contact_id}" in shown) == (True, False)
    rita.post(details, {"value-name": "", "seen-name": "Zuleica Prado"})
    assert f"Customer {chat.row.contact_id}" in words(rita.get(list_url(Conversation)))


def test_only_the_colleague_who_has_them_hears_of_a_message_and_once_for_a_burst(hotel, rita, boss, switch_on):
    chat = hand_off(hotel)
    hotel.wait(1)
    phone, other = switch_on(rita), switch_on(boss)
    take(chat.row.pk, now=timezone.now(), by=rita.user)
    hotel.wait(5)
    assert phone.take() == []
    for text in ("vou atrasar", "uns 20 minutos", "tudo bem?"):
        chat.say(text)
        hotel.wait(15)
    assert [message["body"] for message in phone.take()] == ["New message · Hotel Mirante"]
    reply_as_staff(chat.row.pk, "Claro!", now=timezone.now(), by=rita.user)
    chat.say("obrigada")
    assert phone.titles() == ["Ana"]
    hotel.wait(121)
    chat.say("cheguei")
    assert phone.titles() == ["Ana"]
    hotel.wait(5)
    assign(chat.row.pk, boss.user, now=timezone.now())
    hand_off(hotel, "Bia")
    assert (phone.titles(), other.titles()) == (["Bia"], ["Bia"])


def test_a_rush_makes_one_sound_and_few_notifications(hotel, rita, switch_on):
    phone = switch_on(rita)
    for name in "ABCDE":
        hand_off(hotel, name)
    hotel.wait(3)
    shown = [(message["title"], message["silent"]) for message in phone.take()]
    assert shown == [("A", False), ("4 customers are waiting", True)]


def test_neither_the_bots_own_turn_nor_a_trial_is_pushed(hotel, rita, switch_on, service):
    switch_on(rita)
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    pk = chat.row.pk
    Conversation.objects.update(is_trial=True)
    escalate(pk, TriageReason.AGENT_HANDOFF, now=timezone.now())
    assert not Job.objects.filter(kind="wake_devices").exists()
    hotel.wait(5)
    assert service.requests == []


def take_the_inbox_away(rita):
    InboxLimit.objects.create(user=rita.user)


def reset_password(rita):
    rita.user.set_password("set by an administrator")
    rita.user.save()


@pytest.mark.parametrize(
    "lose_access",
    [
        take_the_inbox_away,
        reset_password,
        lambda rita: rita.user.groups.clear(),
        lambda rita: User.objects.update(is_active=False),
        lambda rita: end_sessions(rita.user),
        lambda rita: set_factor_required(True, by=rita.user),
        lambda rita: rita.post("/admin/logout/"),
        lambda rita: rita.post(SETTINGS, {"remove": PushDevice.objects.get().pk}),
    ],
)
def test_access_is_checked_when_sending(hotel, rita, switch_on, service, lose_access):
    phone = switch_on(rita)
    service.script = [Answer(503)]
    hand_off(hotel)
    lose_access(rita)
    hotel.wait(60)
    assert (phone.take(), len(service.requests)) == ([], 1)


def test_a_device_outlasts_its_session_and_its_own_new_password_but_not_another_person(hotel, rita, switch_on):
    phone = switch_on(rita)
    new = "a much better password"
    rita.post(
        "/admin/password_change/", {"old_password": "the old password", "new_password1": new, "new_password2": new}
    )
    Session.objects.all().delete()
    assert rita.post("/admin/login/", {"username": "rita", "password": new}).status_code == 302
    hand_off(hotel)
    assert phone.titles() == ["Ana"]

    Session.objects.all().delete()
    User.objects.create_superuser("rui", password=new)
    rita.post("/admin/login/", {"username": "rui", "password": new})
    assert not PushDevice.objects.exists()
    assert rita.post(SUBSCRIPTION, {**phone.fields, "is_renewal": "yes"}).status_code == 409


def test_one_browser_is_one_device_which_only_its_owner_removes(hotel, rita, boss, switch_on):
    switch_on(rita)
    phone = switch_on(rita, user_agent="Mozilla/5.0 (Linux; Android 14) Chrome/140.0 Mobile Safari/537.36")
    boss.post(SETTINGS, {"remove": PushDevice.objects.get().pk})
    assert "Android · Chrome This device" in words(rita.get(SETTINGS))
    boss.post(SUBSCRIPTION, phone.fields)
    assert PushDevice.objects.get().user == boss.user


def test_a_busy_service_is_tried_again_when_it_says_until_the_news_is_stale(hotel, rita, switch_on, service):
    phone = switch_on(rita)
    service.script = [Answer(500), Answer(429, headers={"Retry-After": "40"})]
    hand_off(hotel)
    hotel.wait(40)
    assert phone.take() == []
    hotel.wait(3)
    assert phone.titles() == ["Ana"]
    assert int(service.requests[-1].headers["ttl"]) < 860

    service.script = [Answer(429, headers={"Retry-After": "86400"})]
    hand_off(hotel, "Bia")
    hotel.wait(1000)
    assert phone.take() == []
    assert not Job.objects.filter(kind="push").exists()


def test_a_refusal_is_shown_and_a_lapsed_subscription_is_dropped(hotel, rita, switch_on, service, caplog):
    phone = switch_on(rita)
    assert "The test was sent" in words(rita.post(SETTINGS, {"test": ""}, follow=True))
    assert phone.titles() == ["Notifications are working"]
    key, phone.server_key = phone.server_key, "another"
    hand_off(hotel)
    hotel.wait(60)
    assert [each.status for each in service.requests] == [201, 403]
    page = rita.get(SETTINGS)
    assert "The last notification failed" in words(page)
    assert not any(secret in page.text + caplog.text for secret in (phone.path, phone.fields["auth"], key))
    service.service.subscriptions.clear()
    hand_off(hotel)
    assert not PushDevice.objects.exists()


def test_a_device_whose_service_has_not_answered_holds_up_no_other(hotel, rita, boss, switch_on, service):
    slow, quick = switch_on(rita), switch_on(boss)

    def request(*args, real=web_push.request, **options):
        if slow.path in args[1]:
            run_due_jobs()  # As the runner's other threads do meanwhile.
            assert quick.titles() == ["Ana"]
        return real(*args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(web_push, "request", request)
        hand_off(hotel)
    assert slow.titles() == ["Ana"]


def test_only_a_public_https_endpoint_with_real_keys_is_called(hotel, rita, switch_on, service):
    fields = switch_on(rita).fields
    own = service.url.replace("http:", "https:")
    for wrong in ({"endpoint": "http://push.example/a"}, {"endpoint": own}, {"p256dh": "BAAA"}, {"auth": "é"}):
        assert rita.post(SUBSCRIPTION, fields | wrong).status_code == 400
    rita.post(SUBSCRIPTION, fields | {"endpoint": own.replace("127.0.0.1", "localhost")})
    with pytest.raises(AddressRefused):
        web_push.send_push(PushDevice.objects.get(), {"tag": "a"}, life=timedelta(minutes=1), now=timezone.now())


def test_the_secrets_are_encrypted_and_outlast_a_rotation(hotel, rita, switch_on, settings):
    phone = switch_on(rita)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM workbench_pushdevice, workbench_vapidkey")
        stored = str(cursor.fetchall())
    assert not any(secret in stored for secret in (*phone.fields.values(), VapidKey.objects.get().private_key))
    device = PushDevice.objects.get()
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "n" * 50, [settings.SECRET_KEY]
    reencrypt_secrets(now=timezone.now())
    settings.SECRET_KEY_FALLBACKS = []
    web_push.send_push(PushDevice.objects.get(pk=device.pk), {"tag": "a"}, life=timedelta(0), now=timezone.now())
    assert phone.take() == [{"tag": "a"}]


@pytest.mark.django_db(transaction=True)
def test_racing_first_uses_agree_on_one_key():
    start = threading.Barrier(4)

    def use(_number):
        start.wait()
        try:
            return vapid_public_key()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(use, range(4))) == {vapid_public_key()}


def test_the_manifest_and_its_icons_need_no_sign_in(db):
    manifest = Client().get("/manifest.webmanifest").json()
    assert manifest["start_url"].startswith(manifest["scope"])
    for icon in manifest["icons"]:
        image = Image.open(finders.find(icon["src"].removeprefix("/static/")))
        assert "{}x{}".format(*image.size) == icon["sizes"]
        image.close()
