import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.models import Alarm
from plumbing.admin.display import page_url
from plumbing.signatures import verify
from tests.support.peers import Answer

pytestmark = pytest.mark.one_database


def test_the_receiver_gets_a_signed_event_with_nothing_to_pass_on(hotel, run_test):
    raise_alarm(Alarm.Kind.CHANNEL, "hotel", "HTTP 500.", now=timezone.now())
    hotel.configure(mode="paused")
    found = run_test(hotel.inbox)

    [request] = hotel.channel.requests
    verify(secret=hotel.inbox.secret, body=request.raw, headers=request.headers)
    assert request.json | {"id": ""} == {"type": "test", "id": "", "conversation": {"id": "connection-test"}}
    assert found.levels == ["ok", "ok", "warning", "warning"]
    assert "No customer's message has arrived" in found.words("warning")
    assert "Paused" in found.words("warning")
    assert not Alarm.objects.filter(cleared_at=None).exists()


@pytest.mark.parametrize(
    ("answer", "level", "advice"),
    [
        (Answer(401), "failed", "same signing secret"),
        (Answer(400), "failed", "types of event that it does not know"),
        (Answer(405), "failed", "must accept POST"),
        (Answer(200, b"<html>Our hotel</html>"), "warning", "replies will be lost"),
    ],
)
def test_a_receiver_that_is_wrong(hotel, run_test, answer, level, advice):
    hotel.channel.script = [answer]
    assert advice in run_test(hotel.inbox).words(level)


def test_the_web_chat_is_fetched_at_its_public_address(hotel, run_test, front):
    hotel.configure(channel="webchat", allowed_origins=["https://hotel.example"])
    front.script = [Answer(200, Client().get("/chat/hotel").content)]
    found = run_test(hotel.inbox)
    assert front.requests[0].path == "/chat/hotel"
    assert found.levels == ["ok", "warning", "ok"]
    assert "cannot open that address from the internet" in found.words("warning")
    assert "other than Roteiro" in run_test(hotel.inbox).words("warning")


def test_only_administrators_get_the_button_and_opening_the_page_calls_nothing(hotel, boss, sign_in):
    url = reverse("workbench:test-inbox", args=[hotel.inbox.pk])
    assert url in boss.get(page_url(hotel.inbox)).text
    assert url not in sign_in(roles=["Publisher"]).get(page_url(hotel.inbox)).text
    assert reverse("workbench:test-agent", args=[hotel.inbox.agent_id]) in boss.get(url).text
    assert not hotel.channel.requests
