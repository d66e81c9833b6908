"""What a spelling says about a day, and the days of the calendar that it may then be."""

from calendar import monthrange
from collections.abc import Hashable, Iterator
from datetime import date, timedelta
from typing import NamedTuple, cast

from guardrails.values.value import Value

LEAP_YEAR = 2000


class Day(NamedTuple):
    """The stated parts of a date. The year, where one is stated, is the value's unit."""

    month: int = 0
    day: int = 0
    weekday: int | None = None
    offset: int | None = None  # Days from today.
    weeks: tuple[int, ...] = (0, -1)  # Which weekday is meant: 0 is the coming one. Empty for "on Mondays".

    @property
    def is_relative(self) -> bool:
        return self.offset is not None or not (self.day or self.month)

    def complements(self, other: "Day") -> bool:
        """Whether the two can be parts of one spelling."""
        clashes = (
            self.day and other.day,
            self.weekday is not None and other.weekday is not None,
            self.offset is not None and other.offset is not None,
            any(not part.weeks or (part.month and not part.day) for part in (self, other)),
        )
        return not any(clashes)

    def merged(self, other: "Day") -> "Day":
        weekday = other.weekday if self.weekday is None else self.weekday
        offset = other.offset if self.offset is None else self.offset
        return Day(self.month or other.month, self.day or other.day, weekday, offset)

    def fits(self, when: date) -> bool:
        return self.month in (0, when.month) and self.day in (0, when.day) and self.weekday in (None, when.weekday())


def is_real(month: int, day: int, year: int = LEAP_YEAR) -> bool:
    return 1 <= month <= 12 and 1 <= year <= 9999 and day >= 1 and (day <= 28 or day <= monthrange(year, month)[1])


def day_of(value: Value) -> Day:
    return cast(Day, value.readings[0])


def days_of(value: Value) -> tuple[Day, ...]:
    return cast(tuple[Day, ...], value.readings)


def dates_of(value: Value, today: date | None) -> list[date]:
    """The calendar dates that a value may mean, likeliest first."""
    return [when for day in days_of(value) for when in resolve(day, value.units, today)]


def resolve(day: Day, years: frozenset[str], today: date | None) -> list[date]:
    if day.month and day.day and years:
        return _real([(int(year), day.month, day.day) for year in sorted(years, reverse=True)])
    if today is None:
        return []
    if day.offset is not None:
        return [today + timedelta(day.offset)]
    if day.month:
        near = _real([(today.year + step, day.month, day.day) for step in (-1, 0, 1)])
        # Half a year back, or any time in the year to come.
        return sorted((when for when in near if -183 <= (when - today).days < 366), key=lambda when: abs(when - today))
    if day.day:
        months = (divmod(today.year * 12 + today.month - 1 + step, 12) for step in (0, 1, -1))
        return sorted(_real([(year, month + 1, day.day) for year, month in months]), key=lambda when: when < today)
    ahead = ((day.weekday or 0) - today.weekday()) % 7
    weeks = (*day.weeks, 1) if day.weeks and not ahead else day.weeks
    return [today + timedelta(ahead + 7 * week) for week in weeks]


def _real(dates: list[tuple[int, int, int]]) -> list[date]:
    return [date(year, month, day) for year, month, day in dates if is_real(month, day, year)]


def date_claim_keys(claim: Value, today: date | None) -> Iterator[Hashable]:
    for day in days_of(claim):
        if day.month and day.day:
            yield from ((day.month, day.day), ("day of any month", day.day))
        elif day.offset is not None:
            yield ("offset", day.offset)
            yield from ((when.month, when.day) for when in resolve(day, claim.units, today))
        elif day.day:
            yield ("day", day.day)
        else:
            yield ("month", day.month) if day.month else ("weekday", day.weekday)


def date_fact_keys(fact: Value, today: date | None) -> Iterator[Hashable]:
    for day in days_of(fact):
        if day.month:
            yield from (("month", day.month), (day.month, day.day), ("day", day.day))
        elif day.day:
            yield from (("day of any month", day.day), ("day", day.day))
        if day.weekday is not None:
            yield ("weekday", day.weekday)
        if day.offset is not None:
            yield ("offset", day.offset)
        dates = resolve(day, fact.units, today)
        if dates:
            yield ("weekday", dates[0].weekday())
        if day.is_relative:
            yield from (key for when in dates for key in ((when.month, when.day), ("day", when.day)))
