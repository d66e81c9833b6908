"""Decides when something goes wrong, and counts what has."""

import random
import threading
import time
from collections.abc import Iterable, Mapping


class FaultSchedule:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._lock = threading.Lock()
        self.counts: dict[str, int] = {}
        self.has_passed = threading.Event()  # Nothing more is broken on purpose.
        self.is_run_over = threading.Event()  # Nobody tries again.

    def random_for(self, who: str) -> random.Random:
        """Each has a sequence of its own, which the others' timing cannot change."""
        return random.Random(f"{self._seed} {who}")

    def expect(self, faults: Iterable[str]) -> None:
        """A run in which one of these never happens has proved too little."""
        with self._lock:
            self.counts = dict.fromkeys(faults, 0) | self.counts

    def count(self, fault: str) -> None:
        with self._lock:
            self.counts[fault] += 1


class Dice:
    """The faults of one far end, with the share of requests that each befalls."""

    def __init__(self, storm: FaultSchedule, who: str, shares: Mapping[str, float]) -> None:
        self._storm, self._who, self._shares = storm, who, shares
        self._random = storm.random_for(who)
        self._unseen = list(shares)
        self._lock = threading.Lock()
        storm.expect(f"{who} {fault}" for fault in shares)

    def roll(self) -> str | None:
        """The caller must carry it out. The first rolls give each fault once, so that a short run has them all."""
        if self._storm.has_passed.is_set():
            return None
        with self._lock:
            faults, weights = [*self._shares, None], [*self._shares.values(), 1 - sum(self._shares.values())]
            fault = self._unseen.pop() if self._unseen else self._random.choices(faults, weights)[0]
        if fault:
            self._storm.count(f"{self._who} {fault}")
        return fault

    def take_time(self, most_seconds: float) -> None:
        """So that a crash finds work under way."""
        self._storm.is_run_over.wait(self._random.uniform(0, most_seconds))

    def outlast(self, timeout_seconds: float) -> None:
        self._storm.is_run_over.wait(timeout_seconds + 2)


class Spell:
    """A fault that befalls every request for a while, and comes back after a calm."""

    def __init__(self, storm: FaultSchedule, name: str, *, seconds: float, calm_seconds: float) -> None:
        self._storm, self._name, self._seconds, self._calm_seconds = storm, name, seconds, calm_seconds
        self._random = storm.random_for(name)
        self._ends_at = self._next_at = 0.0
        self._lock = threading.Lock()
        storm.expect([name])

    def seconds_left(self) -> float:
        """0 in a calm. The caller must carry it out."""
        now = time.monotonic()
        with self._lock:
            if not self._next_at:
                self._next_at = now + self._calm_seconds * self._random.uniform(0.2, 0.6)
            elif now >= self._next_at and not self._storm.has_passed.is_set():
                self._ends_at = now + self._seconds
                self._next_at = self._ends_at + self._calm_seconds * self._random.uniform(0.5, 1.5)
                self._storm.count(self._name)
            return max(self._ends_at - now, 0)
