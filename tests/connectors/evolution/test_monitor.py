import pytest

from connectors.evolution.monitor import MONITOR_JOB
from conversations.models import Alarm
from plumbing.models import Job


@pytest.fixture
def in_use(evolution):
    evolution.say("Tem garagem?")
    evolution.reply("Temos garagem coberta.")


def test_a_logout_raises_an_alarm_at_once_and_pairing_clears_it(evolution, server, boss):
    server.log_out()
    evolution.settle()
    assert "phone is disconnected" in boss.get("/admin/").text

    server.pair()
    evolution.settle()
    assert evolution.alarms == []


def test_a_drop_with_no_event_is_found_by_polling_unless_it_is_brief(evolution, server, in_use):
    for state, seconds, alarms in [
        ("connecting", 125, []),
        ("open", 60, []),
        ("connecting", 125, []),
        ("connecting", 60, ["disconnected"]),
        ("open", 60, []),
        ("close", 60, ["disconnected"]),
    ]:
        server.state = state
        evolution.settle(seconds)
        assert evolution.alarms == alarms


def test_an_evolution_that_does_not_answer_raises_the_alarm_with_the_cause(evolution, server, in_use):
    server.needs_licence = True

    evolution.settle(200)

    assert "licen" in Alarm.objects.get(kind="disconnected").detail


def test_a_late_event_is_put_right_by_the_next_poll(evolution, server):
    server.log_out()
    server.pair()
    server.pending.reverse()

    evolution.settle(11)

    assert evolution.alarms == []


def test_an_inbox_that_is_being_set_up_raises_no_alarm(evolution, server):
    server.state = "close"

    evolution.settle(300)

    assert evolution.alarms == []


def test_a_change_of_channel_ends_the_polling_and_the_alarm(evolution, server, hotel):
    server.log_out()
    evolution.settle()
    hotel.configure(channel="webchat")

    evolution.settle(61)

    assert (evolution.alarms, Job.objects.filter(kind=MONITOR_JOB).exists()) == ([], False)
