"""The HTTP client of people and agents: any web server, and another try when none answers."""

import random
from collections.abc import Callable, Sequence
from itertools import count

from benchmarks.chaos.fault_schedule import FaultSchedule
from benchmarks.chaos.observations import Observations
from benchmarks.stage.client import Response

_SENT_AGAIN = "request gets no answer or a 5xx, and is sent again"


class RetryingClient:
    def __init__(self, urls: Sequence[str], storm: FaultSchedule, witness: Observations) -> None:
        self._urls, self._storm, self._witness = urls, storm, witness
        storm.expect([_SENT_AGAIN])

    def insist(self, path: str, post: Callable[[str], Response | None], *, tries: int | None = None) -> Response | None:
        """Returns a 2xx answer, or None after giving up. `post` is given the whole URL."""
        for number in count(1):
            answer = post(random.choice(self._urls) + path)
            if answer and answer.status < 300:
                return answer
            if answer and answer.status < 500:
                self._witness.surprises.append(f"{path} was refused with {answer.status}: {answer.body[:200]!r}")
                break
            if number == tries or self._storm.is_run_over.wait(random.uniform(0.5, min(number, 8))):
                break
            self._storm.count(_SENT_AGAIN)
        return None
