"""Percentages: "12,5%", "ten percent", "10 a 15%"."""

from collections.abc import Iterator
from decimal import Decimal

from guardrails.text import Text
from guardrails.values.fields import field_type
from guardrails.values.numbers import find_numerals, last_digits, parse_digits, range_start
from guardrails.values.value import Label, Value, ValueKind


def find_percentages(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    for index, numeral in enumerate(numerals):
        sign = text.after(numeral.end, "percent.signs")
        if not sign or text.folded[sign.end() : sign.end() + 1].isalnum():  # "%20" in a link is no percentage.
            continue
        if low := range_start(text, numerals, index):
            is_price = text.before(low.start, "money.signs") is not None
            yield Value(low.start, low.end, low.readings, is_tentative=is_price)
        # "100% sure" is a figure of speech, and "100% refund" is not.
        is_emphasis = numeral.readings[0] == 100 and not text.find("percent.topics", text.clause_at(numeral.start))
        yield Value(numeral.start, sign.end(), numeral.readings, is_tentative=is_emphasis)
    for start, end, share in text.phrases("percent.in_words"):
        yield Value(start, end, (Decimal(share),), is_tentative=True)


def parse_percent_field(number: str, label: Label) -> Value | None:
    readings = parse_digits(number.lstrip("-"), ".")
    meaning = field_type(label)
    if readings and meaning == "unknown" and readings[-1] <= 100:  # Such as "humidity" or "battery".
        return Value(0, len(number), readings[-1:], is_tentative=True)
    if not readings or meaning not in ("percent", "money_or_percent"):
        return None
    share = readings[-1]
    return Value(0, len(number), (share * 100, share) if share <= 1 else (share,))


PERCENT = ValueKind("percent", find_percentages, last_digits, parse_percent_field, needs_number=True)
