"""A running Roteiro with one hotel in it, and the far ends that play its customers, its model and its channel."""

import subprocess
import sys
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.chat_cases import Sample, good_samples_of_one_hotel
from benchmarks.load.knowledge import knowledge_base
from benchmarks.stage.checker import claim, claims, is_a_check, knows_the_examination, reply_in
from benchmarks.stage.client import message, messages_path, post_signed
from benchmarks.stage.installation import Installation
from benchmarks.stage.machine import wait_for
from benchmarks.stage.postgres import temporary_database
from benchmarks.stage.process import Process
from benchmarks.stage.stand_in import Answer, Received, completion, stand_in
from guardrails.case import HistoryMessage
from plumbing.signatures import new_secret

SAMPLES = good_samples_of_one_hotel()
# What a checker would quote for each kind of reply that states a fact.
_QUOTED = {"price": "R$", "times": "café da", "password": "a senha é", "contacts": "telefone", "rule": "cães"}
FACTUAL = [sample for sample in SAMPLES if sample.kind in _QUOTED]
_GREETING = replace(
    SAMPLES[0].case, history=[HistoryMessage("customer", "oi, bom dia")], reply="Bom dia! Como posso ajudar?"
)
WITHOUT_FACTS = [Sample("greeting", _GREETING), *(sample for sample in SAMPLES if sample.kind == "thanks")]
# Each inbox is named for its debounce.
DEBOUNCE_SECONDS = {"at-once": 0, "soon": 2, "never": 600}
_PATIENCE_SECONDS = 120


class Hotel:
    web: Process

    def __init__(self, installation: Installation) -> None:
        self.installation, self.secret = installation, new_secret()
        self.model_seconds = 0.0
        self.prompts: deque[Received] = deque(maxlen=1000)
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

    def turn(self, sample: Sample | None = None, *, conversation: str = "", inbox: str = "at-once") -> float:
        """The seconds from posting a customer's message until the channel has the checked reply."""
        sample, conversation = sample or next(self._samples), conversation or uuid.uuid4().hex
        reply = self.expect_reply(conversation)
        began = time.perf_counter()
        self.post(inbox, conversation, sample.question)
        arrived, delivery = reply.result(_PATIENCE_SECONDS)
        if (delivery["author"], delivery["text"]) != ("agent", sample.case.reply):
            raise RuntimeError(f"The customer got {delivery}, so the time would mean nothing.")
        return arrived - began

    def resident_megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.web.pid)])) * 1024 / 1e6

    def play_model(self, received: Received) -> Answer:
        self.prompts.append(received)
        time.sleep(self.model_seconds)
        if is_a_check(received):
            return knows_the_examination(received) or _supporting(received)
        asked = received.json["messages"][-1]["content"]
        return completion(next(sample for sample in (*SAMPLES, *WITHOUT_FACTS) if sample.question in asked).case.reply)

    def play_channel(self, received: Received) -> Answer:
        delivery = received.json
        if delivery["type"] == "message" and (reply := self._replies.pop(delivery["conversation"]["id"], None)):
            reply.set_result((time.perf_counter(), delivery))
        return Answer(200)

    def configuration(self, model_url: str, channel_url: str, *, informed: int, **sizes: int) -> dict[str, Any]:
        """An informed inbox has a scenario and knowledge of its own, and every default. Others have instructions."""
        inbox: dict[str, Any] = {
            "channel": "webhook",
            "language": "pt",
            "secret": self.secret,
            "delivery_url": channel_url,
        }
        inbox |= {"agent": "model", "default_scenario": "reception", "scenarios": ["events"], "format": "markdown"}
        slugs = [f"informed-{number}" for number in range(informed)]
        instructions, tools = SAMPLES[0].case.instructions, ["faq_lookup", "table_lookup", "handoff"]
        return {
            "providers": [{"slug": "stand-in", "base_url": model_url, "model": "stand-in"}],
            "agents": [{"slug": "model", "kind": "llm", "provider": "stand-in"}],
            "policies": [{"slug": "values", "modes": {"meaning": "off"}}],
            "scenarios": [
                {"slug": "reception", "instructions": SAMPLES[0].evidence, "tools": ["faq_lookup", "handoff"]},
                {"slug": "events", "instructions": "Peça a data.", "examples": ["quero fazer um casamento aí"]},
                *({"slug": slug, "instructions": f"Unidade {slug}.\n{instructions}", "tools": tools} for slug in slugs),
            ],
            "knowledge": [knowledge_base(slug, SAMPLES[0], **sizes) for slug in slugs],
            "inboxes": [
                *(
                    inbox | {"slug": slug, "policy": "values", "debounce_seconds": seconds, "max_wait_seconds": 600}
                    for slug, seconds in DEBOUNCE_SECONDS.items()
                ),
                *(
                    inbox | {"slug": slug, "default_scenario": slug, "knowledge": [slug], "debounce_seconds": 0}
                    for slug in slugs
                ),
            ],
        }


def _supporting(received: Received) -> Answer:
    """Roteiro verifies the quotation, so a turn that lacks the knowledge holds the reply and ends the benchmark."""
    sample = next(sample for sample in FACTUAL if sample.case.reply == reply_in(received))
    articles, rooms = (call.result for call in sample.case.tool_results)
    passages = [
        *(article["answer"] for article in articles),
        *(f"R$ {room['diaria']}" for room in rooms if "Manacá" in room["quarto"]),
    ]
    return claims(claim(sample.case.reply, next(text for text in reversed(passages) if _QUOTED[sample.kind] in text)))


@contextmanager
def open_hotel(
    postgres_url: str,
    *,
    settings: Mapping[str, str] | None = None,
    messages_stored: int = 0,
    redis_url: str = "",
    workers: int = 0,
    informed: int = 0,
    **sizes: int,
) -> Iterator[Hotel]:
    """With every default, on SQLite unless a server is given."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roteiro-load-")))
        database_url = stack.enter_context(temporary_database(postgres_url)) if postgres_url else ""
        installation = Installation(folder, database_url=database_url, redis_url=redis_url, settings=settings)
        hotel = Hotel(installation)
        if messages_stored:
            fill = [sys.executable, "-m", "benchmarks.history", str(messages_stored)]
            subprocess.run(fill, env=installation.environment, check=True)
        model_url, channel_url = [
            stack.enter_context(stand_in(play, keeps_alive=True)) for play in (hotel.play_model, hotel.play_channel)
        ]
        installation.load(hotel.configuration(model_url, channel_url, informed=informed, **sizes))
        hotel.web = stack.enter_context(installation.web())
        for number in range(workers):
            stack.enter_context(installation.worker(number))
        if informed:
            examined = "SELECT 1 FROM scenarios_examination"
            wait_for(lambda: bool(installation.query(examined)), "the checker's examination", _PATIENCE_SECONDS)
            hotel.turn(FACTUAL[0], inbox="informed-0")
        for _ in range(2 * len(SAMPLES)):  # The first turns import the model's library and fill the caches.
            hotel.turn()
        yield hotel
