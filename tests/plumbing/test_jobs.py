import threading
from datetime import timedelta

import pytest
from django.utils import timezone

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
