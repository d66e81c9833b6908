"""A program's reminders, and the rules that every scheduled message obeys."""

import uuid

import pytest
from django.db import OperationalError
from django.utils import timezone

from benchmarks.stage.fake_whatsapp_cloud import Refuse
from config.operations.backups.restore import pass_unfinished_work_to_staff
from conversations.models import Contact, Conversation, ScheduledMessage
from conversations.scheduled import sending
from conversations.scheduled.reminders import SEND_JOB, wake_at
from plumbing.jobs.queue import Lease, run_due_jobs
from tests.conversations.engine.test_races import at_once
from tests.conversations.scheduled.helpers import HOUR, PATH, TEXT, cancel, notes, outcome, schedule
from tests.workbench.privacy.helpers import erase, tables_holding
from workbench.privacy.retention import apply_retention

NOT_SENT = ("triage", "reminder_not_sent")
TEMPLATE = {"name": "consulta", "parameters": {"2": "16h", "1": "Bia\nSouza"}}


def test_it_leaves_once_at_its_local_time_and_is_evidence_for_the_bot(hotel, chat):
    made = schedule(chat)
    assert (made.status_code, made.json()["send_at"]) == (201, "2030-03-12T14:00:00-03:00")
    assert schedule(chat, text="Outro").status_code == 200
    hotel.wait(2 * HOUR - 5)
    assert chat.heard("staff") == []
    hotel.wait(10)
    wake_at(ScheduledMessage.objects.get(), timezone.now())
    assert schedule(chat).json()["message_status"] == "sent"
    hotel.wait(HOUR)
    assert (chat.heard("staff"), chat.status[0]) == ([TEXT], "bot")
    assert cancel(hotel).json()["error"]["code"] == "already_sent"

    chat.say("Quanto custa a consulta mesmo?")
    assert chat.turn["history"][-1]["text"] == TEXT
    assert chat.reply("A consulta custa R$ 135.") == "accepted"


def test_a_crash_while_it_is_queued_neither_loses_nor_doubles_it(hotel, chat, monkeypatch):
    def crash(*args, **kwargs):
        monkeypatch.undo()
        raise OperationalError

    schedule(chat, at=None)
    monkeypatch.setattr(sending, "finish", crash)
    hotel.wait(60)
    assert chat.heard("staff") == [TEXT]


@pytest.mark.django_db(transaction=True)
def test_requests_and_runs_at_the_same_moment_send_one(hotel, chat):
    answers = at_once(*[lambda: schedule(chat, None).status_code] * 4)
    lease = Lease(SEND_JOB, ScheduledMessage.objects.get().pk, uuid.uuid4())
    at_once(*[lambda: sending.run_scheduled(lease)] * 4)
    hotel.wait(1)
    assert (sorted(answers), chat.heard("staff")) == ([200, 200, 200, 201], [TEXT])


def test_a_cancelled_one_stays_cancelled_and_is_listed(hotel, chat):
    schedule(chat)
    schedule(chat, id="r/2")
    assert [cancel(hotel).status_code, cancel(hotel).status_code, cancel(hotel, "none").status_code] == [200, 200, 404]
    assert schedule(chat).json()["status"] == "cancelled"
    assert [one["id"] for one in hotel.api(f"{PATH}?status=scheduled").json()["results"]] == ["r/2"]
    cancel(hotel, "r/2")
    hotel.wait(3 * HOUR)
    assert chat.heard("staff") == []


def test_the_night_moves_it_to_the_morning(hotel, chat):
    assert schedule(chat, "2030-03-13T01:00:00Z").json()["send_at"] == "2030-03-13T08:00:00-03:00"
    hotel.wait(20 * HOUR - 60)
    assert chat.heard("staff") == []
    hotel.wait(120)
    assert (chat.heard("staff"), chat.status[0]) == ([TEXT], "resolved")


@pytest.mark.parametrize(
    ("fields", "field", "code"),
    [
        ({"at": "2030-03-12T11:00"}, "send_at", "in_the_past"),
        ({"at": "2032-01-01T11:00"}, "send_at", "too_far_ahead"),
        ({"at": "amanhã"}, "send_at", "invalid"),
        ({"at": "2030-03-12T23:00", "expires_at": "2030-03-13T07:00"}, "expires_at", "expires_too_soon"),
        ({"expires_at": "9999-12-31T23:59"}, "expires_at", "overflow"),
        ({"expires_at": "2040-01-01T12:00"}, "expires_at", "too_far_ahead"),
        ({"conversation_id": "nobody"}, "conversation_id", "not_found"),
        ({"text": None}, "text", "required"),
        ({"template": TEMPLATE}, "template", "no_templates"),
        ({"to": {"address": "5531999990000"}}, "to", "required"),
    ],
)
def test_a_bad_request_names_its_fault(chat, fields, field, code):
    error = schedule(chat, **fields).json()["error"]
    assert (error["field"], error["code"], ScheduledMessage.objects.count()) == (field, code, 0)


@pytest.mark.parametrize(("channel", "status"), [("webhook", 201), ("webchat", 400)])
def test_only_some_channels_write_first(hotel, channel, status):
    hotel.configure(channel=channel)
    chat = hotel.chat(id="sms:42")
    assert schedule(chat, None, conversation_id=None, to={"address": chat.id}).status_code == status
    hotel.wait(1)
    assert chat.heard("staff") == [TEXT] * (status == 201)


def test_one_that_the_channel_refuses_goes_to_staff_and_the_customer_hears_of_no_handoff(hotel, cloud):
    cloud.say("oi")
    cloud.chat.reply(type="silent", text="")
    schedule(cloud.chat, None)
    cloud.meta.faults.append(Refuse(131026))
    hotel.wait(60)
    assert (cloud.chat.status, cloud.heard) == (("triage", "delivery_failed"), [])
    assert hotel.api(f"{PATH}/r1").json()["message_status"] == "failed"


def test_it_waits_for_a_person_to_finish(hotel, chat):
    schedule(chat)
    chat.staff_says("Aqui é o Rui.")
    hotel.wait(2.1 * HOUR)
    assert (chat.heard("staff"), outcome(hotel)) == ([], ("scheduled", "with_staff"))
    chat.act("resolve")
    hotel.wait(61)
    assert chat.heard("staff") == [TEXT]


def test_a_person_who_keeps_the_conversation_is_told(hotel, chat):
    schedule(chat, expires_at="2030-03-12T14:05")
    chat.staff_says("Aqui é o Rui.")
    hotel.wait(3 * HOUR)
    assert (chat.heard("staff"), outcome(hotel), chat.status[0]) == ([], ("not_sent", "with_staff"), "human")
    assert chat.row.waiting_since
    assert TEXT in notes(chat)


def test_it_does_not_cut_into_the_bots_answer(hotel, chat):
    chat.say("E o café?")
    schedule(chat, at=None)
    hotel.wait(5)
    assert chat.heard("staff") == []
    chat.reply("Como prefere?")
    hotel.wait(60)
    assert chat.heard("staff") == [TEXT]


@pytest.mark.parametrize(("mode", "reason"), [("paused", "paused"), ("draft_only", "needs_approval")])
def test_an_inbox_that_is_not_live_passes_it_to_staff(hotel, chat, mode, reason):
    schedule(chat)
    hotel.configure(mode=mode, business_hours={"monday": "09:00-10:00"})
    hotel.wait(3 * HOUR)
    assert (outcome(hotel), chat.status, len(chat.deliveries())) == (("not_sent", reason), NOT_SENT, 1)


def test_one_that_an_outage_made_late_goes_to_staff(hotel, chat):
    schedule(chat)
    hotel.skip(6 * HOUR)
    run_due_jobs()
    assert (outcome(hotel), chat.status, chat.heard("staff")) == (("not_sent", "too_late"), NOT_SENT, [])


def test_a_restore_sends_none_that_fell_due_since_the_backup(hotel, chat):
    other = hotel.chat()
    other.say("oi")
    other.reply("Olá!")
    schedule(chat)
    schedule(other, "2030-03-12T18:00", id="r2")
    hotel.skip(2.5 * HOUR)
    assert pass_unfinished_work_to_staff(now=timezone.now()) == 1
    hotel.wait(4 * HOUR)
    assert (outcome(hotel), chat.status, chat.heard("staff")) == (("not_sent", "restored"), NOT_SENT, [])
    assert other.heard("staff") == [TEXT]


def test_export_and_erasure_cover_it(hotel, chat):
    schedule(chat, text="zqxjkw", id="zqxjkw-1")
    exported = hotel.api(f"inboxes/hotel/contacts/{chat.id}/export").json()
    assert exported["conversations"][0]["scheduled_messages"][0]["text"] == "zqxjkw"
    erase(hotel, {"id": chat.id})
    hotel.wait(3 * HOUR)
    assert (tables_holding(), chat.heard("staff")) == (set(), [])


def test_retention_keeps_it_only_until_it_has_left(hotel, chat):
    hotel.configure(retention_days=1)
    schedule(chat, "2030-03-15T12:00", text="zqxjkw")
    hotel.wait(48 * HOUR)
    apply_retention(hotel.inbox, now=timezone.now())
    assert not chat.row.messages.exists()
    hotel.wait(50 * HOUR)
    apply_retention(hotel.inbox, now=timezone.now())
    assert (chat.heard("staff"), tables_holding(), Conversation.objects.count()) == (["zqxjkw"], set(), 0)


def test_a_template_reaches_someone_who_has_never_written_and_the_bot_takes_their_answer(hotel, cloud):
    to = {"address": "+55 (31) 99000-0001", "name": "Bia"}
    assert schedule(cloud.chat, conversation_id=None, to=to, text=None, template=TEMPLATE).status_code == 201
    hotel.wait(2.1 * HOUR)
    assert [sent.type for sent in cloud.meta.sent] == ["template"]
    cloud.say("Confirmo")  # From the number without its ninth digit.
    (turn,) = hotel.agent.accepted()
    assert turn["history"][-1]["text"] == "Olá, Bia Souza! Sua consulta é às 16h."
    assert Contact.objects.count() == 1


@pytest.mark.parametrize(
    ("at", "template", "of_inbox", "sent", "reason"),
    [
        ("2030-03-13T11:00", TEMPLATE, "", ["text"], ""),
        ("2030-03-13T13:00", TEMPLATE, "", ["template"], ""),
        ("2030-03-13T13:00", None, "lembrete", ["template"], ""),
        ("2030-03-13T13:00", None, "consulta", [], "bad_template"),
        ("2030-03-13T13:00", None, "", [], "window_closed"),
    ],
)
def test_outside_the_window_it_is_a_template_or_goes_to_staff(hotel, cloud, at, template, of_inbox, sent, reason):
    hotel.configure(reminder_template=of_inbox)
    cloud.say("oi")
    cloud.chat.reply(type="silent", text="")
    schedule(cloud.chat, at, template=template)
    hotel.wait(26 * HOUR)
    assert ([one.type for one in cloud.meta.sent], outcome(hotel)[1]) == (sent, reason)
    assert (cloud.chat.status == NOT_SENT) == bool(reason)


@pytest.mark.parametrize(
    ("template", "code"), [({"name": "other"}, "unknown_template"), ({"name": "consulta"}, "bad_parameters")]
)
def test_a_bad_template_is_refused_at_once(cloud, template, code):
    refusal = schedule(cloud.chat, conversation_id=None, to={"address": "+5531990000001"}, template=template)
    assert (refusal.json()["error"]["code"], Contact.objects.count()) == (code, 0)
