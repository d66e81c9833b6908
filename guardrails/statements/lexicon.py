"""Find a table's phrases among the words of a text.

A table maps each tag to phrases, separated by spaces. Within a phrase `_` joins words, `/` separates the choices for
one word, a final `*` accepts any ending, and a leading `=` asks for the very accents that are written.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from guardrails.language import Language
from plumbing.text import fold


class Mark(NamedTuple):
    """A phrase that covers the words from `first` up to, and without, `stop`."""

    tags: frozenset[str]
    first: int
    stop: int


class _Slot(NamedTuple):
    words: frozenset[str]
    prefixes: tuple[str, ...]
    spellings: frozenset[str]

    def takes(self, spelled: str) -> bool:
        word = plain(spelled)
        return word in self.words or spelled in self.spellings or word.startswith(self.prefixes)


_Phrase = tuple[str, tuple[_Slot, ...]]

plain = lru_cache(maxsize=20_000)(fold)


def _slot(written: str) -> _Slot:
    choices = written.split("/")
    return _Slot(
        frozenset(fold(choice) for choice in choices if choice[0] != "=" and choice[-1] != "*"),
        tuple(fold(choice[:-1]) for choice in choices if choice[-1] == "*"),
        frozenset(choice[1:] for choice in choices if choice[0] == "="),
    )


class Lexicon:
    def __init__(self, tables: Iterable[Mapping[str, str]]) -> None:
        self._by_opening: dict[str, list[_Phrase]] = {}
        for table in tables:
            for tag, phrases in table.items():
                for phrase in phrases.split():
                    self._add((tag, tuple(map(_slot, phrase.split("_")))))
        self.starting_with = lru_cache(maxsize=20_000)(self._starting_with)

    def _add(self, phrase: _Phrase) -> None:
        slot = phrase[1][0]
        for opening in {plain(word)[:3] for word in (*slot.words, *slot.prefixes, *slot.spellings)}:
            self._by_opening.setdefault(opening, []).append(phrase)

    def _starting_with(self, spelled: str) -> tuple[_Phrase, ...]:
        """Longest first."""
        phrases = [phrase for phrase in self._by_opening.get(plain(spelled)[:3], ()) if phrase[1][0].takes(spelled)]
        return tuple(sorted(phrases, key=lambda phrase: -len(phrase[1])))

    def marks(self, words: Sequence[str]) -> list[Mark]:
        """The longest phrase wins, so "pode ficar tranquila" hides "pode". Phrases of one length share a mark."""
        marks, stop = [], 0
        for first, phrases in enumerate(map(self.starting_with, words)):
            if not phrases or first < stop:
                continue
            tags: list[str] = []
            for tag, slots in phrases:
                end = first + len(slots)
                if tags and end < stop:
                    break
                if len(slots) == 1 or (end <= len(words) and all(map(_Slot.takes, slots[1:], words[first + 1 : end]))):
                    tags.append(tag)
                    stop = end
            if tags:
                marks.append(Mark(frozenset(tags), first, stop))
        return marks


class Layers:
    """Two lexicons whose phrases may overlap, as a verb and a topic do in "devolvemos o dinheiro"."""

    def __init__(self, one: Lexicon, other: Lexicon) -> None:
        self._layers = one, other

    def marks(self, words: Sequence[str]) -> list[Mark]:
        return sorted((mark for layer in self._layers for mark in layer.marks(words)), key=lambda mark: mark.first)


@cache
def lexicon_of(language: Language, *keys: str) -> Lexicon:
    return Lexicon(language.entries[key] for key in keys)
