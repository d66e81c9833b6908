"""Runs due jobs on threads of this process."""

import logging
import sys
import threading
import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from plumbing.clock import is_in_the_future, record_time
from plumbing.database import autocommit_writes, is_outage, release_connection, unflushed_writes
from plumbing.fair_shares import may_take_thread
from plumbing.jobs import queue
from plumbing.jobs.queue import claimable_at, find_due_jobs, find_lapsed_jobs
from plumbing.jobs.wakeups import POLL, lanes_run_here, starters, work_changed
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job, Worker
from plumbing.outages import record_outage, record_recovery

logger = logging.getLogger(__name__)

_RENEWAL = queue.LEASE / 3


class Runner:
    def __init__(self, *, lanes: Collection[str] = (), only: Q | None = None) -> None:
        """It runs every lane unless some are named. One that takes `only` some jobs does not count as a worker."""
        self._only = only
        self._worker: Worker | None = None
        self._renewed_at = timezone.now()
        self._sought_lapsed_at = self._renewed_at - POLL
        self._was_cut_off = False
        self._lanes: dict[str, int] = {lane: settings.JOB_LANES[lane] for lane in lanes or settings.JOB_LANES}
        # A pool starts threads as they are needed, and `may_take_thread` is what limits them.
        self._pools = {lane: ThreadPoolExecutor(sys.maxsize, f"job-{lane}") for lane in self._lanes}
        self._held: dict[str, Counter[str]] = {lane: Counter() for lane in self._lanes}  # Threads, by group.
        self._backlogged: set[str] = set()  # Lanes in which the last poll left a due job waiting.
        self._running: set[queue.Lease] = set()
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._poller = threading.Thread(target=self._poll, name="job-poller", daemon=True)

    def start(self) -> None:
        if self._only is None:
            record_time(timezone.now(), previous=None)
            with autocommit_writes():
                self._worker = announce_worker(now=timezone.now(), lanes=list(self._lanes))
            starters.update(dict.fromkeys(self._lanes, self._start_if_next))
        lanes_run_here.update(self._lanes)
        self._poller.start()

    def stop(self, *, grace_seconds: float) -> bool:
        """Let running jobs finish, then free the leases of any that have not. Says whether all finished."""
        self._stopping.set()
        lanes_run_here.difference_update(self._lanes)
        if self._only is None:
            starters.clear()
        work_changed.set()
        self._poller.join()
        with self._changed:
            all_finished = self._changed.wait_for(lambda: not any(self._held.values()), grace_seconds)
        try:
            queue.extend(self._leases(), until=timezone.now())
            if self._worker:
                with autocommit_writes():
                    self._worker.delete()
        except Exception:  # The process must end all the same.
            logger.exception("Could not free the leases, which will run out by themselves")
        for pool in self._pools.values():
            pool.shutdown(wait=all_finished)
        return all_finished

    def _poll(self) -> None:
        while not self._stopping.is_set():
            work_changed.clear()
            try:
                self._renew(timezone.now())
                next_look = self._start_due_jobs(timezone.now())
            except Exception as error:
                logger.exception("Could not look for due jobs")
                if is_outage(error):
                    self._was_cut_off = True
                    record_outage(error)
                connection.close()
                time.sleep(POLL.total_seconds())
                continue
            record_recovery()
            work_changed.wait(min(next_look - timezone.now(), POLL).total_seconds())
        connection.close()

    def _renew(self, now: datetime) -> None:
        was_away = self._was_cut_off or now - self._renewed_at > 2 * _RENEWAL
        if abs(now - self._renewed_at) < _RENEWAL and not was_away:
            return
        if self._worker:
            record_time(now, previous=self._renewed_at)
        queue.extend(self._leases(), until=now + queue.LEASE)
        if self._worker:
            with autocommit_writes():
                self._worker.seen_at, self._worker.started_at = now, min(self._worker.started_at, now)
                if was_away or is_in_the_future(self._worker.recovered_at or now, now=now):
                    self._worker.recovered_at = now
                self._worker.save()
        self._renewed_at, self._was_cut_off = now, False

    def _start_due_jobs(self, now: datetime) -> datetime:
        """Claim only what a thread can start at once. Returns when to look again."""
        jobs, cut_short = self._find_jobs(now)
        next_look, backlogged = now + POLL, set()
        for job in sorted(jobs, key=claimable_at):
            if job.kind not in queue.JOB_KINDS or (lane := queue.JOB_KINDS[job.kind].lane) not in self._lanes:
                continue
            if claimable_at(job) > now:
                next_look = min(next_look, claimable_at(job))
                break
            if not self._reserve_thread(lane, job.group):
                backlogged.add(lane)
                continue
            self._start(job, lane, now)
            if job in cut_short:
                next_look = now
                backlogged.add(lane)
        self._backlogged = backlogged
        return next_look

    def _start_if_next(self, job: Job) -> bool:
        """Runs on the thread that scheduled the job. One that would jump the queue is left to the poller."""
        lane, now = queue.JOB_KINDS[job.kind].lane, timezone.now()
        is_next = claimable_at(job) <= now and lane not in self._backlogged
        return is_next and self._reserve_thread(lane, job.group) and self._start(job, lane, now)

    def _find_jobs(self, now: datetime) -> tuple[list[Job], list[Job]]:
        if self._only is not None:
            return list(queue.claimable(now + POLL).filter(self._only)), []
        jobs, cut_short = find_due_jobs(now + POLL)
        if abs(now - self._sought_lapsed_at) >= POLL / 2:  # Not at every wake-up, since there are seldom any.
            jobs, self._sought_lapsed_at = jobs + find_lapsed_jobs(now), now
        return jobs, cut_short

    def _reserve_thread(self, lane: str, group: str) -> bool:
        with self._changed:
            if self._stopping.is_set() or not may_take_thread(group, self._held[lane], size=self._lanes[lane]):
                return False
            self._held[lane][group] += 1
            return True

    def _start(self, job: Job, lane: str, now: datetime) -> bool:
        """Claim the job and run it on the reserved thread. False if it is running already, here or elsewhere."""
        lease = None
        try:
            with unflushed_writes():
                lease = queue.claim(job, now=now)
        finally:
            if lease is None:
                self._free_thread(lane, job.group)
        if lease:
            with self._changed:
                self._running.add(lease)
            self._pools[lane].submit(self._execute, lease, lane, job.group)
        return lease is not None

    def _execute(self, lease: queue.Lease, lane: str, group: str) -> None:
        try:
            queue.execute(lease)
        except Exception:
            logger.exception("Job %s %s waits for its lease to run out", lease.kind, lease.subject_id)
        finally:
            release_connection()
            with self._changed:
                self._running.discard(lease)
            self._free_thread(lane, group)

    def _free_thread(self, lane: str, group: str) -> None:
        with self._changed:
            was_full = self._held[lane].total() >= self._lanes[lane]
            self._held[lane] -= Counter([group])
            self._changed.notify_all()
        if was_full:
            work_changed.set()

    def _leases(self) -> list[queue.Lease]:
        with self._changed:
            return list(self._running)
