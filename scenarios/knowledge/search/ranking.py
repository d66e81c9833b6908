"""Order texts by their likeness to a query, with no verdict on whether any of them answers it.

BM25, in which a term of the query also counts for the terms that are spelt like it. Comparing letters once for each
distinct term, and not for each text, keeps the index small. It is plain Python so that words alone never load NumPy.
"""

import heapq
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from scenarios.knowledge.search.postings import Postings, update_groups, update_postings
from scenarios.knowledge.search.similarity import closeness
from scenarios.text.analysis import Analyzer

_SATURATION = 1.2  # BM25's usual k1 and b.
_LENGTH_PENALTY = 0.75
_TITLE_WEIGHT = 2
_COMMON_WEIGHT = 0.1  # Of "how" or "can", and it is all that some questions share with their answer.
_MAX_TERMS = 40
_MAX_LOOKALIKES = 8
_LEAST_OVERLAP = 0.2


class Ranking:
    """Texts are known by number, and given as their `ranked_terms`. Never changes once built."""

    def __init__(
        self,
        texts: Mapping[int, Sequence[str]],
        analyzer: Analyzer,
        earlier: "Ranking | None" = None,
        removed: Mapping[int, Sequence[str]] | None = None,
    ) -> None:
        """Ranks `texts`, and those of an `earlier` ranking that were not `removed`."""
        self._analyzer, removed = analyzer, removed or {}
        before = earlier._postings if earlier else {}
        self._postings: Postings = update_postings(before, removed, texts)
        self._lengths: dict[int, int] = dict(earlier._lengths) if earlier else {}
        for number in removed:
            del self._lengths[number]
        self._lengths.update((number, len(terms)) for number, terms in texts.items())
        self._usual_length = sum(self._lengths.values()) / (len(self._lengths) or 1)
        gone = {term for terms in removed.values() for term in terms if term not in self._postings}
        came = {term for terms in texts.values() for term in terms if term not in before}
        pieces = ({term: _pieces(term) for term in terms} for terms in (gone, came))
        self._with_piece: dict[str, list[str]] = update_groups(earlier._with_piece if earlier else {}, *pieces)

    def best(self, said: Sequence[str], limit: int, cosines: Mapping[int, float]) -> list[int]:
        """Only texts with some likeness, in words or in meaning. The two count equally."""
        scores = self._scores(said)
        top = max(scores.values(), default=1)
        for number, share in closeness(cosines, limit).items():
            scores[number] += top * share
        return heapq.nsmallest(limit, scores, key=lambda number: (-scores[number], number))

    def _scores(self, said: Sequence[str]) -> dict[int, float]:
        wanted: dict[str, float] = {}
        for term in list(dict.fromkeys(_terms(said, self._analyzer)))[:_MAX_TERMS]:
            for known, share in self._lookalikes(term):
                wanted[known] = max(wanted.get(known, 0), share)
        scores: dict[int, float] = defaultdict(float)
        lengths, least = self._lengths, _SATURATION * (1 - _LENGTH_PENALTY)
        per_term = _SATURATION * _LENGTH_PENALTY / (self._usual_length or 1)
        for term, share in wanted.items():
            counts = Counter(self._postings[term])
            weight = share * math.log((len(lengths) + 1) / (len(counts) + 0.5))
            for number, count in counts.items():
                scores[number] += weight * count / (count + least + per_term * lengths[number])
        return scores

    def _lookalikes(self, term: str) -> list[tuple[str, float]]:
        """The known terms that stand for this one, each with how much it counts."""
        if not (pieces := _pieces(term)):
            return [(term, _COMMON_WEIGHT if term[0] == "-" else 1)] if term in self._postings else []
        shared = Counter(known for piece in pieces for known in self._with_piece.get(piece, ()))
        overlaps = ((min(2 * count / (len(term) + len(known)), 1), known) for known, count in shared.items())
        nearest = heapq.nlargest(_MAX_LOOKALIKES, overlaps)
        return [(known, overlap**2) for overlap, known in nearest if overlap >= _LEAST_OVERLAP]


def ranked_terms(title: Sequence[str], body: Sequence[str], analyzer: Analyzer) -> tuple[str, ...]:
    """A text as `Ranking` takes it, from its words."""
    return tuple(map(sys.intern, [*_terms(title, analyzer) * _TITLE_WEIGHT, *_terms(body, analyzer)]))


def _terms(said: Sequence[str], analyzer: Analyzer) -> list[str]:
    terms = []
    for start, term, aspects in analyzer.scan(said):
        if term:
            terms.append(term)
            if general := analyzer.general.get(term):
                terms.append(general)
        else:
            terms += [f"?{aspect}" for aspect in sorted(aspects)] or [f"-{said[start]}"]
    return terms


def _pieces(term: str) -> list[str]:
    """Runs of three letters. A number or a code has none, since one that is nearly the same is another."""
    if not (word := term.rstrip("=")).isalpha():
        return []
    return list(dict.fromkeys(f"<{word}>"[start : start + 3] for start in range(len(word))))
