"""Which processes are running jobs, and whether they keep up."""

import os
import socket
from datetime import datetime, timedelta

from plumbing.jobs.queue import LEASE, claimable
from plumbing.models import Worker

_REMEMBERED = timedelta(days=7)
_LATE = timedelta(minutes=2)


def announce_worker(*, now: datetime) -> Worker:
    Worker.objects.filter(seen_at__lt=now - _REMEMBERED).delete()
    return Worker.objects.create(name=f"{socket.gethostname()}:{os.getpid()}", started_at=now, seen_at=now)


def a_worker_is_alive(*, now: datetime) -> bool:
    return Worker.objects.filter(seen_at__gt=now - LEASE).exists()


def a_worker_started_since(moment: datetime) -> bool:
    return Worker.objects.filter(started_at__gt=moment).exists()


def work_is_late(*, now: datetime) -> bool:
    return claimable(now - _LATE).exists()
