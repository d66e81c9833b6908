"""Signed messages accepted a second, against a bare insert on the same server and database."""

import json
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.load.figure import Figure
from benchmarks.load.hotel import SAMPLES, open_hotel
from benchmarks.stage.client import message
from plumbing.signatures import sign

Request = tuple[bytes, dict[str, str]]  # A body and its headers.

_CLIENTS = 4
_REQUESTS_A_CLIENT = 100
REQUESTS_A_ROUND = _CLIENTS * _REQUESTS_A_CLIENT
_ROUNDS = 7


def measure(postgres_url: str) -> list[Figure]:
    bare_too = {"DJANGO_SETTINGS_MODULE": "benchmarks.load.bare_settings", "PYTHONPATH": str(Path(__file__).parents[2])}
    with open_hotel(postgres_url, settings=bare_too) as hotel:
        urls = [hotel.url_of("never"), f"{hotel.installation.urls[0]}/bare"]
        _warm_up, *rounds = [
            [measure_rate(url, partial(signed_message, hotel.secret)) for url in urls] for _ in range(_ROUNDS + 1)
        ]
    ours, bare = map(median, zip(*rounds, strict=True))
    return [
        Figure("Messages accepted a second, each in a new conversation", ours),
        Figure("Bare inserts a second", bare),
        Figure("Ratio", ours / bare, at_least=0.25),
    ]


def measure_rate(url: str, make_request: Callable[[], Request], *, status: int = 202) -> float:
    """Signed beforehand and sent on open connections, so that the client is not what is measured."""
    address = urlsplit(url)

    def send(requests: list[Request]) -> None:
        with closing(HTTPConnection(address.netloc)) as connection:
            for body, headers in requests:
                connection.request("POST", address.path, body, headers)
                if (answer := connection.getresponse()).status != status:
                    raise RuntimeError(f"HTTP {answer.status}: {answer.read()!r}")
                answer.read()

    batches = [[make_request() for _ in range(_REQUESTS_A_CLIENT)] for _ in range(_CLIENTS)]
    began = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(send, batches))
    return REQUESTS_A_ROUND / (time.perf_counter() - began)


def signed_message(secret: str, conversation: str = "") -> Request:
    name = uuid.uuid4().hex
    body = json.dumps(message(name, conversation or name, SAMPLES[0].question)).encode()
    headers = sign(secret=secret, webhook_id=name, body=body, now=datetime.now(UTC))
    return body, {**headers, "Content-Type": "application/json"}
