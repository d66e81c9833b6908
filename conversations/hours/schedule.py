"""Arithmetic in business hours. Moments are compared in UTC, so a change of the clocks neither adds nor loses time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from conversations.hours.notation import DAY_MINUTES, DAYS, Closure, OpeningPeriod, parse_closure, parse_periods

_HORIZON_DAYS = 2 * 366  # Ends the search in an inbox that hardly ever opens.
_ALL_DAY = (OpeningPeriod(0, DAY_MINUTES),)


@dataclass(frozen=True)
class Schedule:
    """A period belongs to the day on which it opens, so a closed date keeps the end of the night before."""

    zone: ZoneInfo
    week: tuple[tuple[OpeningPeriod, ...], ...]  # From Monday.
    closures: tuple[Closure, ...]

    @classmethod
    def read(cls, zone: ZoneInfo, hours: Mapping[str, str], closed_dates: Sequence[str]) -> "Schedule":
        return _parse_schedule(zone, tuple(hours.get(day, "") for day in DAYS), tuple(closed_dates))

    @property
    def is_always_open(self) -> bool:
        return not self.closures and all(periods == _ALL_DAY for periods in self.week)

    def is_open(self, now: datetime) -> bool:
        return self.next_open(now) == now.astimezone(UTC)

    def next_open(self, now: datetime) -> datetime | None:
        """`now` itself while open. None if it does not open within two years."""
        now = now.astimezone(UTC)
        today = now.astimezone(self.zone).date()
        for offset in range(-1, _HORIZON_DAYS):
            for opens, closes in self._spans(today + timedelta(days=offset)):
                if closes > now:
                    return max(opens, now)
        return None

    def count_back(self, now: datetime, duration: timedelta) -> datetime:
        """The latest moment since which it has been open for `duration`. At most about two years ago."""
        now = now.astimezone(UTC)
        if self.is_always_open:
            return now - duration
        today, counted_from = now.astimezone(self.zone).date(), now
        for offset in range(-1, _HORIZON_DAYS):
            for opens, closes in self._spans_with_the_night_before(today - timedelta(days=offset)):
                closes = min(closes, counted_from)
                if opens >= closes:
                    continue
                if closes - opens >= duration:
                    return closes - duration
                duration, counted_from = duration - (closes - opens), opens
        return now - timedelta(days=_HORIZON_DAYS)

    def _spans_with_the_night_before(self, day: date) -> list[tuple[datetime, datetime]]:
        """What is open within one calendar day, the latest to close first."""
        midnight, next_midnight = self._moment(day, 0), self._moment(day, DAY_MINUTES)
        spans = [*self._spans(day - timedelta(days=1)), *self._spans(day)]
        clipped = [(max(opens, midnight), min(closes, next_midnight)) for opens, closes in spans]
        return sorted(clipped, key=lambda span: span[1], reverse=True)

    def _spans(self, day: date) -> Iterator[tuple[datetime, datetime]]:
        if not any(closure.covers(day) for closure in self.closures):
            for period in self.week[day.weekday()]:
                opens, closes = self._moment(day, period.opens), self._moment(day, period.closes)
                if opens < closes:
                    yield opens, closes

    def _moment(self, day: date, minutes: int) -> datetime:
        """When the clocks first show this time or, if they jump over it, a later one."""
        wall = datetime.combine(day, time()) + timedelta(minutes=minutes)
        moment = min(wall.replace(tzinfo=self.zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        while moment.astimezone(self.zone).replace(tzinfo=None) < wall:
            moment += timedelta(minutes=1)
        return moment


@lru_cache(maxsize=256)
def _parse_schedule(zone: ZoneInfo, days: tuple[str, ...], closed_dates: tuple[str, ...]) -> Schedule:
    week = tuple(tuple(parse_periods(text)) for text in days)
    return Schedule(zone, week if any(week) else (_ALL_DAY,) * len(DAYS), tuple(map(parse_closure, closed_dates)))
