"""Excel stores 0.1 and shows "10%", or stores 123 and shows "00123". What it shows is what was meant."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal
from django.utils import translation

# Quoted text, a bracket, a character with its escape or its padding sign, or one character.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|.', re.IGNORECASE | re.DOTALL)
_DIGIT_PLACES = frozenset("0#?")
_AS_EXCEL_KEEPS = Context(prec=15)
_AS_EXCEL_ROUNDS = Context(prec=400, rounding=ROUND_HALF_UP)


def as_shown(value: float | date | time | timedelta, pattern: str, language: str) -> str:
    with translation.override(language):
        if isinstance(value, bool):
            return translation.gettext("Yes") if value else translation.gettext("No")
    locale = translation.to_locale(language)
    if isinstance(value, int | float):
        return _number(_AS_EXCEL_KEEPS.create_decimal(str(value)), pattern, locale)
    letters = {token.lower() for token in _TOKEN.findall(pattern)}
    if isinstance(value, timedelta):
        return _clock(round(value.total_seconds()))
    if isinstance(value, time):
        return _time(value, letters)
    moment = value.time() if isinstance(value, datetime) else time()
    if letters.isdisjoint("dy") and "h" in letters:
        return _time(moment, letters)
    day = _day(value, letters, locale)
    return f"{day} {_time(moment, letters)}" if "h" in letters and moment != time() else day


def _day(day: date, letters: set[str], locale: str) -> str:
    is_english = locale.startswith("en")  # Its readers disagree about 01/02, so the month is spelled.
    if "y" in letters and "d" not in letters:
        return format_skeleton("yMMMM", day, locale=locale)
    if "d" in letters and "y" not in letters:
        return format_date(day, "MMM d" if is_english else "dd/MM", locale)
    return format_date(day, "MMM d, y" if is_english else "dd/MM/y", locale)


def _time(moment: time, letters: set[str]) -> str:
    seconds = moment.hour * 3600 + moment.minute * 60 + round(moment.second + moment.microsecond / 1e6)
    if {"a", "p"} <= letters:
        return f"{(moment.hour - 1) % 12 + 1}:{moment.minute:02} {'am' if moment.hour < 12 else 'pm'}"
    return _clock(seconds)


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")


def _number(number: Decimal, pattern: str, locale: str) -> str:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    tokens = sections[0]  # The others only dress up zeros and negative numbers, or suit another length of number.
    sign, number = "-" if number < 0 else "", abs(number).scaleb(2 * tokens.count("%"))
    places = [index for index, token in enumerate(tokens) if token in _DIGIT_PLACES or token.lower() == "general"]
    if not places:
        return sign + _in_full(number, locale)
    before, body, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    if "/" in body and "?" in body:
        whole, rest = divmod(Fraction(number).limit_denominator(999), 1)
        return sign + (" ".join(str(part) for part in (whole, rest) if part) or "0")
    if before[-1:] == ["."]:
        before, body = before[:-1], ["0", ".", *body]
    if after[:1] == [","] or any(token.lower() in ("general", "e") for token in body):
        digits, after = _in_full(number, locale), [] if after[:1] == [","] else after  # A last comma means thousands.
    elif set(body) <= {*_DIGIT_PLACES, ",", "."} and body.count(".") < 2:
        whole_places, _point, decimal_places = "".join(body).replace("?", "#").partition(".")
        rounded = _AS_EXCEL_ROUNDS.quantize(number, Decimal(1).scaleb(-len(decimal_places)))
        grouping = "#,##0" if "," in whole_places else "0" * max(whole_places.count("0"), 1)
        digits = format_decimal(rounded, f"{grouping}.{decimal_places}".rstrip("."), locale)
    else:
        digits = _masked(str(round(number)), body)
    return sign + " ".join(f"{_literal(before)}{digits}{_literal(after)}".split())


def _in_full(number: Decimal, locale: str) -> str:
    return format_decimal(number, "0.#", locale, decimal_quantization=False)


def _masked(digits: str, mask: list[str]) -> str:
    """As postcodes and phone numbers are kept: 1310100 under 00000-000."""
    shown, left = "", list(digits)
    for token in reversed(mask):
        if token in _DIGIT_PLACES:
            shown = (left.pop() if left else "0" if token == "0" else "") + shown
        else:
            shown = _literal([token]) + shown
    return "".join(left) + shown


def _literal(tokens: list[str]) -> str:
    def shown(token: str) -> str:
        if token.startswith("["):  # A currency, as in [$R$-416], or else a colour or a condition.
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        if token.startswith(("_", "*")):
            return ""
        return token.strip('"') if token.startswith('"') else token[-1]

    return "".join(map(shown, tokens))
