"""Bring a customer's spelling to that of the knowledge base."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from plumbing.text import fold
from scenarios.knowledge.search.postings import update_counts, update_groups
from scenarios.text.analysis import Analyzer
from scenarios.text.words import words

_HYPHENATED = re.compile(r"\b([^\W\d]+)[-‐](\w+)")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
_SHORTEST_CORRECTED = 4
# Below this length, changing one letter usually makes another real word (banho, banco; towel, tower).
_ANY_SLIP_FROM = 8
_TWO_SLIPS_FROM = 11
# Looking for a near word is the only step whose cost grows with the vocabulary.
_MAX_CORRECTIONS = 40


class Speller:
    def __init__(
        self, texts: Iterable[str], analyzer: Analyzer, earlier: "Speller | None" = None, removed: Iterable[str] = ()
    ) -> None:
        """Knows the words of `texts`, and those of an `earlier` speller's texts that were not `removed`."""
        self._analyzer = analyzer
        old, new = "\n".join(removed), "\n".join(texts)
        known, stems, pairs, by_initial = (
            (earlier._known, earlier._stems, earlier._pairs, earlier._by_initial) if earlier else ({}, {}, {}, {})
        )
        said = words(new) if earlier else [*analyzer.vocabulary, *words(new)]
        self._known: dict[str, int]
        self._known, gone, came = update_counts(known, words(old), said)
        self._stems: dict[str, int] = update_counts(stems, map(analyzer.stem, gone), map(analyzer.stem, came))[0]
        hyphenated = (_HYPHENATED.findall(fold(text)) for text in (old, new))
        self._pairs: dict[tuple[str, str], int] = update_counts(pairs, *hyphenated)[0]
        self._parts = {first + second: (first, second) for first, second in sorted(self._pairs)}
        self._by_initial: dict[str, list[str]] = update_groups(by_initial, _initials(gone), _initials(came))

    def corrections(self, said: Iterable[str]) -> dict[str, Sequence[str]]:
        """What to read in place of each unknown word that is close to a known one."""
        unknown = [word for word in dict.fromkeys(said) if self._analyzer.stem(word) not in self._stems]
        return {word: self._parts.get(word) or [self._nearest(word)] for word in unknown[:_MAX_CORRECTIONS]}

    def unhyphenated(self, text: str) -> str:
        """The text, less the hyphens that the knowledge base does without, as in "e-commerce"."""

        def respell(match: re.Match[str]) -> str:
            whole = fold(match[1] + match[2])
            return whole if whole in self._known and whole not in self._parts else match[0]

        return _HYPHENATED.sub(respell, text)

    def joined(self, said: Sequence[str]) -> list[str]:
        """Run two words together where the knowledge base writes them only as one, such as "frigo bar"."""
        result: list[str] = []
        for word in said:
            first = result[-1] if result else ""
            is_split = first.isalpha() and first not in self._analyzer.language.function_words
            if is_split and first + word in self._known and not {first, word} <= self._known.keys():
                result[-1] += word
            else:
                result.append(word)
        return result

    def _nearest(self, word: str) -> str:
        for repeat in (r"\1", r"\1\1"):
            if (short := _STRETCHED.sub(repeat, word)) in self._known:
                return short
        for small, plain in self._analyzer.language.diminutives.items():
            if word.endswith(small) and (base := word.removesuffix(small) + plain) in self._known:
                return base
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return word
        slips = 2 if len(word) >= _TWO_SLIPS_FROM else 1
        choices = self._by_initial.get(word[0], [])
        near = process.extract(word, choices, scorer=OSA.distance, score_cutoff=slips, limit=10)
        return next((known for known, _, _ in near if self._is_slip(word, known)), word)

    def _is_slip(self, typed: str, known: str) -> bool:
        if len(known) >= _ANY_SLIP_FROM:
            return True
        if len(typed) != len(known):
            return max(len(typed), len(known)) > _SHORTEST_CORRECTED + 1 or set(typed) == set(known)
        differing = [frozenset(pair) for pair in zip(typed, known, strict=True) if pair[0] != pair[1]]
        return len(differing) == 2 or differing[0] in self._analyzer.language.sound_alikes


def _initials(known: Iterable[str]) -> dict[str, str]:
    return {word: word[0] for word in known if word.isalpha() and len(word) >= _SHORTEST_CORRECTED}
