"""Percentages: "12,5%", "ten percent", "10 a 15%"."""

from collections.abc import Iterator
from decimal import Decimal

from guardrails.text import Text
from guardrails.values.fields import meaning_of
from guardrails.values.numbers import find_numerals, last_digits, parse_digits
from guardrails.values.value import Kind, Label, Value


def find_percentages(text: Text) -> Iterator[Value]:
    numerals = text.read(find_numerals)
    for index, numeral in enumerate(numerals):
        sign = text.after(numeral.end, "percent.signs")
        if not sign or text.folded[sign.end() : sign.end() + 1].isalnum():  # "%20" in a link is no percentage.
            continue
        if index and (low := numerals[index - 1]).readings[0] < numeral.readings[0]:
            joiner = text.after(low.end, "numbers.range_joiners")
            if joiner and not text.folded[joiner.end() : numeral.start].strip():
                is_price = text.before(low.start, "money.signs") is not None
                yield Value(low.start, low.end, low.readings, is_tentative=is_price)
        # "100% sure" is a figure of speech, and "100% refund" is not.
        is_emphasis = numeral.readings[0] == 100 and not text.find("percent.topics", text.clause_at(numeral.start))
        yield Value(numeral.start, sign.end(), numeral.readings, is_tentative=is_emphasis)
    for phrase in text.language.anywhere("percent.in_words").finditer(text.folded):
        share = Decimal(text.language.meanings("percent.in_words")[phrase[0]])
        yield Value(*phrase.span(), (share,), is_tentative=True)


def read_percent_field(number: str, label: Label) -> Value | None:
    readings = parse_digits(number.lstrip("-"), ".")
    if not readings or meaning_of(label.key, label.outer_keys) not in ("percent", "money_or_percent"):
        return None
    share = readings[-1]
    return Value(0, len(number), (share * 100, share) if share <= 1 else (share,))


PERCENT = Kind("percent", find_percentages, last_digits, read_percent_field)
