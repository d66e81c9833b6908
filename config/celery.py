"""The Celery app, which only wakes job runners. Jobs stay in the database, so a task may be lost or doubled."""

import logging
import threading
import time
from collections.abc import Collection

from celery import Celery
from django.conf import settings

from plumbing.jobs.wakeups import work_changed

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 2

app = Celery("roteiro", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # By default a Redis that has gone silent is waited on for ever.
    broker_transport_options={
        "max_retries": 0,
        "socket_timeout": 1,
        "socket_connect_timeout": 1,
        "socket_keepalive": True,
        "global_keyprefix": "roteiro:",
    },
)


@app.task(name="roteiro.look_now")
def look_now() -> None:
    work_changed.set()


class WakeupPublisher:
    """Publishes from a thread of its own, so that no request or job ever waits for Redis."""

    def __init__(self) -> None:
        self._to_wake: set[str] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self._publish, name="wakeup-publisher", daemon=True).start()

    def wake(self, queue: str) -> None:
        with self._changed:
            self._to_wake.add(queue)
            self._changed.notify()

    def _publish(self) -> None:
        was_working = True
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._to_wake)
                queue = self._to_wake.pop()
            try:
                look_now.apply_async(queue=queue)
                was_working = True
            except Exception as error:
                if was_working:
                    _report_lost_redis(error)
                was_working = False
                time.sleep(_PAUSE_SECONDS)


def listen(queues: Collection[str]) -> None:
    """Be a Celery worker on these queues for ever. Its task is instant, so it needs no pool."""
    while True:
        try:
            quiet = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
            app.WorkController(queues=list(queues), pool="solo", concurrency=1, prefetch_multiplier=64, **quiet).start()
        except (Exception, SystemExit) as error:  # Celery reconnects by itself, but gives up on other faults.
            _report_lost_redis(error)
        time.sleep(_PAUSE_SECONDS)


def _report_lost_redis(error: BaseException) -> None:
    logger.warning("Redis does not answer (%s), so work is found by polling, up to 1 s late", type(error).__name__)
