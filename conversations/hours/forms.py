"""A box for each day of the week, and a row of date pickers for each closure."""

import calendar
import re
from datetime import date
from itertools import count
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext as _

from conversations.hours.notation import DAYS, make_closure, parse_closure


class _HoursWidget(forms.Widget):
    use_fieldset = True

    class Media:
        js = ["roteiro/hours.js"]
        css = {"all": ["roteiro/hours.css"]}

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return not any(key.startswith(f"{name}-") for key in data)


class WeekWidget(_HoursWidget):
    template_name = "roteiro/widgets/week.html"

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        days = [(day, WEEKDAYS[number], (value or {}).get(day, "")) for number, day in enumerate(DAYS)]
        return super().get_context(name, value, attrs) | {"days": days}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> dict[str, str]:
        return {day: text for day in DAYS if (text := data.get(f"{name}-{day}", "").strip())}


class WeekFormField(forms.Field):
    widget = WeekWidget

    def as_text(self, week: dict[str, str]) -> str:
        return "\n".join(f"{WEEKDAYS[number]}: {week[day]}" for number, day in enumerate(DAYS) if day in week)


class ClosureRow(NamedTuple):
    first: str = ""
    last: str = ""
    is_yearly: bool = False


class ClosedDatesWidget(_HoursWidget):
    template_name = "roteiro/widgets/closed_dates.html"

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        rows = [row if isinstance(row, ClosureRow) else _row_of(row) for row in value or []]
        return super().get_context(name, value, attrs) | {"rows": [*rows, ClosureRow()]}

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[ClosureRow]:
        prefixes = [key.removesuffix("first") for key in data if re.fullmatch(rf"{name}-[0-9]+-first", key)]
        rows = (ClosureRow(data[f"{at}first"], data.get(f"{at}last", ""), f"{at}yearly" in data) for at in prefixes)
        return [row for row in rows if row.first or row.last]


class ClosedDatesFormField(forms.Field):
    widget = ClosedDatesWidget

    def to_python(self, value: Any) -> list[str]:
        try:
            ends = [(row.first or row.last, row.last or row.first, row.is_yearly) for row in value]
            days = [(date.fromisoformat(first), date.fromisoformat(last), yearly) for first, last, yearly in ends]
        except ValueError:
            raise ValidationError(_("Enter a valid date.")) from None
        return sorted({str(make_closure(first, last, is_yearly=yearly)) for first, last, yearly in days})


def _row_of(text: str) -> ClosureRow:
    """A date picker needs a year, so what repeats is shown in this one, or in the next that has its days."""
    closure = parse_closure(text)
    first, last = closure.first, closure.last
    if closure.is_yearly:
        later = int(last < first)
        for year in count(timezone.localdate().year):
            if _exists(first, year) and _exists(last, year + later):
                first, last = first.replace(year=year), last.replace(year=year + later)
                break
    return ClosureRow(first.isoformat(), "" if last == first else last.isoformat(), closure.is_yearly)


def _exists(day: date, year: int) -> bool:
    return day.day <= calendar.monthrange(year, day.month)[1]
