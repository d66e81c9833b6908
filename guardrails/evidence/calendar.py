"""What today's date settles: relative days, weekdays that contradict their date, and a date plus a length."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import islice, product
from typing import Literal, NamedTuple

from guardrails.evidence.index import Evidence
from guardrails.evidence.operands import OperandFinder
from guardrails.evidence.passage import Fact
from guardrails.text import Text
from guardrails.values.dates import DATE
from guardrails.values.days import dates_of, day_of, days_of, is_real, resolve
from guardrails.values.kinds import Claim
from guardrails.values.quantities import ANY_TIME, DAY, QUANTITY, WORKING, quantities_of
from guardrails.values.value import Value

NEAR = 14  # Days that people name by their weekday.
MOST_STARTS = 6
MOST_LENGTHS = 4
LONGEST = 400  # Days or months.
SHORT_REPLY = 160  # Characters, within which any length may be about any date.


class _Length(NamedTuple):
    length: int
    unit: Literal["d", "d (5/7)", "mo"]  # Days, working days or months, as a source shows them.


def contradiction(value: Value, years: frozenset[str], today: date | None) -> date | None:
    """The date that "Friday the 13th" or "tomorrow, 13/03" points at, if its parts disagree."""
    first = day_of(value)
    if bool(first.day) + (first.weekday is not None) + (first.offset is not None) < 2:
        return None
    # Without a month, "Friday the 13th" may be in any month that the conversation is about.
    if not first.month and first.offset is None:
        return None
    meant = None
    for day in days_of(value):
        dates = resolve(day, (value.units or years) if day.offset is None else frozenset(), today)
        if not dates or any(map(day.fits, dates)):
            return None
        meant = meant or dates[0]
    return meant


def contradiction_with(source: Fact, value: Value, today: date | None) -> date | None:
    """The source's date, if it gives "Friday the 13th" a month in which the 13th is no Friday."""
    day = day_of(value)
    if day.month or not day.day or day.weekday is None or not day_of(source.value).month:
        return None
    dates = dates_of(source.value, today)
    return dates[0] if dates and not any(map(day.fits, dates)) else None


def is_weekly_schedule(source: Fact, claim: Claim, evidence: Evidence) -> bool:
    """Whether the source only names a weekday for every week: "open on Fridays" does not support "the 19th".

    It does support "Friday the 19th", unless the tools gave dates of their own.
    """
    said, claimed = day_of(source.value), day_of(claim.value)
    is_standing_text = source.passage.origin in ("instructions", "tool") and not source.passage.is_field
    if not (is_standing_text and said.is_relative and said.offset is None and claimed.day):
        return False
    today = evidence.case.today
    return claimed.weekday is None or (today is not None and _has_near_dates(evidence, today))


def calendar_date(reply: Text, claim: Claim, has_other_date: bool, evidence: Evidence) -> date | None:
    """The day that a claim names, if the calendar alone is enough for it.

    "Tomorrow" needs no more, unless the tools gave other days close by and the reply names none of them.
    """
    today = evidence.case.today
    dates = dates_of(claim.value, today)
    if today is None or not dates:
        return None
    day = day_of(claim.value)
    if dates[0] == today and (day.day or day.offset is not None):
        return today
    if not day.is_relative:
        return None
    is_refused = reply.find("customer.refusals", reply.clause_at(claim.value.start)) is not None
    is_free = has_other_date or is_refused or not _has_near_dates(evidence, today)
    return dates[0] if is_free else None


def _has_near_dates(evidence: Evidence, today: date) -> bool:
    facts = (fact for fact in evidence.facts(DATE) if fact.passage.origin == "tool" and fact.passage.is_field)
    dates = (when for fact in facts if day_of(fact.value).month for when in dates_of(fact.value, today)[:1])
    return any(0 <= (when - today).days <= NEAR for when in dates)


def derive_date(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> str | None:
    """A date from the conversation, or today, plus or minus a length that is given for it."""
    today = finder.evidence.case.today
    durations = list(islice(dict.fromkeys(_durations(_lengths(reply, claim, supported, finder))), MOST_LENGTHS))
    if reply.find("dates.renewals", reply.sentence_at(claim.value.start)):
        durations.append(_Length(1, "d"))
    moves: list[tuple[date, _Length, int]] = []
    if durations:
        starts = [*(other.value for other in supported if other.kind is DATE), *finder.known(DATE)]
        dates = dict.fromkeys(when for value in starts[: 4 * MOST_STARTS] for when in dates_of(value, today)[:1])
        moves += product([*islice(dates, MOST_STARTS), *([today] if today else [])], durations, (1, -1))
    # One date in the question may start any term that the exchange is about: "I bought it on 10 May".
    asked = [value for value in reply.preceding.extract(DATE.find) if day_of(value).day]
    if len(asked) == 1:
        terms = islice(_durations(finder.from_evidence(QUANTITY)), MOST_LENGTHS)
        moves += product(dates_of(asked[0], today)[:1], terms, (1,))
    for start, duration, sign in moves:
        end = _moved(start, duration, sign)
        is_in_year = end and (not claim.value.units or str(end.year) in claim.value.units)
        if end and is_in_year and any(day.day and day.fits(end) for day in days_of(claim.value)):
            return f"{start} {'+' if sign > 0 else '−'} {duration.length} {duration.unit}"
    return None


def _lengths(reply: Text, claim: Claim, supported: list[Claim], finder: OperandFinder) -> Iterator[Value]:
    """Lengths that may move the date: those near it, the customer's, a tool's, and a related passage's."""
    start, end = reply.sentence_at(claim.value.start)
    is_short = len(reply.raw) <= SHORT_REPLY
    shown = [other.value for other in supported if other.kind is QUANTITY]
    shown += [value for value in reply.extract(QUANTITY.find) if value.is_tentative]
    yield from (value for value in shown if is_short or start <= value.start < end)
    # "24 hours" is said of too many things to move a date that stands far from it.
    yield from (value for value in finder.from_customer(QUANTITY) if quantities_of(value)[0].written != 24)
    yield from finder.from_evidence(QUANTITY, about=(start, end))


def _durations(lengths: Iterable[Value]) -> Iterator[_Length]:
    for length in lengths:
        dimension, amount, _ = quantities_of(length)[0]
        count = amount / DAY if dimension == "time" else amount
        if dimension in ("time", "months", ANY_TIME) and count == int(count) and 0 < count <= LONGEST:
            yield _Length(int(count), "mo" if dimension == "months" else "d (5/7)" if length.units == WORKING else "d")


def _moved(start: date, duration: _Length, sign: int) -> date | None:
    if not 1000 < start.year < 9000:
        return None
    if duration.unit == "d":
        return start + timedelta(sign * duration.length)
    if duration.unit == "mo":
        year, month = divmod(start.year * 12 + start.month - 1 + sign * duration.length, 12)
        return date(year, month + 1, start.day) if is_real(month + 1, start.day, year) else None
    days = (start + timedelta(sign * step) for step in range(1, 2 * duration.length + 3))
    return [when for when in days if when.weekday() < 5][duration.length - 1]
