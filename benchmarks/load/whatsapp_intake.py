"""What accepting a message costs on the two WhatsApp channels, over the webhook channel, and how long a batch takes."""

import json
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.load.figure import Figure
from benchmarks.load.hotel import DEBOUNCE_SECONDS, SAMPLES, Hotel, open_hotel
from benchmarks.load.intake import REQUESTS_A_ROUND, Request, measure_rate, signed_message
from benchmarks.stage.client import request
from benchmarks.stage.fake_evolution import FakeEvolution, Person, running_evolution
from benchmarks.stage.fake_whatsapp_cloud import Change, Customer, FakeWhatsAppCloud
from benchmarks.stage.machine import wait_for

_ROUNDS, _BATCHES = 7, 3
_FIRST_NUMBER, _REGULARS = 5531980000000, REQUESTS_A_ROUND
_BATCH_UPDATES, _BATCH_BYTES = 1000, 3_000_000


class _Channel(NamedTuple):
    name: str
    url: str
    status: int
    make_request: Callable[[int], Request]  # From the customer with this number.


def measure(postgres_url: str) -> list[Figure]:
    with FakeWhatsAppCloud().running() as meta, running_evolution() as evolution, open_hotel(postgres_url) as hotel:
        hotel.installation.load({"inboxes": _inboxes(meta, evolution, hotel.secret)})
        site, new = hotel.installation.urls[0], count(_FIRST_NUMBER + _REGULARS)
        cloud_url, evolution_url = f"{site}/webhooks/whatsapp/cloud", f"{site}/webhooks/evolution/evolution"
        evolution.set_webhook(evolution_url, hotel.secret)
        channels = [
            _Channel("Webhook", hotel.url_of("never"), 202, lambda number: signed_message(hotel.secret, str(number))),
            _Channel("Cloud API", cloud_url, 200, lambda number: meta.webhook(_cloud_text(meta, number))),
            _Channel("Evolution", evolution_url, 200, partial(_evolution_text, evolution)),
        ]
        figures = _compare(hotel, channels, new, "a new customer")
        figures += _compare(hotel, channels, cycle(range(_FIRST_NUMBER, _FIRST_NUMBER + _REGULARS)), "a known one")
        batches = [_time_batch(hotel, cloud_url, meta, new) for _ in range(_BATCHES)]
        _require_stored(hotel, 4 * (_ROUNDS + 1) * REQUESTS_A_ROUND + _BATCHES * _BATCH_UPDATES)
    seconds, applied = map(max, zip(*batches, strict=True))
    figures.append(Figure("Seconds to acknowledge 1,000 updates in 3 MB", seconds, at_most=5))
    return [*figures, Figure("  Until every one is in its conversation", applied)]


def _compare(hotel: Hotel, channels: list[_Channel], numbers: Iterator[int], who: str) -> list[Figure]:
    """The first channel is the baseline."""
    _warm_up, *rounds = [[_measure_costs(hotel, one, numbers) for one in channels] for _ in range(_ROUNDS + 1)]
    figures = []
    for position, channel in enumerate(channels[1:], start=1):
        ratio = median(costs[position][0] / costs[0][0] for costs in rounds)
        figures.append(Figure(f"{channel.name} over the webhook channel, for {who}", ratio, at_most=1.3))
        if _cpu_seconds(hotel):
            ratio = median(costs[position][1] / costs[0][1] for costs in rounds)
            figures.append(Figure("  In the server's CPU time", ratio))
    return figures


def _inboxes(meta: FakeWhatsAppCloud, evolution: FakeEvolution, secret: str) -> list[dict[str, Any]]:
    never = DEBOUNCE_SECONDS["never"]
    shared = {"agent": "model", "default_scenario": "reception", "debounce_seconds": never, "max_wait_seconds": never}
    instance = {"url": evolution.url, "instance": evolution.instance, "api_key": evolution.token}
    return [
        shared | {"slug": "cloud", "channel": "whatsapp_cloud", "whatsapp_cloud": meta.settings},
        shared | {"slug": "evolution", "channel": "evolution", "secret": secret, "evolution": instance},
    ]


def _cloud_text(meta: FakeWhatsAppCloud, number: int, text: str = SAMPLES[0].question) -> Change:
    return meta.text(Customer(str(number), f"BR.{number}"), text)


def _evolution_text(evolution: FakeEvolution, number: int) -> Request:
    evolution.write(Person(str(number), lid=f"10{number}"), SAMPLES[0].question)
    assert evolution.webhook
    headers = {"Content-Type": "application/json", **evolution.webhook["headers"]}
    return json.dumps(evolution.pending.pop()).encode(), headers


def _measure_costs(hotel: Hotel, channel: _Channel, numbers: Iterator[int]) -> tuple[float, float]:
    """The seconds for one message, and the server's CPU time for the round."""
    before = _cpu_seconds(hotel)
    rate = measure_rate(channel.url, lambda: channel.make_request(next(numbers)), status=channel.status)
    return 1 / rate, _cpu_seconds(hotel) - before


def _time_batch(hotel: Hotel, url: str, meta: FakeWhatsAppCloud, numbers: Iterator[int]) -> tuple[float, float]:
    prose = " ".join(sample.question for sample in SAMPLES) * 50
    room = _BATCH_BYTES // _BATCH_UPDATES - len(json.dumps(_cloud_text(meta, 0, ""))) - 60
    text = prose.encode("ascii", "ignore").decode()[:room]
    body, headers = meta.webhook(*(_cloud_text(meta, next(numbers), text) for _ in range(_BATCH_UPDATES)))
    began = time.perf_counter()
    if (answer := request("POST", url, body, headers, timeout=120)) is None or answer.status != 200:
        raise RuntimeError(f"The batch was not accepted: {answer}")
    acknowledged = time.perf_counter()
    wait_for(lambda: not hotel.installation.query("SELECT 1 FROM conversations_storedwebhook"), "the batch", 120)
    return acknowledged - began, time.perf_counter() - began


def _require_stored(hotel: Hotel, posted: int) -> None:
    """Both channels also answer 200 to what they ignore."""
    [(stored,)] = hotel.installation.query("SELECT count(*) FROM conversations_message WHERE sent_at IS NOT NULL")
    if stored != posted:
        raise RuntimeError(f"{stored} of {posted} messages were stored, so the times would mean nothing.")


def _cpu_seconds(hotel: Hotel) -> float:
    """0 where there is no /proc."""
    if not (stat := Path(f"/proc/{hotel.web.pid}/stat")).exists():
        return 0
    user, system = stat.read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
