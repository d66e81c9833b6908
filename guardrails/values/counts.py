"""How many there are: "I found 3", "restam 2 vagas", "hasta 6 personas", "em até 10x"."""

import re
from collections.abc import Iterator
from functools import cache

from guardrails.languages import Language
from guardrails.text import Text, fold_in_place
from guardrails.values.fields import field_type
from guardrails.values.numbers import Numeral, find_numerals, last_digits, parse_digits, stands_alone
from guardrails.values.quantities import QUANTITY, is_offer
from guardrails.values.value import Label, Value, ValueKind

RESULTS = "results"  # What a search returned, which goes by any noun.
LISTED = frozenset({RESULTS, "places", "rooms", "visits"})  # Sorts of thing that come one to a row.

_NEXT_WORDS = re.compile(r" {0,3}([a-z]+)(?: ([a-z]+))?")


def find_counts(text: Text) -> Iterator[Value]:
    numerals = text.extract(find_numerals)
    measured = {value.start for value in text.extract(QUANTITY.find)} if numerals else ()
    for numeral in numerals:
        if numeral.whole is not None and numeral.start not in measured and (value := _count_at(text, numeral)):
            yield value


def _count_at(text: Text, numeral: Numeral) -> Value | None:
    words = _NEXT_WORDS.match(text.folded, numeral.end)
    is_factor = bool(words and words[1] == "x")
    if not (is_factor or stands_alone(text, numeral)) or text.before(numeral.start, "money.signs"):
        return None
    if text.after(numeral.end, "money.currencies") or text.after(numeral.end, "counts.months"):
        return None
    value = Value(numeral.start, numeral.end, numeral.readings, is_tentative=True)
    nouns, common = _nouns(text.language), text.language.words("words.common")
    if words:
        group = 1 if words[1] in nouns or words[1] in common else 2
        if words[group] in nouns:
            value.units, value.end = frozenset({nouns[words[group]]}), words.end(group)
    if (numeral.in_words and numeral.whole == 1) or not numeral.whole:
        return value if value.units else None
    if text.before(numeral.start, "counts.found"):
        is_name = text.raw[numeral.end + 1 : numeral.end + 2].isupper()
        value.is_tentative = is_name or text.after(numeral.end, "counts.not_counted") is not None
        value.units |= {RESULTS}
    elif value.units and text.find("counts.cues", text.clause_at(numeral.start)):
        value.is_tentative = is_offer(text, numeral.start) or text.before(numeral.start, "sums.hedges") is not None
    return value


@cache
def _nouns(language: Language) -> dict[str, str]:
    sorts = language.entries["counts.nouns"]
    return {noun: sort for sort, nouns in sorts.items() for noun in fold_in_place(nouns).split()}


def parse_count_field(number: str, label: Label) -> Value | None:
    meaning = field_type(label)
    is_total = meaning == "money" and "total" in label.key.lower()
    if not number.isdecimal() or not (meaning in ("count", "unknown") or is_total or "balance" in label.key):
        return None
    return Value(0, len(number), parse_digits(number, "."), is_tentative=meaning != "count")


COUNT = ValueKind("count", find_counts, last_digits, parse_count_field, needs_number=True)
