"""How many turns a second are answered by `serve` alone, and with one and two Celery workers."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice

from benchmarks.load.figure import Figure
from benchmarks.load.hotel import FACTUAL, open_hotel
from benchmarks.stage.redis import running_redis

_CUSTOMERS_AT_ONCE = 100
_TURNS = 600


def measure(postgres_url: str) -> list[Figure]:
    """Workers need PostgreSQL, so on SQLite only `serve` is measured."""
    return [
        figure
        for workers in ((0, 1, 2) if postgres_url else (0,))
        for figure in _throughput(postgres_url, workers=workers)
    ]


def _throughput(postgres_url: str, *, workers: int) -> list[Figure]:
    figures = []
    with ExitStack() as stack:
        redis_url = stack.enter_context(running_redis()).url if workers else ""
        hotel = stack.enter_context(open_hotel(postgres_url, informed=1, redis_url=redis_url, workers=workers))
        customers = stack.enter_context(ThreadPoolExecutor(_CUSTOMERS_AT_ONCE))
        for seconds in (0, 0, 1):  # The first round only warms up.
            hotel.model_seconds, began = seconds, time.perf_counter()
            list(customers.map(lambda sample: hotel.turn(sample, inbox="informed-0"), islice(cycle(FACTUAL), _TURNS)))
            what = f"Checked turns a second with {workers} workers, and a model of {seconds} s"
            figures.append(Figure(what, _TURNS / (time.perf_counter() - began)))
    return figures[1:]
