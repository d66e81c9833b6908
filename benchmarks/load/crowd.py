"""Many customers at once, each waiting on a slow model, while someone uses the admin."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.load.figure import Figure
from benchmarks.load.hotel import open_hotel
from benchmarks.stage.admin import signed_in

_CUSTOMERS = 200
_MODEL_SECONDS = 5
_PAGES = ["/admin/conversations/conversation/", "/admin/conversations/conversation/1/change/", "/admin/"]
_SECONDS_BETWEEN_PAGES = 0.5


def measure(postgres_url: str) -> list[Figure]:
    with open_hotel(postgres_url) as hotel, signed_in(hotel.installation) as admin:
        for page in _PAGES:
            admin.seconds_to_open(page)
        hotel.model_seconds, page_seconds = _MODEL_SECONDS, list[float]()

        def answered_at() -> float:
            hotel.turn()
            return time.perf_counter()

        began = time.perf_counter()
        with ThreadPoolExecutor(_CUSTOMERS) as customers:
            turns = [customers.submit(answered_at) for _ in range(_CUSTOMERS)]
            while not all(turn.done() for turn in turns):
                page_seconds.append(admin.seconds_to_open(_PAGES[len(page_seconds) % len(_PAGES)]))
                time.sleep(_SECONDS_BETWEEN_PAGES)
        megabytes = hotel.resident_megabytes()
        seconds = max(turn.result() for turn in turns) - began
    return [
        Figure(f"Seconds until all {_CUSTOMERS} are answered", seconds, at_most=15),
        Figure("Admin pages opened meanwhile", len(page_seconds)),
        Figure("The median one, in seconds", median(page_seconds)),
        Figure("The slowest, in seconds", max(page_seconds)),
        Figure("MB of memory afterwards", megabytes),
    ]
