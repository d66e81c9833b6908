"""A running Roteiro with one hotel in it, and the far ends that play its customers, its model and its channel."""

import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.chat_cases import Sample, good_samples_of_one_hotel
from benchmarks.stage.installation import Installation
from benchmarks.stage.postgres import temporary_database
from benchmarks.stage.posting import message, messages_path, post_signed
from benchmarks.stage.process import Process
from benchmarks.stage.stand_in import Answer, Received, completion, stand_in
from plumbing.signatures import new_secret

SAMPLES = good_samples_of_one_hotel()
# Each inbox is named for its debounce.
DEBOUNCE_SECONDS = {"at-once": 0, "soon": 2, "never": 600}
_PATIENCE_SECONDS = 120


class Hotel:
    web: Process

    def __init__(self, installation: Installation) -> None:
        self.installation, self.secret = installation, new_secret()
        self.model_seconds = 0.0
        self.model_calls = 0
        self._samples = cycle(SAMPLES)
        self._replies: dict[str, Future[tuple[float, Any]]] = {}

    def url_of(self, inbox: str) -> str:
        return self.installation.urls[0] + messages_path(inbox)

    def post(self, inbox: str, conversation: str, text: str) -> None:
        answer = post_signed(self.url_of(inbox), message(uuid.uuid4().hex, conversation, text), secret=self.secret)
        if answer is None or answer.status != 202:
            raise RuntimeError(f"A message was not accepted: {answer}")

    def expect_reply(self, conversation: str) -> Future[tuple[float, Any]]:
        """Gives the moment at which the channel got it, and what it got."""
        return self._replies.setdefault(conversation, Future())

    def turn(self, sample: Sample | None = None, *, conversation: str = "") -> float:
        """The seconds from posting a customer's message until the channel has the checked reply."""
        sample, conversation = sample or next(self._samples), conversation or uuid.uuid4().hex
        reply = self.expect_reply(conversation)
        began = time.perf_counter()
        self.post("at-once", conversation, sample.question)
        arrived, delivery = reply.result(_PATIENCE_SECONDS)
        if (delivery["author"], delivery["text"]) != ("agent", sample.case.reply):
            raise RuntimeError(f"The customer got {delivery}, so the time would mean nothing.")
        return arrived - began

    def resident_megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.web.pid)])) * 1024 / 1e6

    def play_model(self, received: Received) -> Answer:
        self.model_calls += 1
        time.sleep(self.model_seconds)
        asked = received.json["messages"][-1]["content"]
        return completion(next(sample for sample in SAMPLES if sample.question in asked).case.reply)

    def play_channel(self, received: Received) -> Answer:
        delivery = received.json
        if delivery["type"] == "message" and (reply := self._replies.pop(delivery["conversation"]["id"], None)):
            reply.set_result((time.perf_counter(), delivery))
        return Answer(200)

    def configuration(self, model_url: str, channel_url: str) -> dict[str, Any]:
        inbox = {"channel": "webhook", "language": "pt", "secret": self.secret, "delivery_url": channel_url}
        inbox |= {"agent": "model", "default_scenario": "reception", "format": "markdown", "policy": "values"}
        return {
            "providers": [{"slug": "stand-in", "base_url": model_url, "model": "stand-in"}],
            "agents": [{"slug": "model", "kind": "llm", "provider": "stand-in"}],
            "policies": [{"slug": "values", "modes": {"meaning": "off"}}],
            "scenarios": [
                {"slug": "reception", "instructions": SAMPLES[0].evidence, "tools": ["faq_lookup", "handoff"]},
                {"slug": "events", "instructions": "Peça a data.", "examples": ["quero fazer um casamento aí"]},
            ],
            "inboxes": [
                {**inbox, "slug": slug, "scenarios": ["events"], "debounce_seconds": seconds, "max_wait_seconds": 600}
                for slug, seconds in DEBOUNCE_SECONDS.items()
            ],
        }


@contextmanager
def open_hotel(
    postgres_url: str, *, settings: Mapping[str, str] | None = None, messages_stored: int = 0
) -> Iterator[Hotel]:
    """With every default, on SQLite unless a server is given."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roteiro-load-")))
        database_url = stack.enter_context(temporary_database(postgres_url)) if postgres_url else ""
        hotel = Hotel(installation := Installation(folder, database_url=database_url, settings=settings))
        if messages_stored:
            fill = [sys.executable, "-m", "benchmarks.history", str(messages_stored)]
            subprocess.run(fill, env=installation.environment, check=True)
        far_ends = [
            stack.enter_context(stand_in(play, keeps_alive=True)) for play in (hotel.play_model, hotel.play_channel)
        ]
        installation.load(hotel.configuration(*far_ends))
        hotel.web = stack.enter_context(installation.web())
        for _ in range(2 * len(SAMPLES)):  # The first turns import the model's library and fill the caches.
            hotel.turn()
        yield hotel
