"""Tells runners to look for work now. A wake-up that is lost costs only the wait for their next poll."""

import threading
from collections.abc import Callable, Collection
from datetime import timedelta

from plumbing.models import Job

POLL = timedelta(seconds=1)

# Each lane has threads of its own. A queue is the lanes that a worker takes together.
QUEUES = {"turns": ("agents",), "deliveries": ("timers", "deliveries", "alerts", "imports")}

work_changed = threading.Event()
lanes_run_here: set[str] = set()
# By lane. Each starts a job in this process if it can do so at once, and says whether it did.
starters: dict[str, Callable[[Job], bool]] = {}
# With several machines, this is given a queue's name and passes the wake-up on to one of its workers.
remote_wakers: list[Callable[[str], None]] = []


def start_or_wake(job: Job, lane: str) -> None:
    """For a job that has just been committed. Starting it here spares the customer a poll."""
    if not ((start := starters.get(lane)) and start(job)):
        wake(lane)


def wake(lane: str) -> None:
    if lane in lanes_run_here:
        work_changed.set()
        return
    for wake_remote in remote_wakers:
        wake_remote(queue_of(lane))


def queue_of(lane: str) -> str:
    return next(name for name, lanes in QUEUES.items() if lane in lanes)


def lanes_of(queues: Collection[str]) -> list[str]:
    return [lane for name in queues for lane in QUEUES[name]]
