"""Dates: "2027-03-10", "10/03", "March 10th", "de 10 a 13 de março", "tomorrow", "sexta, dia 12"."""

import re
from collections.abc import Iterator
from functools import cache

from guardrails.languages import Language
from guardrails.text import Text
from guardrails.values.codes import is_example
from guardrails.values.days import Day, date_claim_keys, date_fact_keys, day_of, days_of, is_real
from guardrails.values.named_days import NAMED_DAY_TABLES, find_named_days
from guardrails.values.numbers import find_numerals, number_in_words
from guardrails.values.value import Value, ValueKind

_NUMERIC = re.compile(
    r"(?<![\w/.,$#-])(?:(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)\6(\d{4}|\d\d)|(\d\d?)/(\d\d?))"
    r"(?![\d/%]|[.,]\d|[a-su-z])|(?<=/\d\d-)(\d\d)/(\d\d)(?![\d/])"
)
_LEADING_DIGITS = re.compile(r"\d+")
_GAP = re.compile(r"\.?,? {0,3}[(-]? {0,3}")
_NOT_A_DAY = r"(?![a-z\d%/]|[:.,]\d| ?[ap]\.?m\b)"


def find_dates(text: Text) -> Iterator[Value]:
    dates = [*_in_digits(text), *_with_month_names(text), *text.extract(find_named_days)]
    if text.extract(find_numerals) or text.has_any("dates.ordinals"):
        dates += _without_month(text)
    for value in _joined(text, _apart(dates)) if dates else ():
        if not value.is_tentative and is_example(text, value.start):
            value = Value(*value.span, value.readings, value.units, is_tentative=True)
        yield value


def _apart(values: list[Value]) -> list[Value]:
    """Drop overlapping values, keeping the one that starts first, and then the one found first."""
    kept: list[Value] = []
    for value in sorted(values, key=lambda value: value.start):
        if not kept or value.start >= kept[-1].end:
            kept.append(value)
    return kept


def _year(digits: str | None) -> frozenset[str]:
    if not digits:
        return frozenset()
    return frozenset({digits} if len(digits) == 4 else {f"19{digits}", f"20{digits}"})


def _in_digits(text: Text) -> Iterator[Value]:
    for found in _NUMERIC.finditer(text.folded) if text.has_digits else ():
        if found[1]:
            if is_real(month := int(found[3]), day := int(found[4])):
                yield Value(*found.span(), (Day(month, day),), _year(found[1]))
            continue
        first, second = found[5] or found[9] or found[11], found[7] or found[10] or found[12]
        orders = [(int(second), int(first)), (int(first), int(second))]
        days = tuple(Day(*order) for order in orders if is_real(*order))
        days = days[::-1] if text.language.entries["dates.month_first"] else days[:1]
        if found[8]:
            is_sure = found[6] == "/" or len(found[8]) == 4  # "1.2.10" is a version.
        else:  # "1/2" is a fraction, and "24/7" a figure of speech.
            is_led = text.before(found.start(), "dates.leads") and text.after(found.end(), "time.endings")
            is_sure = len(first) == len(second) == 2 or bool(is_led and found[0] not in ("24/7", "1/2"))
        if days:
            yield Value(*found.span(), days, _year(found[8]), is_tentative=not is_sure)


@cache
def _forms(language: Language) -> tuple[re.Pattern[str], ...]:
    """The patterns of day then month, month then day, month and year, and a day alone."""
    day, month = language.expression("dates.day"), rf"(?P<month>{language.expression('dates.months')})(?![a-z])"
    joiner = f" ?{language.expression('dates.range_joiners')} ?"
    before_year = language.expression("dates.before_year")
    year = rf"(?:\.?{before_year}(?P<year>(?:19|20)\d\d)(?![\d:]))"
    starts, unit = r"(?<![\w:/.$])", language.expression("quantities.units")
    other = rf"(?:{joiner}(?P<other>{day}){_NOT_A_DAY}(?! (?:{unit})\b))?"
    return (
        re.compile(
            rf"{starts}(?:(?P<other>{day}){joiner})?(?P<day>{day}){language.expression('dates.before_month')}{month}{year}?"
        ),
        re.compile(rf"\b{month}{language.expression('dates.after_month')}(?P<day>{day}){_NOT_A_DAY}{other}{year}?"),
        re.compile(rf"\b{month}{year}"),
        re.compile(rf"\b{language.expression('dates.day_leads')} (?P<day>{day}){_NOT_A_DAY}{other}"),
    )


def _with_month_names(text: Text) -> Iterator[Value]:
    if not text.has_any("dates.months"):
        return
    months = text.language.meanings("dates.months")
    day_first, month_first, month_and_year, _ = _forms(text.language)
    for found in (*month_first.finditer(text.folded), *day_first.finditer(text.folded)):
        if not _is_ordinary_word(text, found) and not _is_street(text, found.start()):
            yield from _days(text, found, months[found["month"]], _year(found["year"]))
    for found in month_and_year.finditer(text.folded):
        yield Value(*found.span(), (Day(months[found["month"]]),), _year(found["year"]))


def _is_ordinary_word(text: Text, found: re.Match[str]) -> bool:
    """Whether a month's name is an ordinary word, as in "option 2 may suit you"."""
    if found["month"] not in text.language.words("dates.doubtful_months") or text.raw[found.start("month")].isupper():
        return False
    if found.start("month") < found.start("day"):
        return found["month"] == "may" and not found["day"][0].isdigit()
    gap = text.folded[found.end("day") : found.start("month")]
    return gap == " " and not found["year"] and not text.after(found.end(), "time.endings")


def _is_street(text: Text, position: int) -> bool:
    """Whether a date is a street's name, as in "Av. 9 de Julho"."""
    return text.before(position - text.folded.endswith(". ", 0, position) * 2, "addresses.streets_before") is not None


def _days(text: Text, found: re.Match[str], month: int, year: frozenset[str]) -> Iterator[Value]:
    """One day, or both ends of "10 to 13 March"."""
    groups = sorted((group for group in ("day", "other") if found[group]), key=found.start)
    numbers = [_day_number(text, found[group]) for group in groups]
    if len(groups) == 2 and numbers[0] >= numbers[1]:  # The other number is no day of the same month.
        index = groups.index("day")
        groups, numbers = ["day"], [numbers[index]]
    for group, number in zip(groups, numbers, strict=True):
        is_first, is_last = group == groups[0], group == groups[-1]
        start = found.start() if is_first and found.start("other") != found.start() else found.start(group)
        end = (
            found.end() if is_last and (group == "other" or found.end("other") < found.end(group)) else found.end(group)
        )
        if is_real(month or 1, number):
            yield Value(start if month else found.start(group), end, (Day(month, number),), year)


def _day_number(text: Text, spelling: str) -> int:
    if digits := _LEADING_DIGITS.match(spelling):
        return int(digits[0])
    ordinals = text.language.meanings("dates.ordinals")
    tens, _, last = spelling.replace("-", " ").rpartition(" ")
    if last in ordinals:
        return int(ordinals[last]) + number_in_words(tens, text.language)
    return number_in_words(spelling, text.language)


@cache
def _ordinal(language: Language) -> re.Pattern[str]:
    return re.compile(rf"\b(\d\d?){language.expression('dates.suffixes')}\b")


def _without_month(text: Text) -> Iterator[Value]:
    month_first = text.language.entries["dates.month_first"]
    for found in _forms(text.language)[3].finditer(text.folded):
        # English writes "the 13th", and "for the first" is rarely a date.
        is_doubtful = not found["day"][0].isdigit() or (month_first and found["day"].isdigit())
        if text.after(found.end(), "dates.day_endings"):
            for value in _days(text, found, 0, frozenset()):
                value.is_tentative = is_doubtful
                yield value
    for found in _ordinal(text.language).finditer(text.folded) if month_first and text.has_digits else ():
        if is_real(1, int(found[1])) and not text.raw[found.end() + 1 : found.end() + 2].isupper():
            yield Value(*found.span(), (Day(0, int(found[1])),), is_tentative=True)


def _joined(text: Text, dates: list[Value]) -> list[Value]:
    """Make one value of "tomorrow, Friday the 13th", whose parts must then agree."""
    joined: list[Value] = []
    for index, value in enumerate(dates):
        following = dates[index + 1] if index + 1 < len(dates) else None
        # In "May 3, Saturday May 4" the weekday belongs to the date after it.
        leads_on = following and not day_of(value).day and _are_one(text, value, following)
        if joined and _are_one(text, joined[-1], value) and not (leads_on and day_of(joined[-1]).day):
            first = joined.pop()
            days = tuple(one.merged(other) for one in days_of(first) for other in days_of(value))
            value = Value(first.start, value.end, days, first.units | value.units)
        joined.append(value)
    return joined


def _are_one(text: Text, first: Value, second: Value) -> bool:
    one, other = day_of(first), day_of(second)
    if second.start - first.end > 20 or not one.complements(other):
        return False
    gap = _GAP.match(text.folded, first.end, second.start)
    position = gap.end() if gap else first.end
    if text.raw[first.end : position].startswith(". ") and text.raw[position : position + 1].isupper():
        return False
    if link := text.language.trailing("dates.links").match(text.folded, position, second.start):
        # Portuguese "e" (and) folds to the same letter as "é" (is).
        is_list = text.raw[link.start(1) : link.end(1)].split()[0] == text.language.entries["numbers.joiner"]
        return not is_list and not text.folded[link.end() : second.start].strip()
    # "Tomorrow, Friday or Monday" lists three days.
    is_list = not other.day and bool(
        text.after(second.end, "dates.range_joiners") or text.folded.startswith(",", second.end)
    )
    return position == second.start and not is_list


def _hints(value: Value) -> tuple[str, ...]:
    day = day_of(value)
    if not day.month:
        return (f"-{day.day:02}",) if day.day else ()
    return f"{day.month:02}-{day.day:02}", f"{day.day}/{day.month:02}", f"{day.month}/{day.day:02}", f"{day.day} de "


DATE = ValueKind(
    "date",
    find_dates,
    _hints,
    claim_keys=date_claim_keys,
    fact_keys=date_fact_keys,
    needs_number=True,
    named_in=(*NAMED_DAY_TABLES, "dates.months", "dates.ordinals"),
)
