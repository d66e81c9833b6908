"""A customer's numbers, codes and e-mail addresses, compared without their punctuation."""

import re
from collections.abc import Iterable, Iterator

from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.codes import find_references
from guardrails.values.links import find_emails
from scenarios.text.words import words

_FEWEST_DIGITS = 5
_SHARED_DIGITS = 8  # A phone number is written with or without its country and area.
_SHORTEST_CODE = 6
_NUMBER = re.compile(r"[+(]?\d(?:[ ()./\u00a0\u2010-\u2013-]{0,3}\d)+")
_CURRENCY = re.compile(r"[$€£] ?$")
_CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d{2}")  # Someone's, even if staff looked it up.
_CODE = re.compile(r"(?<!\w)(?:[A-Z]{2,3} (?=\d))?[^\W_]+(?:-[^\W_]+)*")  # A number plate or a passport.
_HANDLE = re.compile(r"(?<![\w.])@\w+(?:\.\w+)*")
# As a voice note's transcript has them.
_DIGITS_IN_WORDS = (
    "zero um dois tres quatro cinco seis sete oito nove",
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zero one two three four five six seven eight nine",
)
_SPOKEN_DIGITS = {word: str(digit) for row in _DIGITS_IN_WORDS for digit, word in enumerate(row.split())}
_SPOKEN_DIGITS |= {"uma": "1", "duas": "2", "meia": "6"}
_SPOKEN_SIGNS = {"arroba", "ponto", "punto", "dot", "at", "traco", "hifen", "dash", "underline"}


class Identifiers:
    def __init__(self, written: Iterable[str], language: str) -> None:
        self._language = get_language(language)
        self._written = "\n".join(map(_bare, written))

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        read = Text(text, self._language)
        yield from ((code.start, code.end) for code in find_references(read))
        yield from (found.span() for found in _CPF.finditer(text))
        addresses = [(email.start, email.end) for email in find_emails(read)]
        addresses += [found.span() for found in _HANDLE.finditer(text)]
        yield from ((start, end) for start, end in addresses if _bare(text[start:end]) in self._written)
        for found in _NUMBER.finditer(text):
            is_price = _CURRENCY.search(text, max(found.start() - 2, 0), found.start())
            if not is_price and self._wrote_number(_bare(found[0])):
                yield found.span()
        for found in _CODE.finditer(text):
            is_mixed = re.search(r"\d", found[0]) and re.search(r"[^\W\d]", found[0])
            if is_mixed and len(code := _bare(found[0])) >= _SHORTEST_CODE and code in self._written:
                yield found.span()

    def _wrote_number(self, digits: str) -> bool:
        starts = range(max(len(digits) - _SHARED_DIGITS, 0) + 1)
        return len(digits) >= _FEWEST_DIGITS and any(digits[at : at + _SHARED_DIGITS] in self._written for at in starts)


def _bare(text: str) -> str:
    return "".join(_SPOKEN_DIGITS.get(word, word) for word in words(text) if word not in _SPOKEN_SIGNS)
