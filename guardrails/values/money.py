"""Amounts of money: "R$ 1.250,00", "85 EUR", "twenty dollars and fifty cents"."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from guardrails.languages import all_languages, words_of_all_languages
from guardrails.text import Text
from guardrails.values.fields import field_type
from guardrails.values.numbers import Numeral, find_numerals, last_digits, parse_digits, stands_alone
from guardrails.values.value import Label, Value, ValueKind, key_words

CENT = Decimal("0.01")
SIGN_REACH = 8
LONGEST_BARE_PRICE = 6  # Digits, when there is neither a currency nor a separator.
LIST_LINE = 100  # A longer line is prose, not an item of a price list.


def find_money(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    priced = _with_currency(text, numerals) if numerals else {}
    covered = 0
    for index, numeral in enumerate(numerals):
        if numeral.start < covered:
            continue
        value = priced.get(index) or _range_end(text, numerals, priced, index) or _without_currency(text, numeral)
        if value:
            if index + 1 < len(numerals):
                _add_cents(text, value, numerals[index + 1])
            covered = value.end
            yield value
    for start, end, amount in text.phrases("money.free"):
        yield Value(start, end, (Decimal(amount),), is_tentative=True)


def parse_money_field(number: str, label: Label) -> Value | None:
    # Businesses name price columns after what they sell, so a key that says nothing may hold a price.
    meaning = field_type(label)
    if meaning not in ("money", "money_or_percent", "unknown"):
        return None
    words = key_words(label.key)
    readings = parse_digits(number.lstrip("-"), ".")
    if not words.isdisjoint(words_of_all_languages("fields.cents")):
        readings = tuple(reading / 100 for reading in readings)
    currencies = _all_currencies()
    named = next((currencies[word] for word in (label.currency.lower(), *sorted(words)) if word in currencies), "")
    return Value(0, len(number), readings, _units(named), is_tentative=meaning == "unknown") if readings else None


@cache
def _all_currencies() -> dict[str, str]:
    tables = (language.meanings("money.currencies") for language in all_languages().values())
    return {name: codes for table in tables for name, codes in table.items()}


@cache
def _units(codes: str) -> frozenset[str]:
    return frozenset(codes.split())


def _with_currency(text: Text, numerals: list[Numeral]) -> dict[int, Value]:
    """The numerals that have a currency beside them, by their index."""
    currencies = text.language.meanings("money.currencies")
    sign_before = text.language.leading("money.signs")
    priced = {}
    covered = 0
    for index, numeral in enumerate(numerals):
        start, end, codes = numeral.start, numeral.end, None
        if sign := sign_before.search(text.folded, max(covered, start - SIGN_REACH), start):
            start, codes = sign.start(), currencies[sign[1]]
        name = text.after(end, "money.after_amount")
        # In "2 R$ 50" the sign belongs to the number that follows it.
        if name and not text.after(name.end(), "money.next_amount"):
            named = text.before(name.end(), "money.currencies")
            if named and not (numeral.in_words and text.after(name.end(), "money.not_money")):
                end, codes = name.end(), currencies[named[1]]
        if codes is not None:
            # "10 pounds" may be a weight, unless prices are the subject.
            is_doubtful = text.after(numeral.end, "money.also_measures") and not _is_about_prices(text, start)
            priced[index] = Value(start, end, numeral.readings, _units(codes), bool(is_doubtful))
            covered = end
    return priced


def _is_about_prices(text: Text, position: int) -> bool:
    return bool(text.find("money.topics", text.sentence_at(position)) or text.preceding.find("money.questions"))


def _range_end(text: Text, numerals: list[Numeral], priced: dict[int, Value], index: int) -> Value | None:
    """The end of "$20-30" or "de 20 a 30 reais" that has no currency of its own."""
    numeral = numerals[index]
    for low, high in ((index - 1, index), (index, index + 1)):
        other = priced.get(low if high == index else high)
        if not other or not numerals[high].readings[0] / 4 <= numerals[low].readings[0] < numerals[high].readings[0]:
            continue
        is_joined = text.is_joined(numerals[low].end, "numbers.range_joiners", numerals[high].start)
        if is_joined and (low == index or text.after(numeral.end, "money.endings")):
            return Value(numeral.start, numeral.end, numeral.readings, other.units, other.is_tentative)
    return None


def _without_currency(text: Text, numeral: Numeral) -> Value | None:
    """A bare number as a price: a claim after "it costs", and a guess anywhere below a word such as "prices"."""
    if cents := text.after(numeral.end, "money.cents"):
        return Value(numeral.start, cents.end(), (numeral.readings[0] / 100,))
    if not text.after(numeral.end, "money.endings") or not stands_alone(text, numeral):
        return None
    if _is_identifier(text, numeral):
        return None
    if numeral.readings[0] > 2 and (text.before(numeral.start, "money.leads") or _answers_how_much(text, numeral)):
        return Value(numeral.start, numeral.end, numeral.readings)
    if numeral.in_words or text.before(numeral.start, "money.not_after"):
        return None
    has_cents = numeral.readings[0].same_quantum(CENT)
    if has_cents or _stands_among_prices(text, numeral):
        return Value(numeral.start, numeral.end, numeral.readings, is_tentative=True)
    return None


def _is_identifier(text: Text, numeral: Numeral) -> bool:
    """Whether it is a reference, as in "your order number is 5127", which may answer a question about a price."""
    digits = text.folded[numeral.start : numeral.end]
    if not digits.isdecimal() or len(digits) < 4:
        return False
    return len(digits) > LONGEST_BARE_PRICE or digits[0] == "0" or bool(text.before(numeral.start, "codes.references"))


def _stands_among_prices(text: Text, numeral: Numeral) -> bool:
    """Whether it follows a word such as "prices": in the same sentence, or on a short line below it."""
    if text.folded.startswith(":", numeral.end):
        return False
    line_start, line_end = text.line_at(numeral.start)
    if line_end - line_start > LIST_LINE:
        return text.find("money.topics", (text.sentence_at(numeral.start)[0], numeral.start)) is not None
    topics = text.extract(_price_words)
    return bool((topics and topics[0] < numeral.start) or text.preceding.extract(_price_words))


def _answers_how_much(text: Text, numeral: Numeral) -> bool:
    return bool(text.above and text.before(numeral.start, "money.answers") and text.preceding.find("money.questions"))


def _price_words(text: Text) -> Iterator[int]:
    if first := text.find("money.topics"):
        yield first.start()


def _add_cents(text: Text, value: Value, following: Numeral) -> None:
    """Extend "dez reais" over "e cinquenta centavos"."""
    is_joined = value.units and text.is_joined(value.end, "money.cents_joiners", following.start)
    if is_joined and 0 < following.readings[0] < 100 and (cents := text.after(following.end, "money.cents")):
        value.readings = (value.number + following.readings[0] / 100,)
        value.end = cents.end()


MONEY = ValueKind("money", find_money, last_digits, parse_money_field, needs_number=True)
