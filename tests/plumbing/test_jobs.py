import threading
from datetime import timedelta
from queue import SimpleQueue

import pytest
from django.utils import timezone

from benchmarks.stage.machine import wait_for
from plumbing.jobs import queue
from plumbing.jobs.runner import Runner
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job, Worker


@pytest.fixture
def register(transactional_db, monkeypatch):
    return lambda name, run, lane="timers": monkeypatch.setitem(queue.JOB_KINDS, name, queue.JobKind(lane, run))


def test_a_job_scheduled_while_it_runs_runs_again_but_never_beside_itself(register, clock):
    runs = []

    def run(lease):
        runs.append(lease.token)
        if len(runs) == 1:
            queue.schedule("chore", 1, at=timezone.now())
            assert not queue.claimable(timezone.now()).exists()

    register("chore", run)
    queue.schedule("chore", 1, at=timezone.now())
    queue.run_due_jobs()
    assert (len(set(runs)), Job.objects.count()) == (2, 0)


def test_a_lost_lease_cannot_finish_the_job(register, clock):
    register("chore", lambda lease: None)
    queue.schedule("chore", 1, at=timezone.now())
    old = queue.claim(Job.objects.get(), now=timezone.now())
    clock.shift(queue.LEASE)
    new = queue.claim(Job.objects.get(), now=timezone.now())
    queue.execute(old)
    assert (old.is_held(), new.is_held()) == (False, True)


def test_a_job_that_keeps_crashing_waits_longer_each_time(register, clock):
    register("chore", lambda lease: 1 / 0)
    queue.schedule("chore", 1, at=timezone.now())
    pauses = []
    for _ in range(3):
        queue.run_due_jobs()
        pauses.append(Job.objects.get().due_at - timezone.now())
        clock.shift(pauses[-1])
    assert [pause.seconds for pause in pauses] == [1, 2, 4]


def test_a_full_lane_starves_no_other_and_stopping_frees_what_is_unfinished(register, settings):
    settings.JOB_LANES = {"timers": 1, "deliveries": 1, "agents": 2}
    let_go, delivered = threading.Event(), threading.Event()
    register("slow", lambda lease: let_go.wait(30), lane="agents")
    register("quick", lambda lease: delivered.set(), lane="deliveries")
    for subject_id in range(80):
        queue.schedule("slow", subject_id, at=timezone.now())
    queue.schedule("quick", 1, at=timezone.now())

    runner = Runner()
    runner.start()
    try:
        assert delivered.wait(30)
        assert Job.objects.filter(kind="slow").exclude(lease_token=None).count() == 2
    finally:
        all_finished = runner.stop(grace_seconds=0.2)
        freed = queue.claimable(timezone.now()).filter(kind="slow").count()
        let_go.set()
        for pool in runner._pools.values():
            pool.shutdown()
    assert (all_finished, freed, Worker.objects.count()) == (False, 80, 0)


def test_health_needs_a_live_worker_that_keeps_up(client, db, clock):
    def health():
        return client.get("/healthz/work").status_code

    assert health() == 503
    announce_worker(now=timezone.now())
    assert health() == 200
    queue.schedule("chore", 1, at=timezone.now() - timedelta(minutes=5))
    assert health() == 503
    Job.objects.all().delete()
    clock.shift(queue.LEASE)
    assert health() == 503


@pytest.fixture
def without_polls(transactional_db, monkeypatch):
    """A runner whose poller has ended, so that a test decides when it looks."""
    monkeypatch.setattr(Runner, "_poll", lambda runner: None)
    (runner := Runner()).start()
    yield runner
    assert runner.stop(grace_seconds=5)


def test_a_due_job_starts_with_no_poll_and_a_later_one_waits(register, without_polls):
    ran = queue_of_runs(register)
    queue.schedule("chore", 1, at=timezone.now() + timedelta(minutes=1))
    queue.schedule("chore", 2, at=timezone.now())
    assert ran.get(timeout=10) == 2
    assert Job.objects.get(subject_id=1).lease_token is None


def test_a_new_job_does_not_overtake_one_that_waits_for_a_thread(register, settings, request):
    settings.JOB_LANES = settings.JOB_LANES | {"timers": 1}
    runner, may_end = request.getfixturevalue("without_polls"), threading.Event()
    ran = queue_of_runs(register, may_end)
    queue.schedule("chore", 1, at=timezone.now())
    queue.schedule("chore", 2, at=timezone.now())
    runner._start_due_jobs(timezone.now())
    may_end.set()
    wait_for(lambda: not runner._held["timers"], "the thread to be free")
    queue.schedule("chore", 3, at=timezone.now())
    runner._start_due_jobs(timezone.now())
    assert [ran.get(timeout=10), ran.get(timeout=10)] == [1, 2]


def queue_of_runs(register, may_end=None):
    ran = SimpleQueue()
    register("chore", lambda lease: (ran.put(lease.subject_id), may_end and may_end.wait(10)))
    return ran
