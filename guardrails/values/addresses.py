"""The numbers of an address: "12 Mill Lane", "Rua do Porto, 310", "sala 4", "Austin, TX 78701"."""

import re
from collections.abc import Iterator
from functools import cache

from guardrails.languages import Language, words_of_all_languages
from guardrails.text import WORD, Text
from guardrails.values.codes import is_amount, is_example
from guardrails.values.value import Value, ValueKind, key_words

REACH = 60  # From a number to the name of its street.

_NUMBER = r"(?P<number>\d{1,2}\.\d{3}|\d{1,5})(?![\d%/]|[:.,]\d|[a-z]{2}|h)"
_POSTCODE = re.compile(r"(?:\b[A-Z][A-Za-z]+,? |[a-z], )(\d{5})(?![\w%-]|[.,]\d| [a-z])")


@cache
def _forms(language: Language) -> tuple[re.Pattern[str], ...]:
    """The patterns of a number before its street, after its street, and after a word such as "room"."""
    sign = f"(?:{language.expression('addresses.number_signs')} ?)?"
    after, before, room = (
        language.expression(f"addresses.{key}") for key in ("streets_after", "streets_before", "rooms")
    )
    return (
        re.compile(rf"(?<![\w$#:.,/-]){_NUMBER}[a-z]? (?P<name>(?:(?!\d+ )[a-z\d'.]{{1,20}} ){{1,4}}?){after}\b"),
        re.compile(
            rf"\b{before}\.? (?P<name>(?:\d\d? de )?(?:[a-z'.]{{1,20}} ){{0,5}}?[a-z']{{1,20}}),? {sign}{_NUMBER}"
        ),
        re.compile(rf"\b(?P<name>{room})\.? {sign}{_NUMBER}"),
    )


def find_addresses(text: Text) -> Iterator[Value]:
    if not text.has_digits:
        return
    keys = ("addresses.streets_after", "addresses.streets_before", "addresses.rooms")
    for key, form in zip(keys, _forms(text.language), strict=True):
        for found in form.finditer(text.folded) if text.has_any(key) else ():
            is_room = key == "addresses.rooms"
            names = () if is_room else _proper_names(text, found)
            if (is_room or names) and _is_whole(text, found, is_room) and not is_example(text, found.start()):
                yield Value(*found.span(), (found["number"].replace(".", ""), *names))
    for found in _POSTCODE.finditer(text.raw):
        if not found[1].endswith("00") and not is_example(text, found.start(1)):
            yield Value(*found.span(1), (found[1],))


def _proper_names(text: Text, found: re.Match[str]) -> tuple[str, ...]:
    """The street's own words. Nothing for "a 5 minute drive" or "na rua ao lado, 2 quadras"."""
    common = text.language.words("words.common")
    words = [word for word in WORD.finditer(text.folded, *found.span("name")) if word[0] not in common]
    is_proper = all(not text.raw[word.start()].islower() for word in words)
    return tuple(word[0] for word in words if not word[0].isdigit()) if is_proper else ()


def _is_whole(text: Text, found: re.Match[str], is_room: bool) -> bool:
    """Whether the match is an address. In "quarto 2 pessoas" or "a cab for 3 to Union Square" the number counts."""
    if found.end("number") < found.end():
        return found["name"].split()[0] not in text.language.words("words.common")
    if is_room:
        return bool(text.after(found.end(), "time.endings")) and not text.before(found.start(), "addresses.not_after")
    return not text.after(found.end(), "quantities.units")


def locate_address(claim: Value, text: Text) -> Iterator[Value]:
    """Find the claimed number near a word of its street's name, or alone in a field that is no amount."""
    number, *names = map(str, claim.readings)
    for found in re.finditer(r"(?<![\d:])\d+(?:\.\d{3})?(?![\d%]|[:.,]\d)", text.folded):
        if found[0].replace(".", "").lstrip("0") != number.lstrip("0") or is_amount(text, *found.span()):
            continue
        near = text.folded[max(0, found.start() - REACH) : found.end() + REACH]
        is_field = len(text.raw) < 8 and not key_words(text.above).isdisjoint(words_of_all_languages("fields.place"))
        is_number = not names and not text.after(found.end(), "quantities.units")
        if is_field or is_number or any(name in near for name in names):
            yield Value(*found.span(), claim.readings)


ADDRESS = ValueKind(
    "address", find_addresses, lambda value: (str(value.readings[0])[-3:],), locate=locate_address, needs_number=True
)
