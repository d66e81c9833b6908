"""Trigger keywords: tidy a pasted list, and rank the triggers that a message sets off."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from plumbing.text import fold
from scenarios.text.languages import load_language
from scenarios.text.words import APOSTROPHES, HYPHENS, is_unspaced, is_word, tokens

_SEPARATORS = re.compile(r"""[;\n\r\t|•、，；\u2028]|(?<!\d),|,(?!\d)|(?<=["”»]) +(?=["“«])""")
_WRAPPING = " \"'`“”„‘’«»[]\ufeff\u200b"
_BULLET = re.compile(rf"^(?:(?:[-*+–—·◦▪●‣>]|\d{{1,3}}[.)])(?: [{re.escape(_WRAPPING)}]*|$))+")
_MEANINGFUL_PUNCTUATION = frozenset("#@%&*/§\u200d")
# Each pair of words in a keyword is also stored run together; a pasted paragraph must not make that explode.
_MAX_COMPOUNDS = 8


def clean_keywords(raw: str | Iterable[str]) -> list[str]:
    """One keyword an item, in the order and spelling in which each first appears."""
    cleaned: dict[str, str] = {}
    for chunk in [raw] if isinstance(raw, str) else raw:
        for item in _SEPARATORS.split(chunk):
            spaced = " ".join(unicodedata.normalize("NFC", item).split())
            keyword = _BULLET.sub("", spaced.strip(_WRAPPING))
            if set(tokens(keyword)) - {"."}:
                cleaned.setdefault(fold(keyword), keyword)
    return list(cleaned.values())


@dataclass(frozen=True)
class Trigger:
    key: str
    keywords: Sequence[str]
    priority: int = 0


@dataclass(frozen=True)
class KeywordMatch:
    key: str
    matched: tuple[str, ...]


class _Keyword(NamedTuple):
    key: str
    priority: int
    written: str
    letters: str


class _Hit(NamedTuple):
    start: int
    end: int
    keyword: _Keyword


@dataclass(eq=False, slots=True)
class _Node:
    """A node of a trie over tokens. A message's words are looked up in it, so its size does not affect the cost."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    keywords: list[_Keyword] = field(default_factory=list)


class KeywordIndex:
    """Never changes once built, so threads may share it."""

    def __init__(self, triggers: Iterable[Trigger], language: str) -> None:
        self._language = load_language(language)
        self._root = _Node()
        for trigger in triggers:
            for written in trigger.keywords:
                self._add(trigger, written)

    def find(self, text: str) -> list[KeywordMatch]:
        """Each trigger with all of its keywords that the text holds, even inside a longer one. In order of key."""
        found: dict[str, set[str]] = defaultdict(set)
        for hit in self._hits(tokens(text)) if self._root.following else ():
            found[hit.keyword.key].add(hit.keyword.written)
        return [KeywordMatch(key, tuple(sorted(found[key]))) for key in sorted(found)]

    def rank(self, text: str, *, without: Collection[str] = ()) -> list[KeywordMatch]:
        """Best first: by priority, number of keywords matched, their length, exact spelling, and last the key."""
        message = tokens(text)
        hits_by_key: dict[str, list[_Hit]] = defaultdict(list)
        for hit in _outermost(hit for hit in self._hits(message) if hit.keyword.key not in without):
            hits_by_key[hit.keyword.key].append(hit)
        ranked = []
        for key, hits in hits_by_key.items():
            found = _distinct(hits, message)
            ranked.append(
                (
                    -max(keyword.priority for _, keyword in found),
                    -len(found),
                    -sum(len(said) for said, _ in found),
                    -sum(said == keyword.letters for said, keyword in found),
                    key,
                    tuple(keyword.written for _, keyword in found),
                )
            )
        return [KeywordMatch(key, matched) for *_, key, matched in sorted(ranked)]

    def _add(self, trigger: Trigger, written: str) -> None:
        parts = tokens(written)
        keyword = _Keyword(trigger.key, trigger.priority, written, "".join(_significant(parts)))
        compounds = [compound for end in range(len(parts) + 1) for compound in self._compounds(parts, end)]
        spellings = [parts, tokens(re.sub(r"(?<=[^\W\d])[-'’](?=\w)", "", written))]
        spellings += [[*parts[:start], word, *parts[end:]] for start, end, word in compounds[:_MAX_COMPOUNDS]]
        for spelling in {_significant(spelling) for spelling in spellings if spelling}:
            node = self._root
            for token in spelling:
                node = node.following.setdefault(token, _Node())
            node.keywords.append(keyword)

    def _compounds(self, parts: Sequence[str], end: int) -> Iterator[tuple[int, int, str]]:
        """The two words that stop at `end`, run together: "wi-fi" and "wi fi" are also "wifi"."""
        if end < 2 or not is_word(last := parts[end - 1]) or is_unspaced(last):
            return
        is_linked = parts[end - 2] in HYPHENS or parts[end - 2] in APOSTROPHES
        start = end - 3 if is_linked else end - 2
        if start < 0 or not is_word(first := parts[start]) or (first[-1].isdigit() and last[0].isdigit()):
            return
        if is_linked or first not in self._language.function_words:  # "a pagar" is not "apagar".
            yield start, end, first + last

    def _hits(self, message: Sequence[str]) -> Iterator[_Hit]:
        # For each position, the keywords under way there and where each began.
        under_way: list[dict[_Node, int]] = [{self._root: 0}]
        after_word: dict[_Node, int] = {}
        after_symbol: dict[_Node, int] = {}
        for end, token in enumerate(message, 1):
            reached: dict[_Node, int] = {}
            for start, _, reading in [(end - 1, end, token), *self._compounds(message, end)]:
                for form in self._language.plurals.forms(reading) if is_word(reading) else [reading]:
                    for node, began in under_way[start].items():
                        if child := node.following.get(form):
                            reached[child] = min(began, reached.get(child, began))
            for node, began in reached.items():
                yield from (_Hit(began, end, keyword) for keyword in node.keywords)
            if is_word(token):
                after_word, after_symbol = reached, {}
            elif _is_symbol(token):
                after_symbol = reached
            # Punctuation and emoji between two words do not break a phrase.
            under_way.append({**after_word, **after_symbol, **reached, self._root: end})


def _significant(parts: Sequence[str]) -> tuple[str, ...]:
    """Words and symbols, without the punctuation around them; a keyword such as ":)" is kept whole."""
    kept = [token for token in parts if is_word(token) or _is_symbol(token)]
    if len(parts) > 1 and parts[0] == "." and is_word(parts[1]):  # .NET
        kept.insert(0, ".")
    return tuple(kept or parts)


def _is_symbol(token: str) -> bool:
    return token in _MEANINGFUL_PUNCTUATION or (unicodedata.category(token[0])[0] == "S" and token not in APOSTROPHES)


def _outermost(hits: Iterable[_Hit]) -> Iterator[_Hit]:
    """In reading order, leaving out each hit that lies inside a longer one of the same priority."""
    furthest: dict[int, tuple[int, int]] = {}
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end, hit.keyword)):
        span = furthest.get(hit.keyword.priority, (0, 0))
        if hit.end > span[1] or (hit.start, hit.end) == span:
            furthest[hit.keyword.priority] = (hit.start, hit.end)
            yield hit


def _distinct(hits: Sequence[_Hit], message: Sequence[str]) -> list[tuple[str, _Keyword]]:
    """What was said and the keyword that it matched. Saying it twice, or listing its plural too, counts once."""
    by_span: dict[tuple[int, int], list[_Keyword]] = defaultdict(list)
    for hit in hits:
        by_span[hit.start, hit.end].append(hit.keyword)
    found = []
    counted: set[_Keyword] = set()
    for (start, end), keywords in by_span.items():
        if counted.isdisjoint(keywords):
            said = "".join(_significant(message[start:end]))
            found.append((said, next((keyword for keyword in keywords if keyword.letters == said), keywords[0])))
        counted.update(keywords)
    return found
