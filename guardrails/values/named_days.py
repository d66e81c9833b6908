"""Days that have a name instead of a number: "tomorrow", "next Friday", "Monday to Friday", "Christmas"."""

from collections.abc import Iterator

from guardrails.text import Text
from guardrails.values.days import Day, day_of
from guardrails.values.value import Value

_WEEKDAY_TABLES = ("dates.weekdays", "dates.short_weekdays")
NAMED_DAY_TABLES = ("dates.relative", "dates.holidays", "dates.sets_of_days", *_WEEKDAY_TABLES)


def find_named_days(text: Text) -> Iterator[Value]:
    if not text.has_any(*NAMED_DAY_TABLES):
        return
    for start, end, offset in text.phrases("dates.relative"):
        if not text.before(start, "dates.not_relative_after"):
            yield Value(start, end, (Day(offset=offset),))
    for start, end, (month, day) in text.phrases("dates.holidays"):
        yield Value(start, end, (Day(month, day),), is_tentative=True)
    for start, end, weekdays in text.phrases("dates.sets_of_days"):
        # "This weekend" has dates, and "weekends" has none.
        weeks = () if "s" in (text.folded[end - 1], text.folded[start:end].split()[0][-1]) else (0, 1)
        yield Value(start, end, tuple(Day(weekday=weekday, weeks=weeks) for weekday in weekdays), is_tentative=True)
    yield from _with_ranges(text, sorted(_weekdays(text), key=lambda value: (value.start, -value.end)))


def _weekdays(text: Text) -> Iterator[Value]:
    covered = set()
    for key in _WEEKDAY_TABLES:
        for start, end, weekday in text.phrases(key):
            if start in covered:
                continue
            covered.add(start)
            is_doubtful = key == "dates.short_weekdays" and not text.after(end, "dates.weekday_endings")
            day = Day(weekday=weekday)
            if text.before(start, "dates.every"):
                day, is_doubtful = day._replace(weeks=()), True
            elif text.before(start, "dates.next_before") or text.after(end, "dates.next_after"):
                day = day._replace(weeks=(0, 1))
            yield Value(start, end, (day,), is_tentative=is_doubtful)


def _with_ranges(text: Text, weekdays: list[Value]) -> Iterator[Value]:
    covered = 0
    for value, following in zip(weekdays, [*weekdays[1:], None], strict=False):
        if value.start < covered:
            continue
        if following and text.is_joined(value.end, "dates.weekday_ranges", following.start):
            first, last = day_of(value).weekday or 0, day_of(following).weekday or 0
            days = tuple(Day(weekday=(first + step) % 7, weeks=()) for step in range((last - first) % 7 + 1))
            covered = following.end
            # A customer's "Friday to Sunday" is a stay, so its ends are dates too.
            yield Value(value.start, covered, (*days, day_of(value), day_of(following)), is_tentative=True)
        else:
            yield value
