"""A far end that hangs holds up only the customers who need it."""

import threading
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Agent, Inbox, ToolCall
from plumbing.fair_shares import may_take_thread
from plumbing.jobs import queue
from plumbing.jobs.queue import find_due_jobs
from plumbing.jobs.runner import Runner
from plumbing.models import Job
from scenarios.models import CustomTool, Provider
from tests.support.hotel import make_scenario
from tests.support.machine import wait_for
from tests.support.peers import completion, running_peer


@contextmanager
def hanging_peer(runners=1):
    """Runs the jobs on threads meanwhile. No time-out is near, so a reply can only come beside the hanging calls."""
    let_go, started = threading.Event(), [Runner() for _ in range(runners)]
    with running_peer() as peer:
        peer.otherwise = lambda request: let_go.wait() and None
        try:
            for runner in started:
                runner.start()
            yield peer
        finally:
            let_go.set()
            for runner in started:
                runner.stop(grace_seconds=30)


@pytest.fixture
def model(hotel, settings, monkeypatch):
    monkeypatch.setattr("connectors.webhook.channel._TIMEOUT_SECONDS", 600)
    settings.JOB_LANES = {"timers": 1, "alerts": 1, "deliveries": 2, "agents": 2}
    with running_peer() as peer:
        peer.otherwise = completion("Olá!")
        hotel.configure(agent=llm_agent("good", peer.url))
        yield peer


def llm_agent(slug, url):
    provider = Provider.objects.create(slug=slug, name=slug, base_url=url, model="m", timeout_seconds=300)
    return Agent.objects.create(slug=slug, name=slug, kind="llm", provider=provider, timeout_seconds=600)


def copy_inbox(hotel, slug, **fields):
    inbox = Inbox.objects.get(pk=hotel.inbox.pk)
    inbox.pk, inbox.slug = None, slug
    for name, value in fields.items():
        setattr(inbox, name, value)
    inbox.save()
    return inbox


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("far_end", "runners"), [("channel", 1), ("channel", 2), ("provider", 1)])
def test_inboxes_whose_far_end_hangs_leave_threads_for_another(hotel, model, far_end, runners):
    with hanging_peer(runners) as stuck:
        fields = {"delivery_url": stuck.url} if far_end == "channel" else {"agent": llm_agent("stuck", stuck.url)}
        for inbox in [copy_inbox(hotel, f"stuck-{number}", **fields) for number in range(3)]:
            for _ in range(4):
                hotel.chat(inbox=inbox).post("oi")
        wait_for(lambda: len(stuck.requests) >= 2 * runners, "the lane to fill")
        chat = hotel.chat()
        chat.post("oi")
        wait_for(chat.heard, "the reply")
        assert len(stuck.requests) <= 4 * runners


@pytest.mark.django_db(transaction=True)
def test_a_hanging_tool_leaves_threads_for_the_other_customers_of_its_inbox(hotel, model, settings):
    def play(request):
        last = request.json["messages"][-1]
        return completion(calls=[("stock", {})]) if "estoque" in last["content"] else completion("Olá!")

    settings.JOB_LANES["agents"], model.otherwise = 16, play
    with hanging_peer() as stuck:
        CustomTool.objects.create(slug="stock", name="Stock", description="Lists.", url=stuck.url, timeout_seconds=45)
        hotel.inbox.tools.add(CustomTool.objects.get())
        hotel.configure(default_scenario=make_scenario("shop", tools=["stock"]))
        for _ in range(17):
            hotel.chat().post("tem estoque?")
        wait_for(lambda: ToolCall.objects.filter(error__contains="too many calls").count() == 9, "the refusals")
        chat = hotel.chat()
        chat.post("oi")
        wait_for(chat.heard, "the reply")
        assert ToolCall.objects.filter(status="started").count() == 8


@given(st.lists(st.sampled_from("abcde"), max_size=200), st.integers(1, 20))
def test_a_newcomer_always_gets_a_thread_and_the_total_is_bounded(askers, size):
    held = Counter()
    for group in askers:
        held[group] += may_take_thread(group, held, size=size)
    assert may_take_thread("new", held, size=size)
    assert held.total() <= sum(-(-size // groups) for groups in range(1, 6))


def pile_up(subjects):
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.bulk_create(Job(kind="chore", subject_id=one, group="chore:1", due_at=long_ago) for one in subjects)


def work_of_a_look():
    """SQLite's steps, or the rows that PostgreSQL read."""
    if connection.vendor == "sqlite":
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        jobs, _cut_short = find_due_jobs(timezone.now())
        connection.connection.set_progress_handler(None, 0)
        return len(steps), jobs
    read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'plumbing_job'"
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE plumbing_job")
        [before] = cursor.execute(read).fetchone()
        jobs, _cut_short = find_due_jobs(timezone.now())
        return cursor.execute(read).fetchone()[0] - before, jobs


def test_a_pile_hides_no_other_group_and_makes_a_look_no_dearer(db, clock):
    queue.schedule("chore", -1, at=timezone.now(), owner_id=2)
    pile_up(range(500))
    few, _jobs = work_of_a_look()
    pile_up(range(500, 5000))
    many, jobs = work_of_a_look()
    assert (0 < many <= few + 2, jobs[-1].subject_id) == (True, -1)


def test_a_pile_is_worked_off_without_waiting_for_the_next_poll(transactional_db, monkeypatch, settings):
    monkeypatch.setattr("plumbing.jobs.runner.POLL", timedelta(hours=1))
    monkeypatch.setitem(queue.JOB_KINDS, "chore", queue.JobKind("agents", lambda lease: None))
    pile_up(range(100))
    (runner := Runner()).start()
    try:
        wait_for(lambda: not Job.objects.exists(), "the pile to go")
    finally:
        assert runner.stop(grace_seconds=5)
