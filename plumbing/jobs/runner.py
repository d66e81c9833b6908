"""Runs due jobs on threads of this process."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import lru_cache

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from plumbing.clock import is_in_the_future, record_time
from plumbing.database import is_outage, lone_writes, release_connection
from plumbing.jobs import queue
from plumbing.jobs.waking import POLL, lanes_run_here, work_changed
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job, Worker
from plumbing.prepared import prepared

logger = logging.getLogger(__name__)

_RENEWAL = queue.LEASE / 3
_CLAIMS_AT_ONCE = 50


class Runner:
    def __init__(self, *, lanes: Collection[str] = (), only: Q | None = None) -> None:
        """It runs every lane unless some are named. One that takes `only` some jobs does not count as a worker."""
        self._only = only
        self._worker: Worker | None = None
        self._renewed_at = timezone.now()
        self._was_cut_off = False
        self._lanes: dict[str, int] = {lane: settings.JOB_LANES[lane] for lane in lanes or settings.JOB_LANES}
        self._pools = {lane: ThreadPoolExecutor(size, f"job-{lane}") for lane, size in self._lanes.items()}
        self._running: set[queue.Lease] = set()
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._poller = threading.Thread(target=self._poll, name="job-poller", daemon=True)

    def start(self) -> None:
        if self._only is None:
            record_time(timezone.now(), previous=None)
            with lone_writes():
                self._worker = announce_worker(now=timezone.now(), lanes=list(self._lanes))
        lanes_run_here.update(self._lanes)
        self._poller.start()

    def stop(self, *, grace_seconds: float) -> bool:
        """Let running jobs finish, then free the leases of any that have not. Says whether all finished."""
        self._stopping.set()
        lanes_run_here.difference_update(self._lanes)
        work_changed.set()
        self._poller.join()
        with self._changed:
            all_finished = self._changed.wait_for(lambda: not self._running, grace_seconds)
        try:
            queue.extend(self._leases(), until=timezone.now())
            if self._worker:
                with lone_writes():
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
                self._was_cut_off |= is_outage(error)
                connection.close()
                time.sleep(POLL.total_seconds())
                continue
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
            with lone_writes():
                self._worker.seen_at, self._worker.started_at = now, min(self._worker.started_at, now)
                if was_away or is_in_the_future(self._worker.recovered_at or now, now=now):
                    self._worker.recovered_at = now
                self._worker.save()
        self._renewed_at, self._was_cut_off = now, False

    def _start_due_jobs(self, now: datetime) -> datetime:
        """Claim only what a free thread can start at once. Returns when to look again."""
        free = self._free_threads()
        kinds = tuple(name for name, kind in queue.KINDS.items() if free[kind.lane])
        upcoming = _jobs_due(kinds, self._only or Q())(now + POLL) if kinds else []
        due = [job for job in upcoming if _claimable_at(job) <= now]
        started = 0
        for lease in self._claim(due, free, now):
            with self._changed:
                self._running.add(lease)
            self._pools[queue.KINDS[lease.kind].lane].submit(self._execute, lease)
            started += 1
        if started < len(due) or started == _CLAIMS_AT_ONCE:
            return now
        return _claimable_at(upcoming[len(due)]) if upcoming[len(due) :] else now + POLL

    def _claim(self, jobs: list[Job], free: Counter[str], now: datetime) -> Iterator[queue.Lease]:
        for job in jobs:
            lane = queue.KINDS[job.kind].lane
            if not free[lane]:
                continue
            with lone_writes():
                lease = queue.claim(job, now=now)
            if lease:
                free[lane] -= 1
                yield lease

    def _execute(self, lease: queue.Lease) -> None:
        try:
            queue.execute(lease)
        except Exception:
            logger.exception("Job %s %s waits for its lease to run out", lease.kind, lease.subject_id)
        finally:
            release_connection()
            with self._changed:
                was_full = not self._free_threads()[queue.KINDS[lease.kind].lane]
                self._running.discard(lease)
                self._changed.notify_all()
            if was_full:
                work_changed.set()

    def _free_threads(self) -> Counter[str]:
        return Counter(self._lanes) - Counter(queue.KINDS[lease.kind].lane for lease in self._leases())

    def _leases(self) -> list[queue.Lease]:
        with self._changed:
            return list(self._running)


@lru_cache(maxsize=32)
def _jobs_due(kinds: tuple[str, ...], only: Q) -> Callable[[datetime], list[Job]]:
    def due(by: datetime) -> QuerySet[Job]:
        jobs = queue.claimable(by).filter(only, kind__in=kinds)
        return jobs.order_by(Coalesce("leased_until", "due_at"))[:_CLAIMS_AT_ONCE]

    return prepared(due)


def _claimable_at(job: Job) -> datetime:
    moment = job.leased_until or job.due_at
    assert moment is not None
    return moment
