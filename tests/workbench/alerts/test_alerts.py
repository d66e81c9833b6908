"""Staff are told, outside the admin, of what needs them: once, in digests, and with none of the customer's words."""

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.utils import timezone

from config.mail import mail_settings
from conversations.alarms import clear_alarm, raise_alarm
from conversations.engine.ownership import take
from conversations.models import Alarm, Conversation, Inbox
from plumbing.admin.display import list_url, page_url
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job
from plumbing.signatures import verify
from tests.support.peers import Answer
from tests.workbench.admin.pages import press, read, submit, words
from tests.workbench.configuration.commands import SECRET, load
from workbench.models.alert import Alert, AlertRecipient

ASKS = "quero falar com um atendente"


def add_recipient(hook, slug="desk", **keys):
    entry = {"slug": slug, "kind": "webhook", "url": hook.url, "secret": SECRET, "quiet_minutes": 2, **keys}
    load({"format": 1, "alert_recipients": [{"topics": ["triage", "overdue", "untaken", "fault"], **entry}]})
    return AlertRecipient.objects.get(slug=slug)


def waiting(hotel, **options):
    chat = hotel.chat(**options)
    chat.say(ASKS, sender={"id": "5511999990000", "name": "Zuleica\r\nBcc: x@example.com"})
    return chat


def told(hook):
    """The topics of each digest since this was last asked."""
    digests = [[item["topic"] + " over" * item["is_over"] for item in each["items"]] for each in hook.accepted()]
    hook.requests.clear()
    return digests


def test_a_wait_is_told_once_at_each_stage_in_digests(hotel, hook, boss):
    hotel.configure(overdue_minutes=5)
    add_recipient(hook)
    first = waiting(hotel)
    hotel.wait(31)
    request = hook.requests[0]
    verify(secret=SECRET, body=request.raw, headers=request.headers)
    assert f"http://testserver{page_url(first.row)}" in request.json["text"]
    assert not any(text.encode() in request.raw for text in ("Zuleica", "5511", "atendente", first.id))
    assert told(hook) == [["triage"]]

    handled, trial, taken, forgotten = (waiting(hotel) for _ in range(4))
    handled.staff_says("Olá!")
    Conversation.objects.filter(pk=trial.row.pk).update(is_trial=True)
    hotel.wait(100)
    assert told(hook) == []
    hotel.wait(60)
    assert told(hook) == [["triage", "triage"]]

    first.act("resolve")
    take(taken.row.pk, now=timezone.now(), by=boss.user)
    hotel.wait(900)
    assert told(hook) == [["overdue", "overdue"], ["untaken"]]
    for chat in (taken, forgotten):
        chat.act("resolve")
    hotel.wait(60)
    assert (told(hook), Alert.objects.count()) == ([], 0)


def test_a_night_is_one_short_digest_at_opening_for_whoever_has_that_inbox(hotel, hook):
    hotel.configure(business_hours={"tuesday": "15:02-18:00"}, overdue_minutes=2)
    shared = {name: getattr(hotel.inbox, name) for name in ("agent", "default_scenario", "channel")}
    other = Inbox.objects.create(slug="other", name="Other", **shared)
    add_recipient(hook, only_in_business_hours=True, inboxes=["hotel"], topics=["triage"])
    add_recipient(hook, slug="elsewhere", inboxes=["other"])
    other.delete()
    moments = dict.fromkeys(["state_since", "waiting_since", "created_at", "last_message_at"], timezone.now())
    for number in range(12):
        hotel.inbox.conversations.create(external_id=number, state="triage", triage_reason="paused", **moments)
    raise_alarm(Alarm.Kind.CHANNEL, "hotel", "", now=timezone.now())
    hotel.wait(110)
    assert hook.requests == []
    hotel.wait(60)
    (digest,) = hook.accepted()
    assert digest["text"].startswith("12 new conversations need a person")
    assert (len(digest["items"]), digest["text"].splitlines()[-1]) == (10, "… and 2 more.")


def test_a_fault_is_told_once_and_so_is_its_recovery_but_not_its_dismissal(hotel, hook, boss):
    add_recipient(hook, topics=["fault"], inboxes=["hotel"])
    hotel.agent.script = [Answer(401, b"hush")]
    hotel.chat().say("oi")
    hotel.wait(31)
    assert b"hush" not in hook.requests[0].raw
    assert told(hook) == [["fault"]]
    clear_alarm(Alarm.Kind.AGENT, "outside", now=timezone.now())
    raise_alarm(Alarm.Kind.AGENT, "outside", "", now=timezone.now())
    hotel.wait(180)
    assert told(hook) == []
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    raise_alarm(Alarm.Kind.BUG, "deliver", "", now=timezone.now())
    hotel.wait(31)
    assert told(hook) == [["fault", "fault over"]]
    press(boss, Alarm.objects.get(kind="bug"), "dismiss")
    hotel.wait(180)
    assert told(hook) == []


def test_a_failing_recipient_is_retried_under_one_id_and_shown(hotel, hook, boss):
    recipient = add_recipient(hook)
    hook.otherwise = Answer(404, b"<i>no_service")
    waiting(hotel)
    hotel.wait(150)
    assert len(hook.requests) == 3
    assert "Alerts are not reaching someone (desk)" in words(boss.get(list_url(AlertRecipient)))
    assert "Copy the address again. HTTP 404. <i>no_service" in read(boss, recipient)
    with pytest.raises(CommandError, match="desk: There is no webhook"):
        call_command("sendalerts")

    hook.otherwise = Answer(200)
    hotel.wait(150)
    assert len({request.headers["webhook-id"] for request in hook.requests}) == 1
    assert told(hook) == [["triage"]]
    assert "Alerts are not" not in read(boss, recipient)

    submit(boss, page_url(recipient), enabled="")
    hotel.wait(1)
    assert not Job.objects.filter(kind="alert").exists()


def test_cron_reports_a_server_that_stays_down_and_the_server_its_return(hotel, hook):
    add_recipient(hook, topics=["stalled"])
    hotel.chat().post("oi")
    for expected in ([], [["stalled"]], []):
        call_command("sendalerts")
        assert told(hook) == expected
        hotel.skip(60)
    assert hotel.agent.requests == []
    announce_worker(now=timezone.now())
    hotel.wait()
    assert told(hook) == [["stalled over"]]


def test_e_mail_is_set_up_tested_and_sent_in_the_recipients_language(hotel, boss, mailbox, settings):
    hotel.configure(name="Mirante\r\nBcc: x@example.com")
    add = list_url(AlertRecipient, "add")
    page = words(submit(boss, add, name="Recepção", topics=[], weekly_summary=""))
    assert "This way of sending needs it." in page
    assert "Choose at least one." in page
    submit(boss, add, name="Recepção", email="recepcao@example.com", language="pt", topics=["triage"])
    recipient = AlertRecipient.objects.get()

    mailbox.refusal = "550 No such user"
    assert "Check its spelling. 550 No such user" in words(press(boss, recipient, "test"))
    mailbox.refusal, settings.EMAIL_USE_TLS = None, True
    assert "The secure connection failed" in words(press(boss, recipient, "test"))
    settings.EMAIL_USE_TLS = False
    assert "The test was sent" in words(press(boss, recipient, "test"))

    chat = waiting(hotel)
    hotel.wait(31)
    _test, (addressees, message) = mailbox.messages
    assert (addressees, message["Bcc"]) == (["recepcao@example.com"], None)
    assert message["Subject"] == "[Roteiro] 1 nova conversa precisa de uma pessoa"
    assert page_url(chat.row) in message.get_content()
    assert "Zuleica" not in message.get_content()

    settings.EMAIL_HOST = ""
    assert "Set EMAIL_URL" in words(press(boss, recipient, "test"))


def test_by_default_a_new_wait_is_held_back_a_minute_and_a_fault_ten(hotel, hook):
    add_recipient(hook, quiet_minutes=None)
    for _customer in range(2):
        waiting(hotel)
        hotel.wait(61)
        assert told(hook) == [["triage"]]
    raise_alarm(Alarm.Kind.BUG, "deliver", "", now=timezone.now())
    hotel.wait(500)
    assert told(hook) == []
    hotel.wait(130)
    assert told(hook) == [["fault"]]


def test_an_e_mail_names_the_customer_only_to_staff_who_may_see_them(hotel, sign_in, mailbox):
    for name, inboxes in (("rita", None), ("discreet", None), ("elsewhere", [])):
        person = sign_in(name=name, email=f"{name}@Example.com", roles=["Attendant"], inboxes=inboxes)
        person.post("/admin/notifications/", {"names": "hide" if name == "discreet" else "show"})
        load({"format": 1, "alert_recipients": [{"slug": name, "kind": "email", "email": f"{name}@example.com"}]})
    waiting(hotel)
    hotel.wait(31)
    named = {to: "Zuleica Bcc:" in message.get_content() for (to,), message in mailbox.messages}
    assert named == {"rita@example.com": True, "discreet@example.com": False, "elsewhere@example.com": False}


def test_a_limited_administrator_alerts_only_about_their_own_inboxes(hotel, hook, sign_in):
    local = sign_in(roles=["Administrator"], inboxes=[hotel.inbox])
    assert press(local, add_recipient(hook), "test").status_code == 404
    fields = {"name": "Ours", "kind": "webhook", "url": hook.url}
    assert "This field is required" in words(submit(local, list_url(AlertRecipient, "add"), **fields))
    assert "whsec_" in words(submit(local, list_url(AlertRecipient, "add"), **fields, inboxes=[hotel.inbox.pk]))
    ours = AlertRecipient.objects.get(name="Ours")
    press(local, ours, "test")
    assert (ours.has_every_inbox, hook.accepted()[0]["type"]) == (False, "test")


def test_a_recipient_whose_only_inbox_was_deleted_hears_of_no_other(hotel, hook, boss):
    closed = Inbox.objects.create(
        slug="closed", name="Closed", agent=hotel.inbox.agent, default_scenario=hotel.inbox.default_scenario
    )
    recipient = add_recipient(hook, inboxes=["closed"])
    press(boss, closed, "delete", post="yes")
    assert "No inbox" in words(boss.get(list_url(AlertRecipient)))
    assert "Tick at least one inbox" in words(submit(boss, page_url(recipient), name="Renamed"))
    waiting(hotel)
    hotel.wait(60)
    assert hook.accepted() == []

    submit(boss, page_url(recipient), reach="all")
    hotel.wait(60)
    assert len(hook.accepted()) == 1


def test_the_mail_url_is_read_or_refused_without_quoting_the_password():
    found = mail_settings("smtp+tls://me%40example.com:p%2Fw@mail.example.com", "")
    names = ["EMAIL_PORT", "EMAIL_USE_TLS", "EMAIL_HOST_PASSWORD", "DEFAULT_FROM_EMAIL"]
    assert [found[name] for name in names] == [587, True, "p/w", "me@example.com"]
    for url in ["smtp://me:hush/x@host", "smtp://me:12#hush@host", "mail.example.com", "smtp://me:hush@host"]:
        with pytest.raises(ImproperlyConfigured, match="EMAIL_") as refused:
            mail_settings(url, "")
        assert "hush" not in str(refused.value)
