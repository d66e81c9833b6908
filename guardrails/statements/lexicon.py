"""Find a table's phrases among the words of a text.

A table maps each tag to phrases, separated by spaces. Within a phrase `_` joins words, `/` separates the choices for
one word, a final `*` accepts any ending, and a leading `=` asks for the very accents that are written.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from guardrails.languages import Language
from plumbing.text import fold

Tags = frozenset[str]


class PhraseMatch(NamedTuple):
    """A phrase that covers the words from `first` up to, and without, `stop`."""

    tags: Tags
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


class _Opening(NamedTuple):
    """The phrases that start with one word."""

    alone: frozenset[str]  # The tags of those that are just this word.
    longer: tuple[_Phrase, ...]  # Longest first.
    second: _Slot | None  # Takes any word that one of the longer ones has next.


plain = lru_cache(maxsize=20_000)(fold)


def _slot(written: str) -> _Slot:
    choices = written.split("/")
    return _Slot(
        frozenset(fold(choice) for choice in choices if choice[0] != "=" and choice[-1] != "*"),
        tuple(fold(choice[:-1]) for choice in choices if choice[-1] == "*"),
        frozenset(choice[1:] for choice in choices if choice[0] == "="),
    )


def _any_of(slots: Sequence[_Slot]) -> _Slot:
    return _Slot(
        frozenset(word for slot in slots for word in slot.words),
        tuple({prefix for slot in slots for prefix in slot.prefixes}),
        frozenset(spelling for slot in slots for spelling in slot.spellings),
    )


class Lexicon:
    def __init__(self, tables: Iterable[Mapping[str, str]]) -> None:
        self._by_opening: dict[str, list[_Phrase]] = {}
        for table in tables:
            for tag, phrases in table.items():
                for phrase in phrases.split():
                    self._add((tag, tuple(map(_slot, phrase.split("_")))))
        self.tags_opened_by = lru_cache(maxsize=20_000)(self._tags_opened_by)
        self._opening = lru_cache(maxsize=20_000)(self._opening_of)

    def _add(self, phrase: _Phrase) -> None:
        slot = phrase[1][0]
        for opening in {plain(word)[:3] for word in (*slot.words, *slot.prefixes, *slot.spellings)}:
            self._by_opening.setdefault(opening, []).append(phrase)

    def _starting_with(self, spelled: str) -> list[_Phrase]:
        return [phrase for phrase in self._by_opening.get(plain(spelled)[:3], ()) if phrase[1][0].takes(spelled)]

    def _tags_opened_by(self, spelled: str) -> tuple[str, ...]:
        return tuple({tag for tag, _ in self._starting_with(spelled)})

    def _opening_of(self, spelled: str) -> _Opening | None:
        phrases = sorted(self._starting_with(spelled), key=lambda phrase: -len(phrase[1]))
        alone = frozenset(tag for tag, slots in phrases if len(slots) == 1)
        longer = tuple(phrase for phrase in phrases if len(phrase[1]) > 1)
        second = _any_of([slots[1] for _, slots in longer]) if longer else None
        return _Opening(alone, longer, second) if phrases else None

    def tags_in(self, words: Sequence[str]) -> Tags:
        return frozenset(tag for match in self.matches(words) for tag in match.tags)

    def matches(self, words: Sequence[str]) -> list[PhraseMatch]:
        """The phrases among the words. The longest wins ("pode ficar tranquila" hides "pode"), and ties are merged."""
        matches, stop = [], 0
        for first, opening in enumerate(map(self._opening, words)):
            if not opening or first < stop:
                continue
            alone, longer, second = opening
            may_go_on = second and first + 1 < len(words) and second.takes(words[first + 1])
            longest = may_go_on and _longest(longer, words, first)
            if match := longest or (alone and PhraseMatch(alone, first, first + 1)):
                matches.append(match)
                stop = match.stop
        return matches


def _longest(phrases: Iterable[_Phrase], words: Sequence[str], first: int) -> PhraseMatch | None:
    """The longest of these phrases of several words that starts at `first`. At least one word must follow that."""
    tags, stop = [], 0
    for tag, slots in phrases:
        end = first + len(slots)
        if end < stop:
            break
        if end > len(words) or not slots[1].takes(words[first + 1]):
            continue
        if all(map(_Slot.takes, slots[2:], words[first + 2 : end])):
            tags.append(tag)
            stop = end
    return PhraseMatch(frozenset(tags), first, stop) if tags else None


class LayeredLexicon:
    """Two lexicons whose phrases may overlap, as a verb and a topic do in "devolvemos o dinheiro"."""

    def __init__(self, one: Lexicon, other: Lexicon) -> None:
        self._layers = one, other

    def matches(self, words: Sequence[str]) -> list[PhraseMatch]:
        return sorted((one for layer in self._layers for one in layer.matches(words)), key=lambda one: one.first)


@cache
def lexicon_of(language: Language, *keys: str) -> Lexicon:
    return Lexicon(language.entries[key] for key in keys)
