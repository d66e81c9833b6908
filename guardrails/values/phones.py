"""Phone numbers, and other long numbers such as tax and account numbers. Only their digits are compared."""

import re
from collections.abc import Hashable, Iterator
from datetime import date

from guardrails.text import Text
from guardrails.values.codes import is_example
from guardrails.values.fields import field_type
from guardrails.values.numbers import find_numerals, has_number_words
from guardrails.values.value import Label, Value, ValueKind

SHORTEST, LONGEST = 7, 20
LONGEST_COUNTRY_CODE = 3
MOBILE_PREFIXES = ("521", "549")  # Mexico and Argentina put an optional digit after the country code.

_GROUPS = re.compile(
    r"(?<![^\W_])(?<![.,$-])\+?\(?\+?\d+(?:(?:\) ?-?| ?\(| - |[ .-]|/(?=\d{4}-\d\d\b))\d+){0,7}(?![\w%]|[:,/]\d)"
)
_DIGITS = re.compile(r"\d+")
_SOMETHING_ELSE = re.compile(
    r"\d{4}[-.]\d\d?[-.]\d\d?\b.*|\d\d?[-.]\d\d?[-.](?:19|20)\d\d\b.*"  # A date.
    r"|\d+\.\d{1,2}(?:[ -].*)?|\d{1,3}\.\d{5,}|\d{1,3}(?:\.\d{3})+(?: ?- ?[\d.]+)?"  # An amount.
    r"|(?:19|20)\d\d ?- ?(?:19|20)\d\d|\d*00 ?- ?\d*00|\d+ - \d+"  # A range.
)
_PHONE_SHAPE = re.compile(r"\+.*|\(\d{2,4}\).*|(?:1-)?\d{3}[-.]\d{3}[-.]\d{4}|(?:\d\d )?\d{4,5}-\d{4}|0[38]00.*")


def find_phones(text: Text) -> Iterator[Value]:
    for value in text.extract(find_long_numbers):
        is_phone = _PHONE_SHAPE.fullmatch(text.folded, value.start, value.end) or _is_announced(text, value.start)
        yield Value(*value.span, value.readings, is_tentative=not is_phone or is_example(text, value.start))


def find_long_numbers(text: Text) -> Iterator[Value]:
    for found in _GROUPS.finditer(text.folded) if text.has_digits else ():
        start, end = found.span()
        if end - start < SHORTEST:
            continue
        if found[0].count("(") > found[0].count(")"):  # A bracket around the number, or after it.
            opening = text.folded.rindex("(", start, end)
            start, end = (start + 1, end) if opening == start else (start, opening - (text.folded[opening - 1] == " "))
        spelling = text.folded[start:end]
        groups = _DIGITS.findall(spelling)
        if not SHORTEST <= sum(map(len, groups)) <= LONGEST or _SOMETHING_ELSE.fullmatch(spelling):
            continue
        digits = "".join(_DIGITS.findall(spelling.replace("(0)", "")))
        # Numbers that merely stand side by side, and round ones, are no identifier.
        is_doubtful = (" " in spelling and "-" not in spelling) or digits.endswith("0000")
        readings = ["+" + digits if "+" in spelling else digits]
        if " " in spelling and len(groups[-1]) <= 2 < len(groups[-2]):  # "5555-0101 24 hours a day"
            readings.append(readings[0][: -len(groups[-1])])
        yield Value(start, end, tuple(readings), is_tentative=is_doubtful or is_example(text, start))
    if has_number_words(text):
        yield from _dictated(text)


def _dictated(text: Text) -> Iterator[Value]:
    """Numbers that are spelled one digit at a time, in words."""
    digits, start, end = "", 0, 0
    spoken = [numeral for numeral in text.extract(find_numerals) if numeral.in_words and numeral.readings[0] < 10]
    for numeral in [*spoken, None] if len(spoken) >= SHORTEST else ():
        if numeral is None or not digits or text.folded[end : numeral.start].strip(" ,-"):
            if SHORTEST <= len(digits) <= LONGEST:
                yield Value(start, end, (digits,), is_tentative=True)
            digits, start = "", numeral.start if numeral else 0
        if numeral:
            digits, end = digits + str(numeral.whole), numeral.end


def _is_announced(text: Text, position: int) -> bool:
    if text.before(position, "codes.references"):
        return False
    sentence = text.sentence_at(position)[0], position
    return text.mentions("contacts.phones", sentence)


def parse_number_field(number: str, label: Label) -> Value | None:
    digits = number.replace(".", "")
    if len(digits) >= SHORTEST and digits.isdecimal() and field_type(label) != "money":
        return Value(0, len(number), (digits,))
    return None


def _claim_keys(claim: Value, today: date | None) -> Iterator[Hashable]:
    """The digits, also without the country code or the zero for long distance, which a reply may add."""
    for reading in map(str, claim.readings):
        digits = reading.lstrip("+0")
        yield digits
        added = LONGEST_COUNTRY_CODE if reading.startswith(("+", "00")) else int(len(digits) == 11 and digits[0] == "1")
        yield from (("whole", digits[length:]) for length in range(1, added + 1))


def _fact_keys(fact: Value, today: date | None) -> Iterator[Hashable]:
    """The digits, also without the country and the area, which a reply may leave out."""
    for reading in map(str, fact.readings):
        digits = reading.lstrip("+0")
        yield digits
        yield from (digits[start:] for start in range(1, len(digits) - SHORTEST + 1))
        if digits.startswith(MOBILE_PREFIXES):
            yield digits[:2] + digits[3:]
        if not reading.startswith("+"):
            yield "whole", digits


def _last_digits(value: Value) -> tuple[str, ...]:
    return (str(value.readings[0])[-4:],)


PHONE = ValueKind(
    "phone",
    find_phones,
    _last_digits,
    parse_number_field,
    claim_keys=_claim_keys,
    fact_keys=_fact_keys,
    needs_number=True,
)
LONG_NUMBER = ValueKind(
    "number", find_long_numbers, _last_digits, parse_number_field, belongs_to_row=False, needs_number=True
)
