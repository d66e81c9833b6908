import pytest
from django.utils import timezone

from connectors.chatwoot import outbound
from conversations.channels import CHANNELS
from conversations.engine.delivery import retry_delivery
from conversations.engine.ownership import reply_as_staff
from conversations.models import Alarm, Delivery
from tests.support.peers import HANG, Answer
from tests.workbench.admin.pages import read

pytestmark = pytest.mark.one_database


def asked(chatwoot, channel="Whatsapp"):
    thread = chatwoot.thread(channel)
    thread.say("Tem garagem?")
    return thread


def test_markdown_is_left_to_chatwoot_except_for_a_bridge(chatwoot):
    native, bridged = asked(chatwoot), asked(chatwoot, "Api")
    for thread in (native, bridged):
        thread.reply("Temos **garagem**.")
        assert thread.row.state == "bot"
    assert (native.sent(), bridged.sent()) == (["Temos **garagem**."], ["Temos *garagem*."])


def test_a_long_reply_fits_the_channel_and_its_parts_leave_apart(chatwoot):
    thread = asked(chatwoot, "Instagram")
    text = " ".join(["A garagem fica ao lado da recepção."] * 40)
    thread.reply(text)
    first, second = thread.messages[1:]
    assert (" ".join(thread.sent()), len(first["content"]) <= 1000) == (text, True)
    assert second["received_at"] - first["received_at"] >= 2


def test_a_held_reply_goes_in_a_private_note_and_no_template_runs(chatwoot):
    thread = asked(chatwoot)
    for _attempt in range(2):
        thread.reply("Custa R$ 999,00.")
    assert "R$ 999,00" in thread.sent(private=True)[0]
    assert "999" not in "".join(thread.sent())
    text = "Use {{contact.email}} e `{% endraw %}{{{x}}}`"
    reply_as_staff(thread.row.pk, text, now=timezone.now(), by=None)
    chatwoot.settle()
    assert thread.sent()[-1].replace("\u2060", "") == text.replace("`", "\\`")


def test_what_staff_type_is_escaped_only_where_chatwoot_reads_markdown(chatwoot):
    chatwoot.hotel.configure(format="markdown")
    native, bridged = asked(chatwoot), asked(chatwoot, "Api")
    for thread in (native, bridged):
        reply_as_staff(thread.row.pk, "> 3 noites: _Sol_", now=timezone.now(), by=None)
    chatwoot.settle()
    assert (native.sent(), bridged.sent()) == ([r"\> 3 noites: \_Sol\_"], ["> 3 noites: _Sol_"])


def test_labels_are_merged_in_both_directions(chatwoot):
    thread = asked(chatwoot)
    thread.labels = ["vip"]  # No webhook has shown it.
    thread.tool("add_label", label="Chegada Tardia!")
    chatwoot.settle()
    assert thread.labels == ["vip", "chegada_tardia"]
    assert sorted(thread.row.labels.names()) == ["Chegada Tardia!", "vip"]
    calls = len(chatwoot.calls)
    thread.set_labels(["vip", "pagou"])
    chatwoot.settle()
    assert (sorted(thread.row.labels.names()), len(chatwoot.calls)) == (["pagou", "vip"], calls)


def test_typing_and_labels_never_hold_up_a_reply_or_raise_an_alarm(any_chatwoot):
    any_chatwoot.hotel.configure(human_pacing=True)
    any_chatwoot.faults["labels"] = [lambda handle: Answer(503)]
    thread = asked(any_chatwoot)
    thread.tool("add_label", label="garagem")
    thread.reply("Temos garagem.")
    assert (thread.sent(), thread.labels, Alarm.objects.count()) == (["Temos garagem."], [], 0)
    assert ("toggle_typing_status" in any_chatwoot.calls) != any_chatwoot.is_old
    assert list(thread.row.labels.names()) == ["garagem"]


@pytest.mark.both_databases
def test_a_timed_out_send_is_settled_by_its_echo(chatwoot, monkeypatch):
    monkeypatch.setattr(outbound, "_TIMEOUT_SECONDS", 2)
    chatwoot.faults["messages"] = [lambda handle: handle() and HANG]
    thread = asked(chatwoot)
    thread.reply("Temos garagem.")
    chatwoot.settle(600)
    assert (thread.sent(), thread.row.state) == (["Temos garagem."], "bot")
    assert thread.row.messages.last().status == "sent"


@pytest.mark.parametrize(
    ("status", "outcome"),
    [(504, ("triage", "delivery_unsure")), (422, ("triage", "delivery_failed")), (429, ("bot", None))],
)
def test_only_what_surely_did_not_arrive_is_sent_again(chatwoot, status, outcome):
    chatwoot.faults["messages"] = [lambda handle: Answer(status, {"error": "No."})]
    thread = asked(chatwoot)
    thread.reply("Temos garagem.")
    chatwoot.settle(120)
    assert (thread.status, thread.sent().count("Temos garagem.")) == (outcome, status == 429)
    assert Alarm.objects.filter(kind="channel").exists() == (status != 429)


def test_a_refused_token_raises_an_alarm_that_says_what_to_change(chatwoot):
    thread = asked(chatwoot)
    chatwoot.token = "reset"
    thread.reply("Temos garagem.")
    assert thread.status == ("triage", "delivery_failed")
    assert "Cole de novo o token de acesso" in Alarm.objects.get(cleared_at=None).detail


def test_a_failure_reported_later_reopens_triage_and_does_not_count_against_the_retry(chatwoot):
    thread = asked(chatwoot)
    thread.reply("Temos garagem.")
    thread.fail(thread.messages[-1], "131026: Message undeliverable")
    report = list(chatwoot.queue)
    chatwoot.settle()
    delivery = Delivery.objects.get(status="failed")
    assert (thread.status, thread.there) == (("triage", "delivery_failed"), "open")
    assert delivery.error == "131026: Message undeliverable"
    explain = CHANNELS["chatwoot"].explain_failure
    assert ("could not reach this customer" in explain(delivery.error), explain("HTTP 500. 131026")) == (True, "")
    retry_delivery(delivery, now=timezone.now())
    chatwoot.deliver(report)
    chatwoot.settle()
    chatwoot.deliver(report)
    delivery.refresh_from_db()
    assert (delivery.status, thread.sent().count("Temos garagem.")) == ("sent", 2)


def test_staff_read_a_place_a_card_and_the_reason_for_a_failure_in_words(chatwoot, boss):
    thread = chatwoot.thread()
    place = {"file_type": "location", "coordinates_lat": 0, "coordinates_long": -46.6}
    card = {"file_type": "contact", "fallback_title": "+5511900000001", "meta": {"firstName": "Rui"}}
    thread.say("tem garagem?", attachments=[place, card])
    thread.reply("Temos garagem.")
    thread.fail(thread.messages[-1], "131047: Re-engagement message")
    chatwoot.settle()
    page = read(boss, thread.row)
    for words in ("Location 0, -46.6", "Rui +5511900000001", "had not written for 24 hours"):
        assert words in page


def test_staff_see_that_the_window_has_closed_and_a_reply_after_it_comes_back(chatwoot, boss):
    thread, widget = chatwoot.thread(), chatwoot.thread("WebWidget")
    for one in (thread, widget):
        one.say("quero falar com um atendente")
    chatwoot.hotel.skip(23 * 3600)
    assert "24-hour window" not in read(boss, thread.row)
    chatwoot.hotel.skip(3600)
    assert "24-hour window" in read(boss, thread.row)
    assert "will not arrive" not in read(boss, widget.row)
    thread.can_reply = False
    reply_as_staff(thread.row.pk, "Bom dia!", now=timezone.now(), by=None)
    chatwoot.settle()
    assert thread.status == ("triage", "delivery_failed")
    thread.say("Oi?")
    assert "24-hour window" not in read(boss, thread.row)
