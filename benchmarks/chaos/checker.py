"""A scripted model that checks the meaning of replies. It passes its examination, and then often fails to answer."""

import time

from benchmarks.chaos import hotel
from benchmarks.chaos.agents import INVENTED_SERVICE
from benchmarks.chaos.fault_schedule import Dice, FaultSchedule, Spell
from benchmarks.chaos.marks import paragraphs_in
from benchmarks.chaos.observations import Observations
from benchmarks.stage.checker import claim, claims, knows_the_examination, reply_in
from benchmarks.stage.stand_in import Answer, Received, completion

_TIMES_OUT = "times out"
_FAILS = "answers 503"
_HANGS_UP = "hangs up"
_RAMBLES = "answers nonsense"


class Checker:
    def __init__(self, schedule: FaultSchedule, observed: Observations) -> None:
        self._observed = observed
        self._dice = Dice(schedule, "checker", {_TIMES_OUT: 0.01, _FAILS: 0.04, _HANGS_UP: 0.02, _RAMBLES: 0.01})
        self._outage = Spell(schedule, "checker is down for longer than a check may take", seconds=12, calm_seconds=150)

    def __call__(self, request: Received) -> Answer | None:
        if answer := knows_the_examination(request):
            return answer
        reply = reply_in(request)
        fault = _FAILS if self._outage.seconds_left() else self._dice.roll()
        if fault == _TIMES_OUT:
            self._dice.outlast(hotel.MODEL_TIMEOUT_SECONDS)
        self._dice.take_time(0.5)
        if fault:
            return {_FAILS: Answer(503), _RAMBLES: completion("It looks fine to me.")}.get(fault)
        if INVENTED_SERVICE in reply:
            return claims(claim(INVENTED_SERVICE, verdict="unsupported"))
        self._observed.approved_at.update(dict.fromkeys(paragraphs_in(reply), time.monotonic()))
        return claims()
