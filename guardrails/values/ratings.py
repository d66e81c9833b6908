"""Ratings: "4.5 stars", "rated 4.2", "nota 9,1", "4,7 sobre 5"."""

from collections.abc import Iterator
from decimal import Decimal

from guardrails.languages import words_of_all_languages
from guardrails.text import Text
from guardrails.values.fields import field_type
from guardrails.values.numbers import Numeral, find_numerals, last_digits, parse_digits, stands_alone
from guardrails.values.value import Label, Value, ValueKind, key_words

HIGHEST = 10
SCALES = (5, 10)
DECIMALS = (Decimal("0.1"), Decimal("0.01"))


def find_ratings(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    covered = 0
    for index, numeral in enumerate(numerals):
        if numeral.start < covered or numeral.readings[-1] > HIGHEST:
            continue
        end = _scale_end(text, numeral, numerals[index + 1]) if index + 1 < len(numerals) else None
        if _is_rating(text, numeral, end):
            covered = end or numeral.end
            # "Rate us from 1 to 5 stars" and "all above 4" give no rating.
            is_request = text.find("ratings.requests", text.sentence_at(numeral.start)) is not None
            is_bound = text.before(numeral.start, "customer.limits") is not None
            is_praise = numeral.whole == HIGHEST and not end  # "Nota 10" is a compliment.
            yield Value(numeral.start, covered, numeral.readings[-1:], is_tentative=is_request or is_bound or is_praise)


def _scale_end(text: Text, numeral: Numeral, following: Numeral) -> int | None:
    """The end of "out of 5"."""
    is_scale = following.whole in SCALES and text.is_joined(numeral.end, "ratings.out_of", following.start)
    return following.end if is_scale else None


def _is_rating(text: Text, numeral: Numeral, scale_end: int | None) -> bool:
    end = scale_end or numeral.end
    has_decimals = any(map(numeral.readings[-1].same_quantum, DECIMALS))
    if unit := text.after(end + text.folded.startswith("-", end), "ratings.units"):
        # "3 ratings" counts them, and "the one rated best" is no number.
        return has_decimals or not (unit[1].endswith(("ratings", "rated")) or text.raw[numeral.start : end] == "one")
    if not (scale_end or stands_alone(text, numeral)):
        return False
    if text.before(numeral.start, "ratings.leads"):
        return has_decimals or bool(scale_end or text.after(end, "money.endings"))
    if not has_decimals or text.after(end, "quantities.units"):
        return False
    if scale_end or (text.before(numeral.start, "ratings.weak_leads") and text.after(end, "numbers.stops")):
        return True
    if text.find("money.topics", (text.clause_at(numeral.start)[0], numeral.start)):
        return False
    return text.mentions("ratings.topics", text.sentence_at(numeral.start))


def parse_rating_field(number: str, label: Label) -> Value | None:
    keys = key_words(label.key) | key_words(label.outer_keys[0] if label.outer_keys else "")
    is_rating = not keys.isdisjoint(words_of_all_languages("fields.rating"))
    readings = parse_digits(number, ".")[-1:]
    if not readings or readings[0] > HIGHEST or not (is_rating or field_type(label) == "unknown"):
        return None
    return Value(0, len(number), (*readings, round(readings[0], 1)), is_tentative=not is_rating)


RATING = ValueKind("rating", find_ratings, last_digits, parse_rating_field, needs_number=True)
