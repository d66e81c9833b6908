"""An in-memory cache of things that are costly to build and change now and then, such as a search index."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

Built = TypeVar("Built")

_IDLE_SECONDS = 3 * 24 * 3600  # Outlasts a weekend.


@dataclass
class _Slot(Generic[Built]):
    lock: threading.Lock = field(default_factory=threading.Lock)
    edition: object = None
    built: Built | None = None
    weight: int = 1


class BuildCache(Generic[Built]):
    """Keeps one edition for each key, so edits leave nothing stale behind, and builds it once however many ask.

    The caller names the edition from the database, so every process sees a change with nothing to invalidate.
    What was used longest ago goes when the weights add up to more than `capacity`.
    """

    def __init__(self, *, capacity: int, weigh: Callable[[Built], int]) -> None:
        self._slots: TTLCache[Hashable, _Slot[Built]] = TTLCache(
            capacity, _IDLE_SECONDS, getsizeof=lambda slot: slot.weight
        )
        self._capacity, self._weigh, self._lock = capacity, weigh, threading.Lock()
        _ALL.append(self)

    def get(self, key: Hashable, edition: object, build: Callable[[Built | None], Built]) -> Built:
        """`build` is given the edition that it replaces, to reuse what has not changed."""
        with self._lock:
            slot = self._slots[key] = self._slots.get(key) or _Slot()
        with slot.lock:
            if slot.built is None or slot.edition != edition:
                slot.built, slot.edition = build(slot.built), edition
                with self._lock:
                    # Half at most, so that one huge thing and the rest do not push each other out in turn.
                    slot.weight = min(1 + self._weigh(slot.built), self._capacity // 2)
                    self._slots[key] = slot
            return slot.built

    def clear(self) -> None:
        with self._lock:
            self._slots.clear()


_ALL: list[BuildCache[Any]] = []


def clear_build_caches() -> None:
    for editions in _ALL:
        editions.clear()
