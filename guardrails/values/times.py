"""Times of day: "14:30", "14h30", "2 pm", "duas e meia da tarde", "noon". A reading is minutes after midnight."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from guardrails.text import Text
from guardrails.values.fields import field_type
from guardrails.values.numbers import Numeral, find_numerals
from guardrails.values.value import Label, Value, ValueKind

HALF_DAY, DAY = 12 * 60, 24 * 60

_MINUTES = re.compile(r":([0-5]\d)(?::[0-5]\d(?:\.\d+)?)?(?!\d)|h([0-5]\d)(?:min|m|hs?)?(?![\da-z])")
_DOTTED = re.compile(r"(\d\d?)\.([0-5]\d)")
_INSIDE_SOMETHING = re.compile(r"(?:[a-z$€£#/+_]|\d:|\$ |(?<![:h\d])\d{3,}-|\d{4}-\d\d-)\Z")
_BEFORE_TIME = re.compile(r"(?:-\d\dt|(?::\d\d|\dh\d*|[ap]m)/)\Z")
_ZONE_OFFSET = re.compile(r"(?::\d\d:\d\d(?:\.\d+)?|t\d\d:\d\d|utc|gmt)[+-]\Z")


@dataclass(slots=True)
class _Clock:
    """A possible time being parsed, and the marks around it that say it is one."""

    start: int
    end: int
    hour: int
    minutes: int = 0
    has_minutes: bool = False
    has_colon: bool = False
    # "clock" always tells the time and "length" never does. "h" usually does, and "hours" only after a lead.
    unit: str = ""
    day_part: str = ""  # "am", "pm" or "night".
    is_twenty_four_hour: bool = False


def find_times(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    clocks: list[_Clock] = []
    for index, numeral in enumerate(numerals):
        if not clocks or numeral.start >= clocks[-1].end:
            following = numerals[index + 1] if index + 1 < len(numerals) else None
            if clock := _parse_clock(text, numeral, following):
                clocks.append(clock)
    for index, clock in enumerate(clocks):
        opens = index + 1 < len(clocks) and _is_range(text, clock, clocks[index + 1])
        closes = index > 0 and _is_range(text, clocks[index - 1], clock)
        partner = clocks[index + 1] if opens else clocks[index - 1] if closes else None
        if value := _as_time(text, clock, partner):
            yield value
    yield from _named_times(text, clocks)


def may_be_length(value: Value) -> bool:
    """Whether it may be a duration, as nothing around "são 2h30" says that it is a time of day."""
    return not isinstance(value.readings[-1], int)


def parse_time_field(number: str, label: Label) -> Value | None:
    """An hour (9) or a military time (1430) under a key such as "opens_at"."""
    if field_type(label) != "time" or not number.isdecimal() or len(number) > 4:
        return None
    hour, minutes = divmod(int(number), 100) if len(number) > 2 else (int(number), 0)
    return Value(0, len(number), ((hour * 60 + minutes) % DAY,)) if hour <= 24 and minutes < 60 else None


def _parse_clock(text: Text, numeral: Numeral, following: Numeral | None) -> _Clock | None:
    if numeral.readings[0] >= 25 or _is_inside_something(text, numeral.start):
        return None
    digits = text.folded[numeral.start : numeral.end]
    clock = _Clock(numeral.start, numeral.end, int(numeral.readings[0]))
    if dotted := _DOTTED.fullmatch(digits):
        clock.minutes = int(dotted[2])
    elif not numeral.in_words and (len(digits) > 2 or not digits.isdecimal()):
        return None
    elif written := _MINUTES.match(text.folded, numeral.end):
        clock.minutes, clock.end = int(written[1] or written[2]), written.end()
        clock.has_minutes, clock.has_colon, clock.unit = True, bool(written[1]), "h" if written[2] else ""
    _parse_unit(text, clock)
    if not clock.has_minutes and not dotted:
        _parse_spoken_minutes(text, clock, numeral, following)
        _parse_unit(text, clock)
    _parse_day_part(text, clock)
    is_formal = (clock.has_colon or clock.unit == "h") and not text.language.entries["time.twelve_hour_clock"]
    clock.is_twenty_four_hour = is_formal or digits.startswith("0") or not 0 < clock.hour <= 12
    return clock


def _is_inside_something(text: Text, position: int) -> bool:
    """Whether the number continues a word, a price, a date or a time zone."""
    before = text.folded[max(0, position - 16) : position]
    if before[-1:] in " \n" and before[-2:] != "$ ":
        return False
    return bool(_ZONE_OFFSET.search(before) or (_INSIDE_SOMETHING.search(before) and not _BEFORE_TIME.search(before)))


def _parse_unit(text: Text, clock: _Clock) -> None:
    if unit := text.after(clock.end, "time.units"):
        clock.unit, clock.end = text.language.meanings("time.units")[unit[1]], unit.end()


def _parse_spoken_minutes(text: Text, clock: _Clock, numeral: Numeral, following: Numeral | None) -> None:
    """Read "e meia", "quarter to", "ten past seven", "seven thirty" and "dez e quinze"."""
    if after := text.after(clock.end, "time.fractions_after"):
        clock.minutes, clock.end = text.language.meanings("time.fractions_after")[after[1]], after.end()
    elif before := text.before(clock.start, "time.fractions_before"):
        clock.minutes, clock.start = text.language.meanings("time.fractions_before")[before[1]], before.start()
    elif numeral.in_words and following and following.in_words and 5 <= following.readings[0] < 60:
        if text.folded[clock.end : following.start].strip(" -") != text.language.entries["time.minutes_joiner"]:
            return
        clock.minutes, clock.end = int(following.readings[0]), following.end
    else:
        return
    clock.has_minutes = True


def _parse_day_part(text: Text, clock: _Clock) -> None:
    if after := text.after(clock.end, "time.day_parts"):
        clock.day_part, clock.end = text.language.meanings("time.day_parts")[after[1]], after.end()
        return
    before = text.before(clock.start, "time.day_parts_before")
    if before and (clock.has_minutes or clock.unit or text.after(clock.end, "time.endings")):
        clock.day_part = text.language.meanings("time.day_parts_before")[before[1]]


def _is_range(text: Text, first: _Clock, second: _Clock) -> bool:
    if second.start - first.end > 14:
        return False
    if text.before(first.start, "dates.weekdays") and text.before(second.start, "time.sure_leads"):
        is_bare = not (first.unit or first.has_minutes or first.day_part)
        if is_bare and (first.hour >= second.hour or second.has_colon):  # "El sábado 13 a las 11:00"
            return False
    return text.is_joined(first.end, "time.range_joiners", second.start)


def _is_plainly_time(text: Text, clock: _Clock) -> bool:
    return bool(clock.day_part or clock.has_colon or clock.unit == "clock") and not _is_duration(text, clock)


def _is_duration(text: Text, clock: _Clock) -> bool:
    if clock.unit == "length" and not clock.has_colon:
        return True
    if clock.day_part or not clock.unit or text.before(clock.start, "time.leads"):
        return False
    return bool(text.before(clock.start, "time.duration_leads") or text.after(clock.end, "time.duration_endings"))


def _as_time(text: Text, clock: _Clock, partner: _Clock | None) -> Value | None:
    """Decide whether the clock is a time, a duration, or just a small number."""
    readings: tuple[Hashable, ...] = _readings(clock, partner)
    if clock.has_colon and (text.before(clock.start, "time.ratios") or text.after(clock.end, "time.ratios")):
        return None
    if _is_plainly_time(text, clock):
        return Value(clock.start, clock.end, readings)
    lead = text.before(clock.start, "time.leads")
    # Portuguese "às duas" is a time and "as duas" is not, so a lead counts in full only with its accents.
    spelling = text.raw[slice(*lead.span(1))].lower() if lead else ""
    is_led = spelling in text.language.entries["time.sure_leads"] and not text.before(clock.start, "time.false_leads")
    if clock.unit:
        if is_led and clock.unit != "length":
            return Value(clock.start, clock.end, readings)
        # "Até 2h" may be either, so it also agrees with "2 horas".
        length = ("lasts", clock.hour * 60 + clock.minutes)
        if lead and clock.unit == "h":
            return Value(clock.start, clock.end, (*readings, length))
        is_opening = partner is not None and partner.start > clock.start and not _is_duration(text, partner)
        if (_is_duration(text, clock) and not is_opening) or (clock.hour == 24 and not partner):
            return Value(clock.start, clock.end, (length,), is_tentative=True)
        return Value(clock.start, clock.end, (*readings, length), is_tentative=clock.unit != "h")
    if partner and partner.start > clock.start and (partner.unit or _is_plainly_time(text, partner)):
        is_sure = is_led or _is_plainly_time(text, partner) or (partner.unit == "h" and partner.hour > 12)
        is_date = text.folded[clock.end : partner.start].strip() != "-" and text.before(clock.start, "time.not_after")
        return Value(clock.start, clock.end, readings, is_tentative=not is_sure or bool(is_date))
    ends_there = text.after(clock.end, "time.endings")
    if lead and (ends_there or (partner and text.after(partner.end, "time.endings"))):
        return Value(clock.start, clock.end, readings, is_tentative=not is_led)
    if (partner or clock.has_minutes) and (ends_there or (partner and text.after(partner.end, "time.endings"))):
        return Value(clock.start, clock.end, readings, is_tentative=True)
    return None


def _readings(clock: _Clock, partner: _Clock | None = None) -> tuple[int, ...]:
    stated = clock.hour * 60 + clock.minutes
    morning = clock.hour % 12 * 60 + clock.minutes
    if clock.day_part and clock.hour <= 12:
        is_late = clock.day_part == "pm" or (clock.day_part == "night" and 5 <= clock.hour < 12)
        return ((morning + HALF_DAY * is_late) % DAY,)
    if clock.is_twenty_four_hour:
        return (stated % DAY,)
    if partner and partner.start > clock.start and partner.day_part:
        # "2-4 pm" starts in the afternoon and "9-5 pm" in the morning: the nearest such hour before the end.
        end = _readings(partner)[0]
        return (min(morning, morning + HALF_DAY, key=lambda start: (end - start - 1) % DAY),)
    return (stated % DAY, (stated + HALF_DAY) % DAY)


def _named_times(text: Text, clocks: list[_Clock]) -> Iterator[Value]:
    clock_ends = {clock.end for clock in clocks}
    for start, end, minutes in text.phrases("time.names"):
        if end in clock_ends:  # "12 noon" has been read already.
            continue
        if after := text.after(end, "time.fractions_after"):
            minutes, end = minutes + text.language.meanings("time.fractions_after")[after[1]], after.end()
        yield Value(start, end, (minutes % DAY,))


def _hours(value: Value) -> tuple[str, ...]:
    if not isinstance(reading := value.readings[0], int):  # A length, as in "it takes 2h30".
        return ()
    hour, minutes = divmod(reading, 60)
    if minutes:
        return f":{minutes:02}", f"h{minutes:02}"
    return (
        f"{hour}h",
        f"{hour}:00",
        *(f"{hour % 12 or 12}{mark}" for mark in (":00", "am", "pm", " am", " pm", " AM", " PM")),
    )


TIME = ValueKind("time", find_times, _hours, parse_time_field, needs_number=True, named_in=("time.names",))
