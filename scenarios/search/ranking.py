"""Order texts by their likeness to a query, with no verdict on whether any of them answers it.

BM25, in which a term of the query also counts for the terms that are spelt like it. Comparing letters once for each
distinct term, and not for each text, keeps the index small. It is plain Python so that words alone never load NumPy.
"""

import heapq
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from scenarios.search.meaning import closeness
from scenarios.search.reading import Reader

_SATURATION = 1.2  # BM25's usual k1 and b.
_LENGTH_PENALTY = 0.75
_TITLE_WEIGHT = 2
_COMMON_WEIGHT = 0.1  # Of "how" or "can", and it is all that some questions share with their answer.
_MAX_TERMS = 40
_MAX_LOOKALIKES = 8
_LEAST_OVERLAP = 0.2


class Ranking:
    """Texts are known by their positions. Never changes once built."""

    def __init__(self, texts: Iterable[tuple[Sequence[str], Sequence[str]]], reader: Reader) -> None:
        """Each text is the words of its title and those of its body."""
        self._reader = reader
        self._postings: dict[str, tuple[array[int], array[float]]] = {}
        lengths = []
        for number, (title, body) in enumerate(texts):
            counts = Counter([*self._terms(title) * _TITLE_WEIGHT, *self._terms(body)])
            lengths.append(counts.total())
            for term, count in counts.items():
                if term not in self._postings:
                    self._postings[term] = array("I"), array("f")
                numbers, weights = self._postings[term]
                numbers.append(number)
                weights.append(count)
        usual = sum(lengths) / len(lengths) if any(lengths) else 1
        damping = [_SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / usual) for length in lengths]
        self._with_piece: dict[str, list[str]] = defaultdict(list)
        for term, (numbers, weights) in self._postings.items():
            rarity = math.log((len(lengths) + 1) / (len(numbers) + 0.5))
            for position, number in enumerate(numbers):
                weights[position] *= rarity / (weights[position] + damping[number])
            for piece in _pieces(term):
                self._with_piece[piece].append(term)

    def best(self, said: Sequence[str], limit: int, cosines: Mapping[int, float]) -> list[int]:
        """Only texts with some likeness, in words or in meaning. The two count equally."""
        scores = self._scores(said)
        top = max(scores.values(), default=1)
        for number, share in closeness(cosines, limit).items():
            scores[number] += top * share
        return heapq.nsmallest(limit, scores, key=lambda number: (-scores[number], number))

    def _scores(self, said: Sequence[str]) -> dict[int, float]:
        wanted: dict[str, float] = {}
        for term in list(dict.fromkeys(self._terms(said)))[:_MAX_TERMS]:
            for known, share in self._lookalikes(term):
                wanted[known] = max(wanted.get(known, 0), share)
        scores: dict[int, float] = defaultdict(float)
        for term, share in wanted.items():
            for number, weight in zip(*self._postings[term], strict=True):
                scores[number] += share * weight
        return scores

    def _lookalikes(self, term: str) -> list[tuple[str, float]]:
        """The known terms that stand for this one, each with how much it counts."""
        if not (pieces := _pieces(term)):
            return [(term, _COMMON_WEIGHT if term[0] == "-" else 1)] if term in self._postings else []
        shared = Counter(known for piece in pieces for known in self._with_piece.get(piece, ()))
        overlaps = ((min(2 * count / (len(term) + len(known)), 1), known) for known, count in shared.items())
        nearest = heapq.nlargest(_MAX_LOOKALIKES, overlaps)
        return [(known, overlap**2) for overlap, known in nearest if overlap >= _LEAST_OVERLAP]

    def _terms(self, said: Sequence[str]) -> list[str]:
        terms = []
        for start, term, aspects in self._reader.scan(said):
            if term:
                terms.append(term)
                if general := self._reader.general.get(term):
                    terms.append(general)
            else:
                terms += [f"?{aspect}" for aspect in sorted(aspects)] or [f"-{said[start]}"]
        return terms


def _pieces(term: str) -> list[str]:
    """Runs of three letters. A number or a code has none, since one that is nearly the same is another."""
    if not (word := term.rstrip("=")).isalpha():
        return []
    return list(dict.fromkeys(f"<{word}>"[start : start + 3] for start in range(len(word))))
