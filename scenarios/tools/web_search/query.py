"""Makes a search query of what an agent passed, which is often the customer's whole message."""

import re
from collections.abc import Sequence

from scenarios.text.languages import load_language
from scenarios.text.requests.grammar import Grammar, grammar_for

LONGEST_QUERY = 300

_MOST_WORDS = 60
_LONGEST_COURTESY = 4
_MENTION = re.compile(r"(?<!\w)@\S*")
# An e-mail address, or a number as long as a phone's, a CPF or a card's. A postcode is shorter.
_PERSONAL = re.compile(r"(?<!\S)\S+@\S+\.\S+|(?<![\w+])\+?\(?\d(?:[ ().-]{0,2}\d){8,}(?!\w)")
_DATES = re.compile(r"(?:(?:\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|(?:19|20)\d\d)[ -]*)+\d{0,2}")
_NOISE = re.compile(r"[\[\]{}<>()`*\x00-\x1f\x7f\ufffd]")
# At the start of a word, SearXNG takes "!" for an engine or a redirect, ":" for a language and "<" for a time-out.
# Searx, which it replaced, takes "?" for an engine too.
_OPERATORS = "!:<?"
_PAUSES = ",:;!?."


def clean_query(query: str, language: str, *, names: Sequence[str] = ()) -> str:
    """`names` are those that staff gave the bot. The result is empty if nothing is left to search for."""
    query = _PERSONAL.sub(lambda found: found[0] if _DATES.fullmatch(found[0]) else " ", query)
    text = _NOISE.sub(" ", _MENTION.sub(" ", query)).translate(str.maketrans("“”«»", '""""'))
    if text.count('"') % 2:
        text = text.replace('"', " ")
    grammar = grammar_for(text, language)
    written = [word for part in text.split() if (word := part.lstrip(_OPERATORS + ",;"))][:_MOST_WORDS]
    spelled_names = set(filter(None, map(grammar.spell, names)))
    written = _without_ending(_without_opening(written, grammar, spelled_names), grammar, spelled_names)
    cleaned = " ".join(written)[:LONGEST_QUERY].rstrip(_PAUSES + " ")
    return cleaned if any(map(str.isalnum, cleaned)) else ""


def _without_opening(written: list[str], grammar: Grammar, names: set[str]) -> list[str]:
    """An opener goes only before a pause or a command, since "robô aspirador" and "Hello Kitty" are subjects."""
    start = position = 0
    while position < len(written):
        if length := _length_of("search_command", written[position:], grammar):
            return written[position + length :]
        if length := _length_of_name(written[position:], grammar, names):
            position += length
            # "Bia Haddad" is someone else.
            is_address = position == len(written) or not written[position][0].isupper()
        elif length := _length_of("opener", written[position:], grammar):
            position += length
            is_address = False
        else:
            break
        if is_address or written[position - 1][-1] in _PAUSES:
            start = position
    return written[start:]


def _length_of(pattern: str, written: list[str], grammar: Grammar) -> int:
    """How many of the written words the pattern takes. One may be spelled as several, or as none."""
    found = grammar.opens(pattern, grammar.spell(" ".join(written)))
    lengths = range(1, len(written) + 1) if found else ()
    return next((length for length in lengths if found and grammar.spell(" ".join(written[:length])) == found[0]), 0)


def _length_of_name(written: list[str], grammar: Grammar, names: set[str]) -> int:
    lengths = range(min(len(written), max((len(name.split()) for name in names), default=0)), 0, -1)
    return next((length for length in lengths if grammar.spell(" ".join(written[:length])) in names), 0)


def _without_ending(written: list[str], grammar: Grammar, names: set[str]) -> list[str]:
    unnamed = {" ".join(name) for name in load_language(grammar.code).bot_names}
    for start in range(max(1, len(written) - _LONGEST_COURTESY), len(written)):
        ending = grammar.spell(" ".join(written[start:]))
        is_address = ending in names or (ending in unnamed and written[start - 1][-1] in _PAUSES)
        if is_address or grammar.is_all("search_courtesy", ending):
            return _without_ending(written[:start], grammar, names)
    return written
