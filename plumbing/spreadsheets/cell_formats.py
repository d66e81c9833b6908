"""Applies Excel's number formats. It stores 0.1 and shows "10%", and what it shows is what was meant."""

import operator
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal, get_decimal_symbol, get_group_symbol
from django.utils import translation

from plumbing.text import locale_of

# Quoted text, a bracket, a character with its escape or its padding sign, or one character.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|.', re.IGNORECASE | re.DOTALL)
_DIGIT_PLACES = frozenset("0#?")
_AS_EXCEL_KEEPS = Context(prec=15)
_AS_EXCEL_ROUNDS = Context(prec=400, rounding=ROUND_HALF_UP)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
_NUMBER = re.compile(r"\d[\d.,]*\d")
_LAST_SERIAL = 2_957_000  # Near the year 9999.

Tokens = tuple[str, ...]


def typed_value(number: float, pattern: str, *, from_1904: bool) -> float | datetime | time | timedelta:
    """Excel stores dates, times and durations as a number of days. Only the format tells which it is."""
    letters = _letters(pattern)
    if not 0 <= number < _LAST_SERIAL:
        return number
    if any(map(_ELAPSED.fullmatch, letters)):
        return timedelta(days=number)
    if letters.isdisjoint("dmyhs") or "general" in letters or not letters.isdisjoint("#?"):
        return number
    if "0" in letters and "s" not in letters:  # As in 0.00 m, from a program that does not quote its text.
        return number
    moment = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30") + timedelta(
        seconds=round(number * 86400)
    )
    return moment.time() if letters.isdisjoint("dy") and not letters.isdisjoint("hs") else moment


def without_assumed_currency(pattern: str) -> str:
    """Excel's built-in formats show the currency of whichever computer opens the file."""
    return pattern.replace('"$"', "").replace("$", "")


def text_as_shown(text: str, pattern: str) -> str:
    sections = _sections(pattern)
    if len(sections) < 4 and "@" not in sections[-1]:
        return text
    return "".join(text if token == "@" else _literal([token]) for token in sections[-1]).strip()


def respell_number(shown: str, number: float, language: str) -> str:
    """Text that shows `number` with another language's separators, with those of `language`."""
    locale, wanted = translation.to_locale(language), abs(number) * (100 if "%" in shown else 1)
    found = _NUMBER.search(shown)
    for point, group in (".,", ",.") if found else ():
        whole, _point, decimals = (digits := found[0] if found else "").replace(group, "").partition(point)
        if point not in decimals and abs(float(f"{whole}.{decimals}") - wanted) <= 0.51 / 10 ** len(decimals):
            symbols = {ord(point): get_decimal_symbol(locale), ord(group): get_group_symbol(locale)}
            return shown.replace(digits, digits.translate(symbols), 1)
    return shown


def as_shown(value: float | date | time | timedelta, pattern: str, language: str) -> str:
    if isinstance(value, bool):
        with translation.override(locale_of(language)):
            return translation.gettext("Yes") if value else translation.gettext("No")
    locale = translation.to_locale(language)
    if isinstance(value, int | float):
        return _number(_AS_EXCEL_KEEPS.create_decimal(str(value)), pattern, locale)
    letters = _letters(pattern)
    if isinstance(value, timedelta):
        return _clock(round(value.total_seconds()))
    if isinstance(value, time):
        return _time(value, letters) if "h" in letters else f"{value:%M:%S}"
    moment = value.time() if isinstance(value, datetime) else time()
    day = _day(value, letters, locale)
    return f"{day} {_time(moment, letters)}" if "h" in letters and moment != time() else day


@lru_cache(maxsize=256)
def _sections(pattern: str) -> list[Tokens]:
    """For positive numbers, negative ones, zero and text, unless they have conditions."""
    sections: list[Tokens] = [()]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append(())
        else:
            sections[-1] += (token,)
    return sections


@lru_cache(maxsize=256)
def _letters(pattern: str) -> frozenset[str]:
    return frozenset(token.lower() for token in _sections(pattern)[0]) | ({"dddd"} if "ddd" in pattern else set())


def _section_for(number: Decimal, pattern: str) -> tuple[Tokens, str]:
    """The section, and the sign that it leaves to be added."""
    sections = [section for section in _sections(pattern)[:3] if "@" not in section] or [("General",)]
    sign = "-" if number < 0 else ""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS[condition[1]](number, Decimal(condition[2])):
                return section, "" if "-" in _literal(section) else sign
        return ("General",), sign
    if number < 0 and len(sections) > 1:
        # A colour alone would be lost, and a discount would read as a price.
        return sections[1], sign if set("-(").isdisjoint(_literal(sections[1])) else ""
    return sections[2] if number == 0 and len(sections) > 2 else sections[0], sign


def _day(day: date, letters: frozenset[str], locale: str) -> str:
    is_english = locale.startswith("en")  # Its readers disagree about 01/02, so the month is spelled.
    if letters.isdisjoint("dy") or letters.isdisjoint("my"):
        return format_date(day, "LLLL" if "m" in letters else "EEEE" if "dddd" in letters else "d", locale)
    if letters.isdisjoint("dm"):
        return str(day.year)
    if "y" in letters and "d" not in letters:
        return format_skeleton("yMMMM", day, locale=locale)
    if "d" in letters and "y" not in letters:
        return format_date(day, "MMM d" if is_english else "dd/MM", locale)
    return format_date(day, "MMM d, y" if is_english else "dd/MM/y", locale)


def _time(moment: time, letters: frozenset[str]) -> str:
    seconds = moment.hour * 3600 + moment.minute * 60 + round(moment.second + moment.microsecond / 1e6)
    if {"a", "p"} <= letters:
        return f"{(moment.hour - 1) % 12 + 1}:{moment.minute:02} {'am' if moment.hour < 12 else 'pm'}"
    return _clock(seconds)


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")


def _number(number: Decimal, pattern: str, locale: str) -> str:
    tokens, sign = _section_for(number, pattern)
    number = abs(number).scaleb(2 * tokens.count("%"))
    places = [index for index, token in enumerate(tokens) if token in _DIGIT_PLACES or token.lower() == "general"]
    if not places and not _letters(pattern).isdisjoint("dmyhs"):  # A date or a time that cannot be one.
        return sign + _in_full(number, locale)
    if not places:
        return _literal(tokens).strip()
    before, body, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    if "/" in body and "?" in body:
        whole, rest = divmod(Fraction(number).limit_denominator(999), 1)
        return sign + (" ".join(str(part) for part in (whole, rest) if part) or "0")
    if before[-1:] == (".",):
        before, body = before[:-1], ("0", ".", *body)
    if not number and set(body) <= {"#", "?", ","}:  # Accounting formats show zero as a dash.
        digits = ""
    elif after[:1] == (",",) or any(token.lower() in ("general", "e") for token in body):
        digits, after = _in_full(number, locale), () if after[:1] == (",",) else after  # A last comma means thousands.
    elif set(body) <= {*_DIGIT_PLACES, ",", "."} and body.count(".") < 2:
        whole_places, _point, decimal_places = "".join(body).replace("?", "#").partition(".")
        rounded = _AS_EXCEL_ROUNDS.quantize(number, Decimal(1).scaleb(-len(decimal_places)))
        grouping = "#,##0" if "," in whole_places else "0" * max(whole_places.count("0"), 1)
        digits = format_decimal(rounded, f"{grouping}.{decimal_places}".rstrip("."), locale)
    else:
        digits = _masked(str(_AS_EXCEL_ROUNDS.quantize(number, Decimal(1))), body)
    return sign + " ".join(f"{_literal(before)}{digits}{_literal(after)}".split())


def _in_full(number: Decimal, locale: str) -> str:
    return format_decimal(number, "0.#", locale, decimal_quantization=False)


def _masked(digits: str, mask: Tokens) -> str:
    """As postcodes and phone numbers are kept: 1310100 under 00000-000."""
    shown, left = "", list(digits)
    for token in reversed(mask):
        if token in _DIGIT_PLACES:
            shown = (left.pop() if left else "0" if token == "0" else "") + shown
        else:
            shown = _literal([token]) + shown
    return "".join(left) + shown


def _literal(tokens: Iterable[str]) -> str:
    def shown(token: str) -> str:
        if token.startswith("["):  # A currency, as in [$R$-416], or else a colour or a condition.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        if token.startswith(("_", "*")):
            return ""
        return token.strip('"') if token.startswith('"') else token[-1]

    return "".join(map(shown, tokens))
