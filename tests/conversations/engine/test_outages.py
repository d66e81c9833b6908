"""A database that goes away, a process that freezes and wakes, and other faults that `make chaos` seldom hits."""

import threading
from datetime import timedelta

import pytest
from django.db import InternalError, OperationalError, connection
from django.utils import timezone
from psycopg import errors

from conversations.alarms import raise_alarm
from conversations.engine import attempts
from conversations.engine.lock import locked
from conversations.models import Alarm
from plumbing import database
from plumbing.jobs import queue
from plumbing.jobs.runner import Runner
from plumbing.jobs.workers import a_worker_started_since
from tests.support import postgres
from tests.support.machine import wait_for


@pytest.fixture
def before_the_dispatch(monkeypatch):
    """Something happens once, after the run has begun."""
    build = attempts.build_briefing

    def arrange(happen):
        def build_afterwards(*arguments):
            monkeypatch.setattr(attempts, "build_briefing", build)
            happen()
            return build(*arguments)

        monkeypatch.setattr(attempts, "build_briefing", build_afterwards)

    return arrange


@pytest.mark.parametrize("cause", [errors.IdleInTransactionSessionTimeout, errors.ReadOnlySqlTransaction])
def test_an_outage_that_the_driver_calls_an_internal_error_only_postpones_the_run(hotel, before_the_dispatch, cause):
    def fail():
        raise InternalError from cause()

    before_the_dispatch(fail)
    chat = hotel.chat()
    chat.say("oi")
    hotel.wait(2)
    assert (chat.reply("Olá!"), Alarm.objects.count()) == ("accepted", 0)


def test_a_replaced_run_that_wakes_and_breaks_leaves_its_successor_alone(hotel, before_the_dispatch):
    def wake_too_late():
        hotel.skip(31)
        queue.run_due_jobs()
        raise KeyError

    before_the_dispatch(wake_too_late)
    chat = hotel.chat()
    chat.say("oi")
    assert chat.reply("Olá!") == "accepted"


def test_a_deadline_that_passes_before_the_dispatch_is_no_bug(hotel, before_the_dispatch):
    hotel.configure_agent(timeout_seconds=5)
    before_the_dispatch(lambda: hotel.skip(6))
    chat = hotel.chat()
    chat.say("oi")
    assert (chat.status, chat.dispatches, Alarm.objects.count()) == (("triage", "timeout"), [], 0)


def test_an_alarm_that_another_thread_raises_at_the_same_moment_is_one_alarm(db):
    rivals = [Alarm(kind=Alarm.Kind.PROVIDER, subject="main", raised_at=timezone.now(), seen_at=timezone.now())]

    def get_in_first(execute, sql, *rest):
        if sql.startswith("INSERT") and rivals:
            rivals.pop().save()
        return execute(sql, *rest)

    with connection.execute_wrapper(get_in_first):
        raise_alarm(Alarm.Kind.PROVIDER, "main", "HTTP 503.", now=timezone.now())
    assert (rivals, Alarm.objects.count()) == ([], 1)


@pytest.mark.parametrize("absence", ["freeze", "outage"])
def test_a_worker_that_comes_back_counts_as_a_start(transactional_db, clock, monkeypatch, absence):
    monkeypatch.setattr("plumbing.jobs.runner.POLL", timedelta(milliseconds=20))
    runner = Runner()
    look = runner._start_due_jobs

    def fail_once(now):
        runner._start_due_jobs = look
        raise OperationalError

    runner.start()
    try:
        dispatched_at = timezone.now()
        clock.shift(timedelta(seconds=1))
        assert not a_worker_started_since(dispatched_at)
        if absence == "freeze":
            clock.shift(queue.LEASE)
        else:
            runner._start_due_jobs = fail_once
        wait_for(lambda: a_worker_started_since(dispatched_at), "the worker to record its return")
    finally:
        runner.stop(grace_seconds=1)


def test_a_worker_stops_even_while_the_database_is_away(transactional_db):
    def refuse(*_):
        raise OperationalError

    runner = Runner()
    runner.start()
    with connection.execute_wrapper(refuse):
        assert runner.stop(grace_seconds=1)


@pytest.mark.django_db(transaction=True)
def test_a_frozen_process_loses_its_locks(hotel, monkeypatch):
    if not postgres.DATABASE_URL:
        pytest.skip("With SQLite there is no other process to hold up.")
    chat = hotel.chat()
    chat.post("oi")
    conversation_id, has_lock, wakes, woke_to = chat.row.pk, threading.Event(), threading.Event(), []

    def freeze():
        try:
            with locked(conversation_id, now=timezone.now()):
                monkeypatch.setattr(database, "_LONGEST_SILENCE", "1min")
                has_lock.set()
                wakes.wait(30)
        except Exception as error:
            woke_to.append(error)
        connection.close()

    monkeypatch.setattr(database, "_LONGEST_SILENCE", "500ms")
    frozen = threading.Thread(target=freeze)
    frozen.start()
    assert has_lock.wait(30)
    chat.say("alguém?")
    wakes.set()
    frozen.join()
    assert (chat.turn["text"], list(map(database.is_outage, woke_to))) == ("oi\nalguém?", [True])
