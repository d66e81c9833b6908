"""The days on which a piece of knowledge holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any


@dataclass(frozen=True, slots=True)
class Period:
    """Both days belong to it. A missing one leaves that end open."""

    valid_from: date | None = None
    valid_until: date | None = None

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> "Period":
        days = (record.get("valid_from"), record.get("valid_until"))
        return cls(*(date.fromisoformat(day) if day else None for day in days)) if any(days) else ALWAYS

    def as_json(self) -> dict[str, str]:
        days = {"valid_from": self.valid_from, "valid_until": self.valid_until}
        return {name: day.isoformat() for name, day in days.items() if day}

    @property
    def first(self) -> date:
        return self.valid_from or date.min

    @property
    def last(self) -> date:
        return self.valid_until or date.max

    @property
    def is_backwards(self) -> bool:
        return self.last < self.first

    def overlaps(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def covers(self, other: "Period") -> bool:
        return self.first <= other.first and other.last <= self.last

    def applies(self, asked: "Period", rivals: Iterable["Period"]) -> bool:
        """Of entries about one thing, an exception replaces the rule around it: New Year's price beats summer's."""
        if self is not ALWAYS and not self.overlaps(asked):
            return False
        for rival in rivals:
            is_exception = rival is not self and rival != self and self.covers(rival)
            if is_exception and rival.covers(Period(max(self.first, asked.first), min(self.last, asked.last))):
                return False
        return True


ALWAYS = Period()


def last_day_unchanged(periods: Iterable[Period], today: date) -> date | None:
    """The last day before any of these starts or ends."""
    eves = (day for period in periods for day in (period.last, max(period.first, today) - timedelta(days=1)))
    return min((day for day in eves if today <= day < date.max), default=None)
