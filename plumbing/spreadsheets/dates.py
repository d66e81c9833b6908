"""Dates as people type them. Nothing is guessed: 01/02/2030 is read only once its order is known."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from typing import Literal

from babel.dates import get_month_names

from plumbing.spreadsheets.sheet import Cell
from plumbing.text import fold

Order = Literal["day_first", "month_first"]

_CLOCK = re.compile(r"(?:t|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|[+-]\d\d:?\d\d)?$")
_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]([12]\d{3}|\d\d)")
_NUMBERS_ONLY = re.compile(r"\D*(\d\d?)\D+([12]\d{3}|\d\d)\D*")
_WORD = re.compile(r"[a-z]{3,}")


def possible_dates(cell: Cell) -> dict[Order, date]:
    """The day under each order in which the cell is one. Empty when it is no date."""
    if cell.day:
        return {"day_first": cell.day, "month_first": cell.day}
    text = _CLOCK.sub("", fold(cell.text))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = found.groups()
        return _valid_dates(day_first=(year, second, first), month_first=(year, first, second))
    months = [_months()[word] for word in _WORD.findall(text) if word in _months()]
    if found := _YEAR_FIRST.fullmatch(text):
        parts = tuple(filter(None, found.groups()))
    elif months and (found := _NUMBERS_ONLY.fullmatch(text)):
        parts = (found[2], str(months[-1]), found[1])  # The last, since Spanish shortens Tuesday to "mar".
    else:
        return {}
    return _valid_dates(day_first=parts, month_first=parts)


def infer_date_order(cells: Iterable[Cell]) -> Order | None:
    """One 25/12/2030 settles the order of a file's other dates, unless a 12/25/2030 contradicts it."""
    orders = {order for found in map(possible_dates, cells) if len(found) == 1 for order in found}
    return orders.pop() if len(orders) == 1 else None


def _valid_dates(*, day_first: tuple[str, ...], month_first: tuple[str, ...]) -> dict[Order, date]:
    candidates: dict[Order, tuple[str, ...]] = {"day_first": day_first, "month_first": month_first}
    days = {}
    for order, (year, month, day) in candidates.items():
        try:
            days[order] = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
        except ValueError:
            continue
    return days


@cache
def _months() -> dict[str, int]:
    return {
        fold(name).rstrip("."): number
        for locale in ("en", "en_GB", "pt", "es")
        for names in (get_month_names("wide", locale=locale), get_month_names("abbreviated", locale=locale))
        for number, name in names.items()
    }
