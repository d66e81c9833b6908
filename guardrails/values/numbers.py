"""Numbers in digits or in words, in either decimal convention. Every numeric kind starts from these."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from text_to_num import Token, find_numbers

from guardrails.languages import Language
from guardrails.text import Text
from guardrails.values.value import Value

LONGEST_NUMBER = 20

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_SPACED_GROUPS = re.compile(r"(?: \d{3}){1,3}(?:,\d\d?)?(?![\d-])")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*")
_SEPARATORS = re.compile("[., ]")
_LETTERS = re.compile("[a-z]+")


@dataclass(slots=True)
class Numeral:
    start: int
    end: int
    readings: tuple[Decimal, ...]  # "1,250" has two in a language whose decimal mark is the comma.
    in_words: bool = False

    @property
    def whole(self) -> int | None:
        number = self.readings[0]
        return int(number) if number == int(number) else None


class _Word(Token):
    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def text(self) -> str:
        return self.spelling


def find_numerals(text: Text) -> Iterator[Numeral]:
    """A text's numbers, in its order. "2 mil" is one numeral."""
    numerals = list(_in_digits(text)) if text.has_digits else []
    if has_number_words(text):
        numerals = sorted([*numerals, *_in_words(text)], key=lambda numeral: numeral.start)
    covered = 0
    for numeral in numerals:
        if numeral.start >= covered:
            covered = numeral.end
            yield numeral


@lru_cache(maxsize=4096)
def parse_digits(digits: str, decimal_mark: str) -> tuple[Decimal, ...]:
    """The numbers that the digits may mean. Empty for what is no number, such as "10.03.2026"."""
    if len(digits) > LONGEST_NUMBER:
        return ()
    if digits.isdecimal():
        return (Decimal(digits),)
    if grouped := _GROUPED.fullmatch(digits):
        thousands = Decimal(_SEPARATORS.sub("", digits))
        could_be_decimal = digits.count(grouped[1]) == 1 and grouped[1] == decimal_mark
        return (thousands, thousands / 1000) if could_be_decimal else (thousands,)
    mark = max(digits.rfind("."), digits.rfind(","))
    whole, fraction = digits[:mark], digits[mark + 1 :]
    if whole.isdecimal() or (_GROUPED.fullmatch(whole) and digits[mark] not in whole):
        return (Decimal(f"{_SEPARATORS.sub('', whole)}.{fraction}"),)
    return ()


def last_digits(value: Value) -> tuple[str, ...]:
    """The part of a number that no separator can interrupt."""
    return (str(int(value.number))[-3:],)


def stands_alone(text: Text, numeral: Numeral) -> bool:
    """Whether the numeral is no part of a word, a date, a time or a phone number."""
    before = text.folded[max(0, numeral.start - 2) : numeral.start].rjust(2)
    after = text.folded[numeral.end : numeral.end + 2].ljust(2)
    if before[1].isalnum() or after[0].isalnum() or before[1] == "#" or after[0] == "%":
        return False
    return not (before[1] in "-/:_" and before[0].isalnum()) and not (after[0] in "-/:_" and after[1].isdigit())


def range_start(text: Text, numerals: list[Numeral], index: int) -> Numeral | None:
    """The 3 of "3 to 5 days", given the index of the 5."""
    low = numerals[index - 1] if index else None
    if not low or low.readings[0] >= numerals[index].readings[0] or numerals[index].start - low.end > 8:
        return None
    return low if text.is_joined(low.end, "numbers.range_joiners", numerals[index].start) else None


def number_in_words(words: str, language: Language) -> int:
    """The number that the words spell, or 0 if they are not one number."""
    numbers = _parse_words(words, language) if words else ()
    return int(numbers[0][2]) if len(numbers) == 1 else 0


def _in_digits(text: Text) -> Iterator[Numeral]:
    folded, language = text.folded, text.language
    mark, scales = language.entries["numbers.decimal_mark"], language.meanings("numbers.scales")
    scale_after = language.trailing("numbers.scales")
    for found in _DIGITS.finditer(folded):
        digits, (start, end) = found[0], found.span()
        if len(digits) <= 3 and digits.isdecimal() and (groups := _spaced_groups(text, start, end)):
            digits, end = digits + groups.replace(" ", ""), end + len(groups)
        readings = parse_digits(digits, mark)
        if scale := scale_after.match(folded, end):
            readings, end = tuple(reading * scales[scale[1]] for reading in readings), scale.end()
        if readings:
            yield Numeral(start, end, readings)


def _spaced_groups(text: Text, start: int, end: int) -> str:
    """The rest of "1 250,00 €". Only a currency tells it from two numbers side by side."""
    groups = _SPACED_GROUPS.match(text.folded, end)
    if groups and (text.after(groups.end(), "money.currencies") or text.before(start, "money.currencies")):
        return groups[0]
    return ""


def has_number_words(text: Text) -> bool:
    return text.has_any("numbers.words", "numbers.respellings")


def _in_words(text: Text) -> Iterator[Numeral]:
    for run in _word_runs(text.language).finditer(text.folded):
        for start, end, number in _parse_words(run[0], text.language):
            yield Numeral(run.start() + start, run.start() + end, (number,), in_words=True)


@cache
def _word_runs(language: Language) -> re.Pattern[str]:
    """A pattern for the stretches that can hold a number. text2num is shown only those, as it reads token by token."""
    by_initial: dict[str, list[str]] = {}
    for word in sorted(_spellings(language), key=len, reverse=True):
        by_initial.setdefault(word[0], []).append(word[1:])
    word = "|".join(f"{initial}(?:{'|'.join(rests)})" for initial, rests in by_initial.items())
    joiner = language.entries["numbers.joiner"]
    return re.compile(rf"\b(?:{word})\b(?:[ -](?:{joiner} )?(?:{word})\b){{0,12}}")


@cache
def _spellings(language: Language) -> dict[str, str]:
    """Folded number words, mapped to the spelling that text2num knows."""
    words = language.entries["numbers.words"].split()
    known = {Text(word, language).folded: word for word in words}
    return known | language.meanings("numbers.respellings")


@lru_cache(maxsize=2048)
def _parse_words(run: str, language: Language) -> tuple[tuple[int, int, Decimal], ...]:
    words, spellings = list(_LETTERS.finditer(run)), _spellings(language)
    tokens = [_Word(spellings.get(word[0], word[0])) for word in words]
    return tuple(
        (words[number.start].start(), words[number.end - 1].end(), Decimal(int(number.value)))
        for number in find_numbers(tokens, language.code, 0)
    )
