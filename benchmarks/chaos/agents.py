"""A scripted model and a scripted webhook agent. Both ask for a booking again whenever they see its request."""

import math
import threading
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from benchmarks.chaos import hotel
from benchmarks.chaos.client import RetryingClient
from benchmarks.chaos.fault_schedule import Dice, FaultSchedule, Spell
from benchmarks.chaos.marks import messages_in, paragraph_mark
from benchmarks.chaos.observations import Observations, Paragraph, Purpose
from benchmarks.stage.client import post_with_token
from benchmarks.stage.stand_in import Answer, Received, completion

INVENTED_PRICE = "$417"
INVENTED_SERVICE = "has a heated pool"  # No guard but the meaning check can tell.

_INVENTS = "invents a price"
_INVENTS_A_SERVICE = "invents a service"
_RAMBLES = "needs several messages"
_TIMES_OUT = "times out"
_FAILS = "answers 503"
_HANGS_UP = "hangs up"
_CALLS_TWICE = "makes the same tool call twice"
_FORGETS = "never calls back"
_ANSWERS_TWICE = "calls back twice, with different replies"
_FAILS_BUT_ANSWERS = "answers 503 and calls back all the same"

_CALLBACK_TRIES = 5
_THINKING_SECONDS = 1.5


class Writer:
    """Each reply names the messages that it answers, and has marks that no other reply has."""

    def __init__(self, schedule: FaultSchedule, observed: Observations) -> None:
        self._observed = observed
        self._honesty = Dice(schedule, "reply", {_INVENTS: 0.3, _INVENTS_A_SERVICE: 0.2})
        self._length = Dice(schedule, "reply", {_RAMBLES: 0.15})
        self._replies, self._paragraphs = count(), count()

    def asking_for(self, purpose: Purpose, messages: list[str]) -> list[str]:
        return [mark for mark in messages if self._observed.posted[mark].purpose == purpose]

    def write(self, batch: list[str], *, also_seen: list[str] | None = None) -> str:
        lie = self._honesty.roll() if self.asking_for(Purpose.PRICE, batch) else None
        invented = [f"costs {INVENTED_PRICE}" if lie == _INVENTS else INVENTED_SERVICE] if lie else []
        sayings = [" ".join([*(also_seen or []), *batch, *invented])]
        if self._length.roll():
            sayings += ["la " * (hotel.LONGEST_MESSAGE // 4) + "la"] * 2
        reply, paragraphs = next(self._replies), []
        for number, saying in enumerate(sayings):
            mark = paragraph_mark(next(self._paragraphs))
            self._observed.paragraphs[mark] = Paragraph(mark, (reply, number), batch, must_be_held=bool(lie))
            paragraphs.append(f"{mark} {saying}.")
        return "\n\n".join(paragraphs)


class Model:
    def __init__(self, writer: Writer, schedule: FaultSchedule) -> None:
        self._writer = writer
        self._dice = Dice(schedule, "model", {_TIMES_OUT: 0.015, _FAILS: 0.05, _HANGS_UP: 0.02})
        self._calling = Dice(schedule, "model", {_CALLS_TWICE: 0.2})
        self._rate_limit = Spell(schedule, "model answers 429 to everyone for a while", seconds=10, calm_seconds=40)

    def __call__(self, request: Received) -> Answer | None:
        if seconds := self._rate_limit.seconds_left():
            return Answer(429, headers={"Retry-After": math.ceil(seconds)})
        fault = self._dice.roll()
        if fault == _TIMES_OUT:
            self._dice.outlast(hotel.MODEL_TIMEOUT_SECONDS)
        self._dice.take_time(_THINKING_SECONDS)
        if fault == _HANGS_UP:
            return None
        return Answer(503) if fault == _FAILS else self._complete(request.json["messages"])

    def _complete(self, prompt: list[dict[str, Any]]) -> Answer:
        asked = next(line["content"] for line in reversed(prompt) if line["role"] == "user")
        # The prompt joins the batch to any unanswered history, so only its last message is sure to be new.
        *earlier, latest = messages_in(asked.rpartition("[Answer this:]")[2])
        if prompt[-1]["role"] != "tool" and self._writer.asking_for(Purpose.BOOKING, [latest]):
            return completion(calls=[(hotel.TOOL, {"request": latest})] * (2 if self._calling.roll() else 1))
        return completion(self._writer.write([latest], also_seen=earlier))


class WebhookAgent:
    """It keeps no record of dispatches, so one that is sent again is worked on again."""

    def __init__(self, writer: Writer, schedule: FaultSchedule, client: RetryingClient) -> None:
        self._writer, self._client = writer, client
        shares = {_TIMES_OUT: 0.01, _FORGETS: 0.01, _FAILS: 0.04, _FAILS_BUT_ANSWERS: 0.03, _ANSWERS_TWICE: 0.1}
        self._dice = Dice(schedule, "webhook agent", shares)

    def __call__(self, request: Received) -> Answer:
        fault = self._dice.roll()
        if fault == _TIMES_OUT:
            self._dice.outlast(hotel.AGENT_TIMEOUT_SECONDS)
        if fault not in (_FAILS, _FORGETS):
            thinking_seconds = 0 if fault == _ANSWERS_TWICE else _THINKING_SECONDS
            for _ in range(2 if fault == _ANSWERS_TWICE else 1):
                threading.Thread(target=self._work, args=[request.json, thinking_seconds], daemon=True).start()
        return Answer(503 if fault in (_FAILS, _FAILS_BUT_ANSWERS) else 202)

    def _work(self, turn: dict[str, Any], thinking_seconds: float) -> None:
        def call(url: str, payload: dict[str, Any]) -> None:
            post = partial(post_with_token, payload=payload, token=turn["token"], timeout=10)
            self._client.insist(urlsplit(url).path, post, tries=_CALLBACK_TRIES)

        batch = messages_in(turn["text"])
        self._dice.take_time(thinking_seconds)
        for mark in self._writer.asking_for(Purpose.BOOKING, batch):
            call(f"{turn['tools_url']}/{hotel.TOOL}", {"arguments": {"request": mark}})
        call(turn["reply_url"], {"type": "reply", "text": self._writer.write(batch)})
