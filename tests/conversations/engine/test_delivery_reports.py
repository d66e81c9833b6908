"""A channel with no idempotency key, whose reports come twice, late, in any order and even before the send returns."""

from dataclasses import replace
from functools import partial

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.channels import CHANNELS
from conversations.channels.base import Incoming
from conversations.engine.delivery import confirm_delivery, find_delivery, report_failure
from conversations.engine.intake import accept_message
from conversations.engine.ownership import reply_as_staff
from conversations.models import Alarm
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.models import Worker

BUSY = OutboundError("Slow down.", is_permanent=False, is_about_one_message=True)
UNREACHABLE = OutboundError("Not on WhatsApp.", is_permanent=True, is_about_one_message=True)
BAD_TOKEN = OutboundError("The token has expired.", is_permanent=True)
VAGUE = OutboundError("Bad request.", is_permanent=True, may_have_arrived=True)
TIMEOUT = OutboundTimeout(10)


class FarEnd:
    """Each try follows the next plan: the reports made before it answers, and its answer, an error or else an id."""

    def __init__(self, hotel):
        self.hotel, self.plans, self.tries = hotel, [], []

    def send(self, inbox, outgoing):
        if outgoing.type != "message" or outgoing.author != "staff":
            return ""
        self.tries.append(outgoing.id)
        early, error = self.plans.pop(0) if self.plans else ([], None)
        for status in early:
            self.report(len(self.tries), status)
        if error:
            raise error
        return f"{outgoing.id}.{len(self.tries)}"

    def report(self, copy, status):
        uid = self.tries[copy - 1]
        delivery, now = find_delivery(self.hotel.inbox, uid=uid), timezone.now()
        if isinstance(status, OutboundError):
            report_failure(delivery, status, now=now, external_id=f"{uid}.{copy}")
        else:
            confirm_delivery(delivery, f"{uid}.{copy}", now=now, was_received=status == "delivered")

    def write(self, *plans):
        self.plans, self.tries, self.chat = list(plans), [], self.hotel.chat()
        self.chat.staff_says("Oi")
        self.message = reply_as_staff(self.chat.row.pk, "Temos vaga.", now=timezone.now(), by=None)
        self.hotel.wait()

    def end(self):
        self.hotel.wait(100)
        self.message.refresh_from_db()
        return self.message.status, len(self.tries), self.chat.row.triage_reason


@pytest.fixture
def far_end(hotel, monkeypatch):
    far_end = FarEnd(hotel)
    monkeypatch.setitem(CHANNELS, "webhook", replace(CHANNELS["webhook"], send=far_end.send, drops_repeats=False))
    return far_end


@pytest.mark.parametrize("error", [TIMEOUT, VAGUE])
def test_a_send_with_no_clear_end_is_settled_by_a_status_or_else_by_staff(far_end, error):
    far_end.write(([], error))
    far_end.hotel.wait(30)
    far_end.report(1, "sent")
    assert far_end.end() == ("sent", 1, "")
    far_end.write(([], error))
    assert far_end.end() == ("failed", 1, "delivery_unsure")
    far_end.report(1, "sent")
    assert far_end.end()[:2] == ("sent", 1)


def test_the_wait_for_a_status_starts_again_after_a_restart(far_end, hotel):
    far_end.write(([], TIMEOUT))
    hotel.skip(300)
    Worker.objects.create(name="restarted", started_at=timezone.now(), seen_at=timezone.now())
    hotel.wait(30)
    far_end.report(1, "sent")
    assert far_end.end() == ("sent", 1, "")


def test_giving_it_back_does_not_repeat_a_reply_that_may_have_arrived(hotel, monkeypatch):
    def send(inbox, outgoing):
        if outgoing.author == "agent":
            raise TIMEOUT
        return ""

    monkeypatch.setitem(CHANNELS, "webhook", replace(CHANNELS["webhook"], send=send, drops_repeats=False))
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Olá!")
    hotel.wait(70)
    assert chat.status == ("triage", "delivery_unsure")
    chat.act("release")
    assert len(chat.dispatches) == 1


def test_a_late_echo_settles_it_by_its_text_and_takes_nothing(far_end, hotel):
    far_end.write(([], TIMEOUT))
    hotel.wait(300)
    echo = Incoming(id="e1", conversation_id=far_end.chat.id, sender_id="us", role="staff", text="Temos vaga.")
    assert not accept_message(hotel.inbox, echo, now=timezone.now())
    assert far_end.end()[:2] == ("sent", 1)
    assert find_delivery(hotel.inbox, external_id="e1", uid="\0no uuid").message == far_end.message


@pytest.mark.parametrize("is_a_status", [False, True])
@pytest.mark.parametrize(("error", "alarms"), [(UNREACHABLE, 0), (BAD_TOKEN, 1)])
def test_only_a_failure_that_concerns_everyone_raises_the_alarm(far_end, error, alarms, is_a_status):
    far_end.write(([error], None) if is_a_status else ([], error))
    assert far_end.end() == ("failed", 1, "delivery_failed")
    assert Alarm.objects.filter(kind="channel", cleared_at=None).count() == alarms


def test_one_customers_throttle_raises_no_alarm_however_long_it_lasts(far_end, hotel):
    far_end.write(*[([BUSY], None)] * 40)
    hotel.wait(900)
    assert far_end.end()[::2] == ("failed", "delivery_failed")
    assert not Alarm.objects.exists()


# What really becomes of a copy, as the statuses that may be reported of it.
FATES = {"arrives": ["sent", "delivered"], "bounces": ["sent", UNREACHABLE], "is throttled": ["sent", BUSY]}
FATES["arrives on one device"] = ["sent", "delivered", UNREACHABLE]


@st.composite
def copies(draw):
    fate = draw(st.sampled_from([*FATES, "is refused", "is lost"]))
    if fate not in FATES:
        return fate, [], [], BUSY if fate == "is refused" else TIMEOUT
    statuses = draw(st.permutations(FATES[fate] + draw(st.lists(st.sampled_from(FATES[fate]), max_size=2))))
    cut = draw(st.integers(0, len(statuses)))
    return fate, statuses[:cut], statuses[cut:], draw(st.sampled_from([None, TIMEOUT, VAGUE]))


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(copies(), min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_in_any_order_nothing_is_doubled_and_the_status_ends_true(far_end, planned, random):
    planned = [*planned, ("arrives", [], ["delivered"], None)]
    far_end.write(*[(early, error) for _fate, early, _late, error in planned])
    pending, seen = [], 0
    while True:
        for copy in range(seen + 1, (seen := len(far_end.tries)) + 1):
            pending += [partial(far_end.report, copy, status) for status in planned[copy - 1][2]]
        if pending:
            pending.pop(random.randrange(len(pending)))()
            far_end.hotel.wait(random.choice([0, 0, 5, 70]))
        elif far_end.end()[1] == seen:
            break
    status, tries, reason = far_end.end()
    *earlier, last = [fate for fate, *_rest in planned[:tries]]
    assert set(earlier) <= {"is refused", "is throttled"}  # Only what surely failed is sent again.
    assert last not in ("is refused", "is throttled")
    assert status == ("sent" if last.startswith("arrives") else "failed")
    assert status == "sent" or reason in ("delivery_failed", "delivery_unsure")
    far_end.chat.act("resolve")
