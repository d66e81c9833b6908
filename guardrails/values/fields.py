"""What the keys of a tool result say about the bare number that a field holds."""

from functools import lru_cache
from typing import Literal

from guardrails.languages import words_of_all_languages
from guardrails.values.value import Label, key_words

FieldType = Literal["identifier", "percent", "money", "money_or_percent", "time", "count", "measure", "unknown"]

# The first entry that shares a word with the key decides: "price_id" is an identifier, "price_per_night" is money,
# and "total_nights" is a count.
_ORDER: tuple[tuple[str, FieldType], ...] = (
    ("fields.identifier", "identifier"),
    ("fields.percent", "percent"),
    ("fields.money", "money"),
    ("fields.money_or_percent", "money_or_percent"),
    ("fields.measure", "measure"),
    ("fields.count", "count"),
    ("fields.time", "time"),
    ("fields.money_otherwise", "money"),
)


def field_type(label: Label) -> FieldType:
    return classify_field(label.key, label.outer_keys)


@lru_cache(maxsize=4096)
def classify_field(key: str, outer_keys: tuple[str, ...] = ()) -> FieldType:
    """The type of a field by its key. One that says nothing ("economy", "3 horas") takes that of the key above."""
    if not key[:1].isdigit():
        words = key_words(key)
        for entry, meaning in _ORDER:
            if not words.isdisjoint(words_of_all_languages(entry)):
                return meaning
    inherited = classify_field(outer_keys[0]) if outer_keys else "unknown"
    # A list called "rooms" does not make every number inside it a count.
    return inherited if inherited in ("percent", "money", "money_or_percent") or not key else "unknown"
