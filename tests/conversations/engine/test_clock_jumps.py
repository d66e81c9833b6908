"""A clock that jumps deletes nothing early and leaves nobody waiting."""

from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Message
from plumbing.clock import confirmed_time, record_time
from plumbing.jobs.queue import JOB_KINDS, JobKind, run_due_jobs, schedule
from plumbing.jobs.runner import Runner
from plumbing.models import Job
from tests.support.machine import wait_for
from tests.support.peers import Answer, running_peer
from tests.workbench.alerts.test_alerts import add_recipient

HOUR, DAY, YEAR = 3600, 24 * 3600, 365 * 24 * 3600


class Server:
    """Reads the clock and runs jobs as a runner's loop does."""

    def __init__(self, hotel):
        self.hotel = hotel
        self.restart()

    def restart(self):
        self.previous = None
        self.step(0)

    def step(self, seconds):
        self.hotel.skip(seconds)
        record_time(now := timezone.now(), previous=self.previous)
        self.previous = now
        run_due_jobs()

    def run_for(self, seconds, *, step=10):
        for _ in range(seconds // step):
            self.step(step)


@pytest.fixture
def server(hotel):
    return Server(hotel)


def answered_chat(hotel, *, retention_days):
    hotel.inbox.retention_days = retention_days
    hotel.inbox.save()
    chat = hotel.chat()
    chat.say("tem garagem?")
    chat.reply("Temos.")
    return chat


def test_a_moment_a_year_ahead_deletes_and_resolves_nothing_and_retention_keeps_its_day(hotel, server):
    chat = answered_chat(hotel, retention_days=1)
    chat.staff_says("Aqui é o Rui.")
    server.step(YEAR)
    server.run_for(10)
    server.step(-YEAR)
    server.run_for(20)
    assert (Message.objects.count(), chat.row.state) == (3, "human")
    assert Job.objects.latest("due_at").due_at < timezone.now() + timedelta(days=2)

    server.run_for(DAY + 2 * HOUR, step=90)
    assert not Message.objects.exists()


def test_nor_does_it_give_the_bot_a_customer_who_writes_to_staff_just_then(hotel, server):
    chat = answered_chat(hotel, retention_days=None)
    chat.staff_says("Aqui é o Rui.")
    server.step(YEAR)
    chat.say("obrigada, Rui")
    assert (chat.row.state, len(chat.dispatches)) == ("human", 1)


def test_time_spent_switched_off_counts_once_the_clock_has_kept_to_it(hotel, server):
    chat = answered_chat(hotel, retention_days=30)
    hotel.skip(60 * DAY)
    server.restart()
    server.run_for(1800, step=90)
    assert (Message.objects.count(), chat.row.state) == (2, "resolved")
    server.run_for(DAY + HOUR, step=90)
    assert not Message.objects.exists()


def test_a_jump_is_doubted_before_any_process_has_noticed_it(hotel, server):
    before = timezone.now()
    hotel.skip(YEAR)
    assert confirmed_time(timezone.now()) - before < timedelta(minutes=2)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_an_hour_back_keeps_every_wait_as_long_as_it_was(hotel, server, is_restarted):
    hotel.configure(debounce_seconds=5)
    unanswered, unsent, typing = hotel.chat(), hotel.chat(), hotel.chat()
    unanswered.say("tem sauna?")
    unsent.say("tem garagem?")
    server.run_for(10)
    hotel.channel.script = [Answer(503)]
    unsent.reply("Temos.")
    typing.say("bom dia")
    assert (unsent.heard(), typing.dispatches) == ([], [])

    hotel.skip(-HOUR)
    if is_restarted:
        server.restart()
    server.run_for(20)
    assert (unsent.heard(), len(typing.dispatches), unanswered.status) == (["Temos."], 1, ("bot", None))
    unsent.say("e piscina?")
    server.run_for(40)
    assert (len(unsent.dispatches), unanswered.status) == (2, ("triage", "timeout"))


def test_alerts_do_not_wait_for_the_clock_to_catch_up(hotel, server):
    with running_peer() as hook:
        add_recipient(hook, topics=["triage"])
        for _ in range(2):
            hotel.chat().say("quero falar com um atendente")
            server.run_for(40)
            server.step(-HOUR)
        assert len(hook.accepted()) == 2


def test_a_runner_notices_by_itself(transactional_db, clock, monkeypatch):
    runs = []
    monkeypatch.setitem(JOB_KINDS, "chore", JobKind("timers", runs.append))
    schedule("chore", 1, at=timezone.now() + timedelta(seconds=5))
    runner = Runner(lanes=["timers"])
    runner.start()
    try:
        clock.shift(-HOUR)
        wait_for(lambda: Job.objects.get(kind="chore").due_at < timezone.now() + timedelta(minutes=1), "the move", 30)
        clock.shift(5)
        wait_for(lambda: runs, "the job", 30)
    finally:
        runner.stop(grace_seconds=5)
    assert len(runs) == 1
