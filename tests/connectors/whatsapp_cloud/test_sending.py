import threading
from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from benchmarks.stage.fake_whatsapp_cloud import HANG_UP_AFTER_TAKING, HANG_UP_BEFORE_TAKING, FailLater, Refuse
from connectors.whatsapp_cloud import outbound
from connectors.whatsapp_cloud.channel import CHANNEL
from conversations.channels.base import MessageTemplate
from conversations.channels.parts import ChoicesPart, LocationPart, TemplatePart
from conversations.engine.ownership import reply_as_staff
from conversations.models import Alarm, Delivery, Message
from tests.support.whatsapp_cloud import BIA

LONG = "Um momento, por favor, que eu já vejo isso para você. " * 5


def send_parts(cloud, *parts, text=""):
    reply_as_staff(cloud.chat.row.pk, text, now=timezone.now(), by=None, parts=parts)
    cloud.hotel.wait(3 * len(parts) + 3)
    cloud.report_statuses()


def reply_status():
    return Message.objects.filter(role__in=["agent", "staff"]).first().status


@pytest.mark.parametrize("how", [Refuse, FailLater])
@pytest.mark.parametrize(
    ("code", "words", "alarms"),
    [(131026, "could not reach this customer", 0), (131042, "payment method", 1), (190, "refused the access token", 1)],
)
def test_a_refused_send_goes_to_staff_in_plain_words(cloud, meta, sign_in, how, code, words, alarms):
    cloud.say("Oi")
    meta.faults += [how(code), how(code)]  # The second is for the hand-off notice.
    cloud.chat.reply("Olá")
    cloud.report_statuses()
    assert (cloud.chat.status, reply_status()) == (("triage", "delivery_failed"), "failed")
    assert Alarm.objects.count() == alarms
    staff = sign_in("view_conversation", "view_message")
    assert words in staff.get(f"/admin/conversations/conversation/{cloud.chat.row.pk}/updates/").text


@pytest.mark.parametrize("fault", [Refuse(130429), Refuse(131056), Refuse(131000, 500), FailLater(131016)])
def test_throttling_and_passing_faults_are_tried_again(cloud, meta, hotel, fault):
    cloud.say("Oi")
    meta.faults.append(fault)
    cloud.chat.reply("Olá")
    statuses = meta.take_statuses()
    cloud.deliver(*statuses)
    hotel.wait(10)
    cloud.deliver(*statuses)
    hotel.wait(90)
    assert (cloud.heard, reply_status(), cloud.chat.status[0]) == (["Olá"], "sent", "bot")


def test_a_send_that_timed_out_is_settled_by_its_status(cloud, meta, hotel, monkeypatch):
    monkeypatch.setattr(outbound, "_TIMEOUT_SECONDS", 0.3)
    settled = threading.Event()
    meta.after_taking = lambda: settled.wait(30)
    cloud.say("Oi")
    cloud.chat.reply("Olá")
    assert "No answer" in Delivery.objects.get().error
    settled.set()
    hotel.wait(30)
    cloud.report_statuses()
    hotel.wait(120)
    assert (cloud.heard, reply_status(), cloud.chat.status[0]) == (["Olá"], "sent", "bot")
    assert Delivery.objects.get().external_id == meta.sent[0].id


@pytest.mark.parametrize("fault", [HANG_UP_AFTER_TAKING, HANG_UP_BEFORE_TAKING, Refuse(1, 500)])
def test_a_send_that_nothing_settles_is_not_repeated(cloud, meta, hotel, fault):
    cloud.say("Oi")
    meta.faults.append(fault)
    cloud.chat.reply("Olá")
    hotel.wait(120)
    assert cloud.chat.status == ("triage", "delivery_unsure")
    assert [request.json["text"]["body"] for request in meta.requests].count("Olá") == 1


@pytest.mark.parametrize("order", list(permutations(["sent", "failed"])))
def test_a_failure_stands_whatever_the_order_of_statuses(cloud, meta, order):
    cloud.say("Oi")
    cloud.chat.reply("Olá")
    for status in order:
        cloud.deliver(meta.status(meta.sent[0], status))
    assert reply_status() == "failed"


def test_the_test_number_is_answered_under_the_number_on_its_list(cloud, meta):
    meta.allowed = {"5531990000001"}
    cloud.say("Oi")
    cloud.chat.reply("Olá")
    assert cloud.heard == ["Olá"]


def test_a_long_text_is_split_at_metas_limit(cloud, meta, hotel):
    hotel.configure(split_at_characters=9000)
    cloud.say("Oi")
    send_parts(cloud, text="palavra " * 700)
    assert [len(text.split()) for text in cloud.heard] == [512, 188]


@pytest.mark.parametrize(("may_split", "count"), [(False, 1), (True, 3)])
def test_pacing_reads_and_types_and_splits_only_if_asked(cloud, meta, hotel, may_split, count):
    hotel.configure(human_pacing=True, emoji_reactions=True)
    cloud.configure(split_replies=may_split)
    asked = cloud.say("Tem garagem?")
    cloud.chat.reply(LONG)
    hotel.wait(30)
    assert set(meta.read) == {(asked, True)}
    assert [sent.type for sent in meta.sent] == ["reaction", *["text"] * count]


@pytest.mark.parametrize(
    ("options", "kind"),
    [(("Sim", "Não"), "button"), (("A", "B", "C", "D"), "list"), (("A", "b" * 72), "list"), (("A", "b" * 73), None)],
)
def test_choices_are_buttons_a_list_or_numbered_lines(cloud, meta, options, kind):
    cloud.say("Oi")
    send_parts(cloud, ChoicesPart("", options), text="Qual?")
    [sent] = meta.sent
    assert (sent.content.get("type"), sent.text[:5]) == (kind, "Qual?")
    if kind == "list":
        assert sent.content["action"]["button"] == "Ver as opções"
        row = sent.content["action"]["sections"][0]["rows"][-1]
        cloud.deliver(meta.message(BIA, "interactive", {"type": "list_reply", "list_reply": row}))
        assert Message.objects.last().text == options[-1]


def test_a_location_is_sent_as_one(cloud, meta):
    cloud.say("Oi")
    send_parts(cloud, LocationPart(-19.9, 0.0, "Hotel"))
    assert meta.sent[0].content == {"latitude": -19.9, "longitude": 0, "name": "Hotel"}


def test_the_window_runs_from_when_the_customer_wrote(cloud, meta, hotel):
    cloud.deliver(meta.from_phone(BIA, "Oi, Bia"))
    assert CHANNEL.window_closes_at(cloud.chat.row) is None
    written_at = timezone.now().replace(microsecond=0)
    on_time = meta.text(BIA, "Oi")
    late = meta.text(BIA, "Antes", timestamp=str(int(written_at.timestamp()) - 3600))
    hotel.skip(600)
    for change in (on_time, late, meta.message(BIA, "revoke", {"original_message_id": "wamid.unseen"})):
        cloud.deliver(change)
    assert CHANNEL.window_closes_at(cloud.chat.row) == written_at + timedelta(hours=24)


def test_outside_the_window_only_a_template_arrives(cloud, meta, hotel):
    meta.add_template("numbered", "Dia {{1}}, às {{2}}.")
    meta.add_template("named", "Olá, {{nome}}.", parameter_format="NAMED")
    meta.add_template("plain", "Olá.")
    cloud.say("Oi")
    cloud.chat.reply("Olá")
    hotel.skip(25 * 3600)
    send_parts(cloud, text="Ainda aí?")
    assert Delivery.objects.get(text="Ainda aí?").error.startswith("131047")
    templates = [("numbered", {"1": "3", "2": "9h\nem ponto"}), ("named", {"nome": "Bia"}), ("plain", {})]
    send_parts(cloud, *(TemplatePart(name, "pt_BR", values, "…") for name, values in templates))
    assert [sent.content.get("name") for sent in meta.sent] == [None, "numbered", "named", "plain"]


def test_only_approved_templates_that_can_be_filled_in_are_listed(cloud, meta):
    link = {"type": "BUTTONS", "buttons": [{"type": "URL", "text": "Ver", "url": "https://example.com/{{1}}"}]}
    quick = {"type": "BUTTONS", "buttons": [{"type": "QUICK_REPLY", "text": "Sim"}]}
    meta.add_template("pending", "Oi", status="PENDING")
    meta.add_template("picture", "Oi", components=[{"type": "HEADER", "format": "IMAGE"}])
    meta.add_template("link", "Oi", components=[link])
    meta.add_template("visit", "Às {{2}}, {{1}}.", components=[{"type": "HEADER", "text": "Consulta"}, quick])
    meta.add_template("named", "{{nome}} {{dia}}", language="es")
    assert CHANNEL.list_templates(cloud.inbox) == [
        MessageTemplate("visit", "pt_BR", "Consulta\n\nÀs {{2}}, {{1}}.", ("1", "2")),
        MessageTemplate("named", "es", "{{nome}} {{dia}}", ("nome", "dia")),
    ]
