"""Kills, stops and freezes the servers, and brings each back as a supervisor would."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psycopg

from benchmarks.chaos.fault_schedule import FaultSchedule
from benchmarks.chaos.observations import Observations
from benchmarks.stage.process import Process
from benchmarks.stage.redis import Redis

_FROZEN_SECONDS = 38  # A lease lasts 30 s.
_SECONDS_TO_CATCH_A_LOCK = 10
_STARTS = 10
_WRITING = """
    SELECT pid, state_change FROM pg_stat_activity
    WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL AND state_change > now() - interval '2 seconds'"""


@dataclass(frozen=True)
class Fault:
    name: str
    cause: Callable[[], None]
    seconds: float = 1  # Before it is mended.
    mend: Callable[[], None] | None = None
    weight: int = 1  # How likely it is to come again.


@dataclass(frozen=True)
class Victim:
    name: str
    process: Process
    faults: Sequence[Fault]
    calm_seconds: float  # Between two faults, on average.


def roteiro_victim(name: str, process: Process, *, calm_seconds: float, freeze: Callable[[], None] | None) -> Victim:
    faults = [Fault("is killed (SIGKILL)", process.kill, weight=3), Fault("is stopped (SIGTERM)", process.stop)]
    if freeze:
        faults.append(Fault("is frozen for longer than a lease", freeze, _FROZEN_SECONDS, process.resume, weight=0))
    return Victim(name, process, faults, calm_seconds)


def freeze_holding_a_lock(process: Process, database_url: str) -> None:
    """The worst moment, which chance would seldom find. If it does not come, any will do."""
    deadline = time.monotonic() + _SECONDS_TO_CATCH_A_LOCK
    with suppress(psycopg.OperationalError), psycopg.connect(database_url, autocommit=True) as database:
        while time.monotonic() < deadline:
            process.pause()
            writing = database.execute(_WRITING).fetchall()
            if writing:
                time.sleep(0.3)  # The other processes' transactions end meanwhile.
                if set(writing) & set(database.execute(_WRITING)):
                    return
            process.resume()
            time.sleep(0.02)
    process.pause()


def postgres_victim(postgres: Process) -> Victim:
    faults = [Fault("crashes", postgres.kill, 3), Fault("restarts", postgres.stop)]
    return Victim("PostgreSQL", postgres, faults, calm_seconds=40)


def redis_victim(redis: Redis) -> Victim:
    faults = [
        Fault("is flushed", redis.flush),
        Fault("is killed", redis.kill, 15),
        Fault("is frozen", redis.pause, 10, redis.resume),
    ]
    return Victim("Redis", redis, faults, calm_seconds=20)


def torment(victim: Victim, storm: FaultSchedule, witness: Observations) -> None:
    """Causes each of the victim's faults once, and then any of them, until the storm has passed."""
    chance = storm.random_for(victim.process.log.stem)
    storm.expect(f"{victim.name} {fault.name}" for fault in victim.faults)
    unseen = chance.sample(victim.faults, len(victim.faults))
    while True:
        has_passed = storm.has_passed.wait(victim.calm_seconds * chance.uniform(0.5, 1.5))
        if not victim.process.is_running and not storm.is_run_over.is_set():
            witness.surprises.append(f"{victim.process.log.stem} ended by itself")
            _start(victim.process)
        if has_passed:
            return
        fault = unseen.pop() if unseen else chance.choices(victim.faults, [one.weight for one in victim.faults])[0]
        fault.cause()
        storm.count(f"{victim.name} {fault.name}")
        storm.is_run_over.wait(fault.seconds)
        if fault.mend:
            fault.mend()
        elif not victim.process.is_running and not storm.is_run_over.is_set():
            _start(victim.process)


def _start(process: Process) -> None:
    """Roteiro does not start while its database is away."""
    for _ in range(_STARTS - 1):
        try:
            return process.start()
        except ChildProcessError:
            time.sleep(1)
    return process.start()
