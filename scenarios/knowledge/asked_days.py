"""Which days a lookup is about. Someone who writes in November may want January's price."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.dates import find_dates
from guardrails.values.days import dates_of, day_of
from scenarios.knowledge.periods import Period
from scenarios.tools.definitions import ToolError

_MONTH = re.compile(r"(\d{4})-(\d\d)")
_LONGEST_READ = 2000


def asked_days(query: str, stated: str, *, language: str, today: date) -> Period | None:
    """The stated day or month, or else those that the query names. None stands for now, and so does the past."""
    periods = [_stated(stated.strip())] if stated.strip() else _named(query, language, today)
    if not (coming := [period for period in periods if period.last > today]):
        return None
    starts = [period.first for period in periods if period.last >= today]
    return Period(max(min(starts), today), max(period.last for period in coming))


def _stated(text: str) -> Period:
    try:
        if month := _MONTH.fullmatch(text):
            return _whole_month(int(month[1]), int(month[2]))
        return Period(day := date.fromisoformat(text.partition("T")[0]), day)
    except ValueError:
        raise ToolError("`date` must be a real day written as YYYY-MM-DD, or a month written as YYYY-MM.") from None


def _named(query: str, language: str, today: date) -> list[Period]:
    text = Text(query[:_LONGEST_READ], get_language(language))
    return list(_days(text, today)) or list(_months(text, today))


def _days(text: Text, today: date) -> Iterator[Period]:
    for value in find_dates(text):
        named = day_of(value)
        if value.is_tentative:
            continue
        if named.month and not named.day:
            yield _whole_month(int(max(value.units, default=today.year)), named.month)
        elif day := next((day for day in dates_of(value, today) if day >= today), None):
            yield Period(day, day)


def _months(text: Text, today: date) -> Iterator[Period]:
    language = text.language
    for found in language.anywhere("dates.months").finditer(text.folded):
        is_doubtful = found[0] in language.words("dates.doubtful_months")  # "In May", but not "may I".
        if (
            not is_doubtful
            or text.before(found.start(), "dates.leads")
            or text.folded.endswith("in ", 0, found.start())
        ):
            month = language.meanings("dates.months")[found[0]]
            yield _whole_month(today.year + (month < today.month), month)


def _whole_month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, monthrange(year, month)[1]))
