import pytest
from rest_framework.throttling import SimpleRateThrottle

from conversations.models import Message
from tests.connectors.webchat.visitor import Visitor

pytestmark = pytest.mark.one_database


@pytest.fixture(autouse=True)
def low_rates(monkeypatch):
    rates = {"chat_visitor": "2/minute", "chat_address": "3/hour", "chat_reading": "5/minute"}
    monkeypatch.setattr(SimpleRateThrottle, "THROTTLE_RATES", rates)


def test_a_hasty_visitor_is_told_to_wait_and_can_still_read(hotel, visitor):
    SimpleRateThrottle.THROTTLE_RATES.update(chat_address="300/hour")
    *_accepted, refused = (visitor.post("Hello") for _try in range(3))
    assert (refused.status_code, refused.json()["error"]["code"], refused["Retry-After"]) == (429, "throttled", "60")
    assert len(visitor.lines) == Message.objects.count() == 2
    hotel.skip(61)
    assert visitor.post("Hello").status_code == 202


def test_refused_messages_do_not_use_up_the_shared_allowance(hotel, visitor):
    assert [visitor.post("Hello").status_code for _try in range(5)] == [202, 202, 429, 429, 429]
    assert Visitor(hotel).post("Hello").status_code == 202


@pytest.mark.parametrize(
    ("address", "elsewhere"),
    [("192.0.2.1", "192.0.2.2"), ("2001:db8::{}", "2001:db8:0:1::1"), ("::ffff:192.0.2.1", "::ffff:192.0.2.2")],
)
def test_new_tokens_do_not_lift_the_limit_on_an_address(hotel, address, elsewhere):
    statuses = [Visitor(hotel, address.format(number)).post("Hello").status_code for number in range(4)]
    assert statuses == [202, 202, 202, 429]
    assert Visitor(hotel, elsewhere).post("Hello").status_code == 202


@pytest.mark.parametrize(("proxies", "last_status"), [(0, 429), (1, 202)])
def test_a_forwarded_address_counts_only_behind_a_proxy(hotel, settings, proxies, last_status):
    settings.REST_FRAMEWORK = {**settings.REST_FRAMEWORK, "NUM_PROXIES": proxies}
    responses = [Visitor(hotel).post("Hello", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(4)]
    assert responses[-1].status_code == last_status


def test_reading_and_new_tokens_are_limited_apart(hotel, visitor):
    assert [visitor.poll().status_code for _try in range(4)] == [200, 200, 200, 429]
    other = Visitor(hotel)
    assert [visitor.client.post("/chat/hotel/visitors").status_code for _try in range(4)] == [201, 201, 201, 429]
    assert other.poll().status_code == 200


def accepted(visitor, tries):
    return [visitor.post("Hello").status_code for _try in range(tries)].count(202)


def test_noisy_visitors_leave_the_other_guests_on_their_wifi_an_allowance(hotel):
    SimpleRateThrottle.THROTTLE_RATES.update(chat_visitor="100/minute", chat_address="30/hour")
    assert [accepted(Visitor(hotel), 20) for _visitor in range(4)] == [2 + 15, 2 + 15, 2, 2]


def test_one_machine_cannot_make_visitors_without_end(hotel):
    SimpleRateThrottle.THROTTLE_RATES.update(chat_address="15/hour", chat_reading="1200/minute")
    assert sum(accepted(Visitor(hotel), 1) for _visitor in range(80)) == 5 * 15


def test_a_visitor_who_polls_without_pause_leaves_the_others_reading(hotel, visitor):
    SimpleRateThrottle.THROTTLE_RATES.update(chat_reading="30/minute")
    assert [visitor.poll().status_code for _try in range(40)][-1] == 429
    assert Visitor(hotel).poll().status_code == 200
