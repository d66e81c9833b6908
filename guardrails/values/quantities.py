"""Numbers with a unit: "48 hours", "1h30", "de 3 a 5 dias úteis", "2,5 km", "15 GB"."""

import re
from collections.abc import Hashable, Iterator
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple, cast

from guardrails.languages import Language, all_languages, words_of_all_languages
from guardrails.text import Text
from guardrails.values.fields import classify_field
from guardrails.values.numbers import Numeral, find_numerals, parse_digits, range_start
from guardrails.values.value import Label, Value, ValueKind, key_words, spaced_key
from plumbing.text import fold

HOUR, DAY = 60, 24 * 60
MONTH, YEAR = 30 * DAY, 365 * DAY
SHORT_WAIT = 10  # Minutes. "Give me five minutes" promises nothing.
ANY_TIME, ANY_UNIT = "any time", "any unit"  # The dimensions of a field whose key names no unit.
WORKING = frozenset({"working days"})

_MINUTES = re.compile(r"([0-5]\d)(?:min|m)?(?![\da-z])| ([0-5]?\d)m\b")
_PAUSE = re.compile(r"[,;] (?!\d)|[—¿]")
_CLOCK = re.compile(r"(?:pt(?=\d)(?:(\d\d?)h)?(?:(\d{1,3})m)?|(\d\d?):([0-5]\d)(?::00)?)")


class Quantity(NamedTuple):
    dimension: str
    amount: Decimal  # In the dimension's base unit.
    written: Decimal


def quantities_of(value: Value) -> tuple[Quantity, ...]:
    return cast(tuple[Quantity, ...], value.readings)


def find_quantities(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    covered = 0
    for index, numeral in enumerate(numerals):
        unit = _unit_after(text, numeral) if numeral.start >= covered else None
        if not unit:
            continue
        dimension, size = _units(text.language)[unit["unit"]]
        value = Value(numeral.start, unit.end(), _sized(numeral, dimension, size))
        _add_rest(text, value, size, unit, numerals[index + 1] if index + 1 < len(numerals) else None)
        low = range_start(text, numerals, index)
        value.is_tentative = _is_no_claim(text, value, low or numeral, unit["unit"])
        if size == DAY and text.find("quantities.working", (numeral.end, value.end + 12)):
            value.units = WORKING
        if low and low.start >= covered:
            yield Value(low.start, low.end, _sized(low, dimension, size), value.units, value.is_tentative)
        covered = value.end
        yield value
    for start, end, minutes in text.phrases("quantities.named"):
        length = Quantity("time", Decimal(minutes), Decimal(minutes))
        is_stated = minutes < DAY and text.before(start, "quantities.leads") and not is_offer(text, start)
        yield Value(start, end, (length,), is_tentative=not is_stated)
    if clock := _CLOCK.fullmatch(text.folded):  # A field such as "01:30" or "PT1H30M".
        minutes = Decimal(int(clock[1] or clock[3] or 0) * HOUR + int(clock[2] or clock[4] or 0))
        if not key_words(text.above).isdisjoint(words_of_all_languages("fields.duration")):
            yield Value(*text.whole, (Quantity("time", minutes, minutes),), is_tentative=True)


def is_offer(text: Text, position: int) -> bool:
    """Whether the sentence asks or suggests, so that its quantities assert nothing."""
    start, end = text.sentence_at(position)
    # In "it takes 3 days, is that fine?" only the end asks.
    asks = text.folded[start:end].rstrip().endswith("?") and not _PAUSE.search(text.folded, position, end)
    return asks or text.find("quantities.offers", (start, position)) is not None


@cache
def _units(language: Language) -> dict[str, tuple[str, Decimal]]:
    units = language.meanings("quantities.units")
    return {name: (dimension, Decimal(str(size))) for name, (dimension, size) in units.items()}


@cache
def _unit_pattern(language: Language) -> re.Pattern[str]:
    half, filler = language.expression("quantities.halves"), language.expression("quantities.fillers")
    unit = language.expression("quantities.units")
    return re.compile(rf"\)?(?P<half> {half})?\+?[ -]{{0,3}}(?:{filler} )?(?P<unit>{unit})(?![a-z'])")


def _unit_after(text: Text, numeral: Numeral) -> re.Match[str] | None:
    unit = _unit_pattern(text.language).match(text.folded, numeral.end)
    if not unit:
        return None
    before = text.folded[max(0, numeral.start - 2) : numeral.start].rjust(2)
    if (before[1].isalpha() and before[1] != "x") or before[1] in "#$_" or (before[1] in ":/" and before[0].isdigit()):
        return None
    # "5G" is a network, "2M" two million, and in "10 L Street" the letter is a name.
    letter = text.raw[unit.start("unit") : unit.end("unit")]
    is_name = letter in ("G", "M") or (
        unit[0] == " l"
        and text.raw[unit.end() + 1 : unit.end() + 2].isupper()
        and not text.after(unit.end(), "money.signs")
    )
    return None if is_name or (len(letter) == 1 and numeral.in_words) else unit


def _sized(numeral: Numeral, dimension: str, size: Decimal) -> tuple[Quantity, ...]:
    return tuple(Quantity(dimension, number * size, number) for number in numeral.readings)


def _add_rest(text: Text, value: Value, size: Decimal, unit: re.Match[str], following: Numeral | None) -> None:
    """Extend "1 hour" over "and a half", "30" or "and 30 minutes"."""
    first = quantities_of(value)[0]
    rest, joiner = Decimal(0), text.language.entries["numbers.joiner"]
    if unit["half"]:
        rest = size / 2
    elif half := text.after(value.end, "quantities.halves"):
        rest, value.end = size / 2, half.end()
    elif first.dimension != "time" or size != HOUR:
        return
    elif minutes := _MINUTES.match(text.folded, value.end):
        rest, value.end = Decimal(minutes[1] or minutes[2]), minutes.end()
    elif following and text.folded[value.end : following.start].strip() in ("", joiner):
        smaller = _unit_pattern(text.language).match(text.folded, following.end)
        if smaller and _units(text.language)[smaller["unit"]] == ("time", Decimal(1)):
            rest, value.end = following.readings[0], smaller.end()
    if rest:
        value.readings = (Quantity(first.dimension, first.amount + rest, first.written + rest / size),)


def _is_no_claim(text: Text, value: Value, first: Numeral, unit: str) -> bool:
    quantity = quantities_of(value)[0]
    if first.in_words and quantity.written == 1:
        # "Um dia" and "one minute" are mostly manners of speaking, and "garantia de um ano" is not.
        is_small = quantity.dimension == "time" and quantity.amount in (1, DAY)
        if is_small or not text.before(first.start, "quantities.leads"):
            return True
    is_short = quantity.dimension == "time" and quantity.amount <= SHORT_WAIT
    if is_short and text.before(first.start, "quantities.figures"):
        return True
    if quantity.dimension == "time" and text.before(first.start, "quantities.presence"):
        return True
    if quantity.dimension not in ("time", "months") and text.before(first.start, "quantities.proposals"):
        return True
    # "Às 9h" is a time of day, whoever reads it.
    is_clock = unit in text.language.meanings("time.units") and text.before(first.start, "time.leads")
    return bool(is_clock and len(unit) < 3) or is_offer(text, value.start)


def _unit_in_key(key: str) -> tuple[str, Decimal] | None:
    """The last unit in a key, so that "min_nights" is in nights. What follows "per" is not the unit."""
    words = fold(spaced_key(key)).split() if not key[:1].isdigit() else []
    words = list(takewhile(lambda word: word not in words_of_all_languages("fields.per"), words))
    if len(words) > 1 and words[0] == "min":
        del words[0]
    tables = [_units(language) for language in all_languages().values()]
    return next((units[word] for word in reversed(words) for units in tables if word in units), None)


@lru_cache(maxsize=4096)
def _field_unit(key: str, outer_keys: tuple[str, ...]) -> tuple[str, Decimal] | None:
    meaning = classify_field(key, outer_keys)
    if meaning in ("identifier", "percent", "money"):
        return None
    for name in (key, *outer_keys[:1]):
        words = key_words(name)
        if unit := _unit_in_key(name):
            return unit
        if not words.isdisjoint(words_of_all_languages("fields.seconds")):
            return "time", Decimal(1) / 60
        if not words.isdisjoint(words_of_all_languages("fields.duration")):
            return ANY_TIME, Decimal(1)
    is_rating = not key_words(key).isdisjoint(words_of_all_languages("fields.rating"))
    return (ANY_UNIT, Decimal(1)) if meaning in ("measure", "unknown") and not is_rating else None


def parse_quantity_field(number: str, label: Label) -> Value | None:
    unit, readings = _field_unit(label.key, label.outer_keys), parse_digits(number, ".")
    if not unit or not readings:
        return None
    dimension, size = unit
    quantities = tuple(Quantity(dimension, round(number * size, 4), number) for number in readings)
    return Value(0, len(number), quantities, is_tentative=dimension == ANY_UNIT)


def _equivalents(value: Value, today: date | None) -> Iterator[Hashable]:
    for dimension, amount, _ in quantities_of(value):
        yield dimension, amount
        if dimension == "months":
            yield from (("time", amount * MONTH), ("time", amount / 12 * YEAR))


def _claim_keys(claim: Value, today: date | None) -> Iterator[Hashable]:
    yield from _equivalents(claim, today)
    for dimension, amount, written in quantities_of(claim):
        yield ANY_UNIT, written
        if dimension in ("time", "months"):
            yield from ((ANY_TIME, written), (ANY_TIME, amount))


def _hints(value: Value) -> tuple[str, ...]:
    return (str(int(quantities_of(value)[0].written))[-3:],)


QUANTITY = ValueKind(
    "quantity",
    find_quantities,
    _hints,
    parse_quantity_field,
    claim_keys=_claim_keys,
    fact_keys=_equivalents,
    needs_number=True,
    named_in=("quantities.named",),
)
