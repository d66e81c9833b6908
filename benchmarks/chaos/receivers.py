"""The channel, and the booking system behind the tool that changes something."""

import threading
from collections import Counter
from collections.abc import Callable

from benchmarks.chaos import hotel
from benchmarks.chaos.fault_schedule import Dice, FaultSchedule
from benchmarks.chaos.observations import Arrival, Booking, Observations
from benchmarks.stage.stand_in import Answer, Received

_CHANNEL_TIMEOUT_SECONDS = 15  # Roteiro's, which is not a setting.
_UNLUCKY_TRIES = 2  # Roteiro's later pauses are long.

_HANGS = "channel of one inbox hangs throughout"
_FAILS = "answers 503"
_REFUSES = "refuses a reply for good"
_TAKES_AND_TIMES_OUT = "takes a delivery and times out"
_TAKES_AND_HANGS_UP = "takes a delivery and hangs up"
_BOOKS_AND_TIMES_OUT = "books and times out"
_BOOKS_AND_FAILS = "books and answers 500"


class Channel:
    def __init__(self, schedule: FaultSchedule, observed: Observations, *, on_handoff: Callable[[str], None]) -> None:
        self._schedule, self._observed, self._on_handoff = schedule, observed, on_handoff
        schedule.expect([_HANGS])
        self._dice = Dice(schedule, "channel", {_FAILS: 0.05, _TAKES_AND_TIMES_OUT: 0.01, _TAKES_AND_HANGS_UP: 0.04})
        self._refusing = Dice(schedule, "channel", {_REFUSES: 0.01})
        self._tries: Counter[str] = Counter()
        self._refused: set[str] = set()
        self._taken: set[str] = set()
        self._lock = threading.Lock()

    def __call__(self, request: Received) -> Answer | None:
        arrival = _arrival(request)
        if hotel.inbox_of(arrival.conversation) == hotel.HANGING_INBOX and not self._schedule.has_passed.is_set():
            self._schedule.count(_HANGS)
            self._dice.outlast(_CHANNEL_TIMEOUT_SECONDS)
            return None
        with self._lock:
            self._tries[arrival.id] += 1
            if arrival.kind == "agent" and self._tries[arrival.id] == 1 and self._refusing.roll():
                self._refused.add(arrival.id)
                self._observed.refusals.append(arrival)
            if arrival.id in self._refused:
                return Answer(400)
            fault = self._dice.roll() if self._tries[arrival.id] <= _UNLUCKY_TRIES else None
            if fault == _FAILS:
                return Answer(503)
            self._observed.arrivals.append(arrival)
            if arrival.kind == "handoff" and arrival.id not in self._taken:
                self._on_handoff(arrival.conversation)
            self._taken.add(arrival.id)
        if fault == _TAKES_AND_TIMES_OUT:
            self._dice.outlast(_CHANNEL_TIMEOUT_SECONDS)
        self._dice.take_time(0.3)
        return None if fault == _TAKES_AND_HANGS_UP else Answer()


class BookingSystem:
    """It takes no notice of the idempotency key, so every call is a booking."""

    def __init__(self, schedule: FaultSchedule, observed: Observations) -> None:
        self._observed = observed
        self._dice = Dice(schedule, "tool", {_BOOKS_AND_TIMES_OUT: 0.02, _BOOKS_AND_FAILS: 0.02})

    def __call__(self, request: Received) -> Answer:
        self._observed.bookings.append(
            Booking(request.json["request"], self._observed.name_of(request.json["conversation"]))
        )
        fault = self._dice.roll()
        if fault == _BOOKS_AND_TIMES_OUT:
            self._dice.outlast(hotel.TOOL_TIMEOUT_SECONDS)
        self._dice.take_time(1.5)
        return Answer(500) if fault == _BOOKS_AND_FAILS else Answer(200, {"status": "booked"})


def _arrival(request: Received) -> Arrival:
    event = request.json
    return Arrival(
        id=request.headers["webhook-id"],
        conversation=event["conversation"]["id"],
        kind=event.get("author", event["type"]),
        text=event.get("text", ""),
        reply_to=event.get("reply_to", {}).get("id", ""),
    )
