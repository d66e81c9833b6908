"""What differs between two texts, word by word, or between two lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from django_stubs_ext import StrOrPromise
from rapidfuzz.distance import Indel, Levenshtein

Kind = Literal["same", "added", "removed", "folded"]

_WORD = re.compile(r" ?[\u3040-\u9fff]| ?[^\s\u3040-\u9fff]+|\s")
_CONTEXT_CHARACTERS = 120
_FEWEST_FOLDED_CHARACTERS = 200
_COINCIDENCE_CHARACTERS = 4  # A shared " de" in the middle of a rewritten sentence only makes it harder to read.
_MOST_PAIRS = 50_000_000  # The better alignment keeps a bit for each pair of words.


@dataclass(frozen=True)
class Piece:
    kind: Kind  # "folded" is unchanged text far from any change.
    text: str

    @property
    def word_count(self) -> int:
        return len(self.text.split())


@dataclass(frozen=True)
class FieldChange:
    name: str
    label: StrOrPromise
    pieces: list[Piece]
    is_list: bool = False  # Then each piece is an item that was added or removed; with none, only the order changed.


def compare_texts(old: str, new: str) -> list[Piece]:
    """Lines are aligned first, so that the costlier pass sees only the words of those that changed."""
    runs: list[tuple[str, str]] = []
    for old_lines, new_lines in _align(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        if old_lines == new_lines:
            runs.append((old_lines, new_lines))
        else:
            runs += _align(_WORD.findall(old_lines), _WORD.findall(new_lines))
    runs = _joined(runs)
    pieces: list[Piece] = []
    for index, (before, after) in enumerate(runs):
        if before == after:
            pieces += _unchanged(before, is_first=index == 0, is_last=index == len(runs) - 1)
        else:
            pieces += [Piece("removed", before), Piece("added", after)]
    return [piece for piece in pieces if piece.text]


def compare_items(old: Sequence[str], new: Sequence[str]) -> list[Piece]:
    kept = set(old) & set(new)
    removed = [Piece("removed", item) for item in old if item not in kept]
    return removed + [Piece("added", item) for item in new if item not in kept]


def _align(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of stretches that make up both texts. The two of a pair are equal where nothing changed."""
    numbers: dict[str, int] = {}
    old_numbers, new_numbers = ([numbers.setdefault(part, len(numbers)) for part in parts] for parts in (old, new))
    opcodes = Indel.opcodes if len(old) * len(new) <= _MOST_PAIRS else Levenshtein.opcodes
    return _joined(
        [
            ("".join(old[step.src_start : step.src_end]), "".join(new[step.dest_start : step.dest_end]))
            for step in opcodes(old_numbers, new_numbers)
        ]
    )


def _joined(runs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Makes one of neighbouring changes, with any coincidence between them, and one of neighbouring equal runs."""
    groups: list[tuple[bool, list[tuple[str, str]]]] = []
    for index, (before, after) in enumerate(runs):
        is_between_changes = 0 < index < len(runs) - 1 and all(a != b for a, b in (runs[index - 1], runs[index + 1]))
        is_change = before != after or (is_between_changes and len(before) <= _COINCIDENCE_CHARACTERS)
        if not groups or groups[-1][0] != is_change:
            groups.append((is_change, []))
        groups[-1][1].append((before, after))
    return [("".join(a for a, _ in group), "".join(b for _, b in group)) for _, group in groups]


def _unchanged(text: str, *, is_first: bool, is_last: bool) -> Iterator[Piece]:
    start = 0 if is_first else _next_word(text, _CONTEXT_CHARACTERS)
    end = len(text) if is_last else _next_word(text, max(0, len(text) - _CONTEXT_CHARACTERS))
    if end - start < _FEWEST_FOLDED_CHARACTERS:
        yield Piece("same", text)
    else:
        yield from (Piece("same", text[:start]), Piece("folded", text[start:end]), Piece("same", text[end:]))


def _next_word(text: str, position: int) -> int:
    space = re.search(r"\s", text[position : position + 40])
    return position + (space.end() if space else 0)
