"""Find listed phrases in a run of words."""

from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")


class PhraseTable(Generic[Meaning]):
    def __init__(self, meanings: Mapping[tuple[str, ...], Meaning]) -> None:
        self._meanings = meanings
        self._longest: dict[str, int] = {}
        for phrase in meanings:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))

    def at(self, words: Sequence[str], start: int) -> tuple[int, Meaning | None]:
        """The length and meaning of the longest phrase that begins at `start`, or `(0, None)`."""
        for length in range(min(self._longest.get(words[start], 0), len(words) - start), 0, -1):
            phrase = tuple(words[start : start + length])
            if phrase in self._meanings:
                return length, self._meanings[phrase]
        return 0, None
