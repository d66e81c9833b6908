"""Parses and formats opening periods and closed dates, as staff write them and as they are stored."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from plumbing.text import fold

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_MINUTES = 24 * 60
LEAP_YEAR = 2000  # Stands for "every year", and has a 29 February.

_TIME = r"([0-9]{1,2})(?:[:h.]([0-9]{2}))? ?(?:h|hs|hrs|horas|([ap])\.?m\.?)?"
_PERIOD = re.compile(rf"(?:(?:das?|de|from) )?{_TIME} ?(?:[-–—]|as?|ate(?: as?)?|to|until) ?{_TIME}")
_BETWEEN_PERIODS = re.compile(r"[,;/&]| e | and ")
_ALL_DAY = re.compile(r"24 ?(h|hs|horas|hours)|all day|(o )?dia (todo|inteiro)")
_CLOSED = {"", "-", "closed", "fechado", "fechada"}
_DATE = re.compile(r"(?:([0-9]{4})-)?([0-9]{2})-([0-9]{2})")


@dataclass(frozen=True, order=True)
class OpeningPeriod:
    """In minutes after the midnight that starts its day. One that runs past the next midnight closes after 1440."""

    opens: int
    closes: int

    def __str__(self) -> str:
        closes = self.closes if self.closes <= DAY_MINUTES else self.closes - DAY_MINUTES
        return "-".join(f"{minutes // 60:02}:{minutes % 60:02}" for minutes in (self.opens, closes))


@dataclass(frozen=True)
class Closure:
    first: date
    last: date
    is_yearly: bool = False

    def __str__(self) -> str:
        ends = (day.strftime("%m-%d") if self.is_yearly else day.isoformat() for day in (self.first, self.last))
        return "..".join(dict.fromkeys(ends))

    def covers(self, day: date) -> bool:
        if not self.is_yearly:
            return self.first <= day <= self.last
        day = day.replace(year=LEAP_YEAR)
        return self.first <= day <= self.last if self.first <= self.last else not self.last < day < self.first


def parse_periods(text: str) -> list[OpeningPeriod]:
    """One day's hours, as people write them: "09:00-12:00, 13:00-18:00", "das 9h às 18h30" or "9am to 5pm"."""
    pieces = (piece.strip() for piece in _BETWEEN_PERIODS.split(" ".join(fold(text).split())))
    periods = sorted({_parse_period(piece) for piece in pieces if piece not in _CLOSED})
    for earlier, later in pairwise(periods):
        if later.opens < earlier.closes:
            message = _("%(one)s and %(other)s overlap. Use the 24-hour clock, as in 13:00-18:00.")
            raise ValidationError(message, params={"one": earlier, "other": later})
    return periods


def format_periods(periods: list[OpeningPeriod]) -> str:
    return ", ".join(map(str, periods))


def _parse_period(text: str) -> OpeningPeriod:
    if _ALL_DAY.fullmatch(text):
        return OpeningPeriod(0, DAY_MINUTES)
    shown = {"text": text[:40]}
    match = _PERIOD.fullmatch(text)
    opens, closes = (_minutes(*match.groups()[:3]), _minutes(*match.groups()[3:])) if match else (None, None)
    if match is None or opens is None or closes is None or opens == DAY_MINUTES:
        raise ValidationError(_("“%(text)s” is not a period. Write it like 09:00-18:00."), params=shown)
    # "9-5" and "2-6pm" mean an afternoon to one reader and a night to another. "09:00-05:00" is deliberate.
    has_bare_end = not match[6] and not match[4].startswith("0") and closes <= opens < 13 * 60
    has_bare_start = not match[3] and match[6] == "p" and opens + 12 * 60 < closes
    if has_bare_end or has_bare_start:
        raise ValidationError(_("“%(text)s” is unclear. Use the 24-hour clock, as in 09:00-17:00."), params=shown)
    return OpeningPeriod(opens, closes if closes > opens else closes + DAY_MINUTES)


def _minutes(hour: str, minute: str | None, half: str | None) -> int | None:
    if int(minute or 0) > 59 or (half and not 1 <= int(hour) <= 12):
        return None
    hours = int(hour) % 12 + (12 if half == "p" else 0) if half else int(hour)
    minutes = hours * 60 + int(minute or 0)
    return minutes if minutes <= DAY_MINUTES else None


def parse_closure(text: str) -> Closure:
    """A date, "2030-12-25", or the same day of every year, "12-25", or two of either with ".." between them."""
    message = _("“%(text)s” is not a date such as 2030-12-25, or 12-25 for every year, or two joined by “..”.")
    unreadable = ValidationError(message, params={"text": text[:40]})
    ends = [_DATE.fullmatch(end.strip()) for end in text.split("..")]
    first, last = ends[0], ends[-1]
    if len(ends) > 2 or first is None or last is None or bool(first[1]) != bool(last[1]):
        raise unreadable
    try:
        days = [date(int(end[1] or LEAP_YEAR), int(end[2]), int(end[3])) for end in (first, last)]
    except ValueError:
        raise unreadable from None
    return make_closure(days[0], days[1], is_yearly=False) if first[1] else Closure(days[0], days[1], is_yearly=True)


def make_closure(first: date, last: date, *, is_yearly: bool) -> Closure:
    if last < first:
        raise ValidationError(_("The last closed day is before the first."))
    if not is_yearly:
        return Closure(first, last)
    if (last - first).days >= 365:
        raise ValidationError(_("What repeats every year must be shorter than a year."))
    return Closure(first.replace(year=LEAP_YEAR), last.replace(year=LEAP_YEAR), is_yearly=True)
