"""Which processes are running jobs, and whether they keep up."""

import os
import socket
from collections.abc import Collection
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet

from plumbing.clock import SMALLEST_JUMP
from plumbing.jobs.queue import LEASE, claimable
from plumbing.jobs.wakeups import QUEUES, lanes_of
from plumbing.models import Worker

_REMEMBERED = timedelta(days=7)
_LATE = timedelta(minutes=2)


def announce_worker(*, now: datetime, lanes: Collection[str] = ()) -> Worker:
    Worker.objects.exclude(seen_at__range=(now - _REMEMBERED, now + SMALLEST_JUMP)).delete()
    name = f"{socket.gethostname()}:{os.getpid()}"
    return Worker.objects.create(name=name, lanes=list(lanes or lanes_of(QUEUES)), started_at=now, seen_at=now)


def live_workers(*, now: datetime) -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=now - LEASE, seen_at__lte=now + SMALLEST_JUMP)


def queues_without_a_worker(*, now: datetime) -> list[str]:
    alive = live_workers(now=now).values_list("lanes", flat=True)
    covered = {lane for lanes in alive for lane in lanes}
    return [name for name, lanes in QUEUES.items() if not covered.issuperset(lanes)]


def command_to_work_on(queues: Collection[str]) -> str:
    if not settings.REDIS_URL:
        return "roteiro serve"
    return "roteiro worker" if set(queues) == set(QUEUES) else f"roteiro worker --queues {','.join(queues)}"


def a_worker_is_alive(*, now: datetime) -> bool:
    """For every queue, since a customer is answered only if all are worked."""
    return not queues_without_a_worker(now=now)


def a_worker_started_since(moment: datetime) -> bool:
    """Or started again, after a freeze or an outage. Either way, a callback may have found nobody."""
    return Worker.objects.filter(Q(started_at__gt=moment) | Q(recovered_at__gt=moment)).exists()


def work_is_late(*, now: datetime) -> bool:
    return claimable(now - _LATE).exists()
