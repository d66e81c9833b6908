"""Finds the scenarios whose examples a message is like, and says whether the best is sure enough to act on."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from scenarios.routing.choices import Candidate, Likeness
from scenarios.routing.dense_vectors import DenseVectors, fuse
from scenarios.routing.features import Features, feature_extractor
from scenarios.routing.sparse_vectors import Floats, Rows, SparseVectors
from scenarios.text.small_talk import small_talk

_SHORTLIST = 5
_NEAREST = 3

# Scores.
_SURE = 0.18
_SURE_OF_FEW = 0.23  # A few examples cannot show which of their words also turn up in other subjects.
_MORE_WITH_MEANING = 0.05  # Every message is a little like some example in meaning.
_SURE_TO_MOVE = 0.25
_LEAD_TO_MOVE = 0.15
# Cosines.
_SAME_SUBJECT = 0.08
_ALIKE = 0.7
_THE_SAME = 0.9
# Cosines of meaning.
_RELATED = 0.3
_SAME_MEANING = 0.5

_ENOUGH_EXAMPLES = 120
_WORDS_OF_A_SENTENCE = 4
_MAX_RIVALS = 200  # Only the nearest of the other examples shape the boundary, so training has a fixed cost.
_RIDGE = 1.1
_ROUNDS = 3


class Classifier:
    """Tells one scenario's examples from the others': kernel ridge regression that ignores clearly negative rows."""

    def __init__(self, vectors: SparseVectors, own: Rows, meanings: DenseVectors | None = None) -> None:
        """Given `meanings`, it learns from fused cosines, and scores only those."""
        closeness = vectors.closeness_to(own)
        if meanings:
            closeness = fuse(closeness, meanings.closeness_to(own))
        by_closeness = np.argsort(-closeness, kind="stable")
        self._rows = np.concatenate([own, by_closeness[~np.isin(by_closeness, own)][:_MAX_RIVALS]])
        cosines = vectors.cosines_among(self._rows)
        kernel = _kernel(fuse(cosines, meanings.cosines_among(self._rows)) if meanings else cosines)
        is_own = np.arange(len(self._rows)) < len(own)
        matters = np.ones(len(self._rows), dtype=bool)
        for _ in range(_ROUNDS):
            self._weights = np.zeros(len(self._rows))
            system = kernel[np.ix_(matters, matters)] + _RIDGE * np.eye(matters.sum())
            self._weights[matters] = np.linalg.solve(system, is_own[matters].astype(float))
            matters = is_own | (kernel @ self._weights > 0)

    def score(self, cosines: Floats) -> float:
        """Near 0 for a text like nothing of this scenario's, and towards 1 for one like many of its examples."""
        return float(_kernel(cosines[self._rows]) @ self._weights)


def _kernel(cosines: Floats) -> Floats:
    """The square makes one close example worth more than several distant ones."""
    return cosines + cosines * cosines


class ExampleIndex:
    """A scenario's classifier is trained when a message first comes near it, so no message waits for them all."""

    def __init__(self, candidates: Sequence[Candidate], language: str, vectors: Mapping[str, Floats] | None) -> None:
        self._language = language
        self._extractor = feature_extractor(language)
        self._texts: list[str] = []
        self._rows: dict[str, Rows] = {}
        self._topics: dict[str, frozenset[str]] = {}
        self._classifiers: dict[tuple[str, bool], Classifier] = {}
        described = []
        for candidate in candidates:
            if texts := candidate.texts:
                features = [self._extractor.extract(text) for text in texts]
                self._rows[candidate.key] = np.arange(len(self._texts), len(self._texts) + len(texts))
                self._topics[candidate.key] = frozenset().union(*(each.topics for each in features))
                self._texts += texts
                described += [each.subject | each.phrasing for each in features]
        self._vectors = SparseVectors(described)
        self._meanings = DenseVectors.of(self._texts, vectors) if vectors else None
        self._speller = self._extractor.speller(self._texts)
        self._sure = float(np.interp(len(self._texts), [0, _ENOUGH_EXAMPLES], [_SURE_OF_FEW, _SURE]))

    def rank(
        self, text: str, *, without: Collection[str] = (), sticky: str | None = None, vector: Floats | None = None
    ) -> list[Likeness]:
        """The few likeliest, best first. Only the first can be sure."""
        message = self._extractor.extract(text, self._speller)
        of_subject, of_phrasing = self._vectors.cosines(message.subject, message.phrasing)
        by_words = of_subject + of_phrasing
        by_meaning = self._by_meaning(text, message, vector)
        is_fused = by_meaning is not None
        cosines = by_words if by_meaning is None else fuse(by_words, by_meaning)
        closest = {key: float(cosines[rows].max()) for key, rows in self._rows.items() if key not in without}
        shortlist = sorted(closest, key=lambda key: -closest[key])[:_SHORTLIST]
        scored = [key for key in closest if key in (*shortlist, sticky) and closest[key] > 0]
        scores = {key: self._classifier(key, is_fused).score(cosines) for key in scored}
        ranked = sorted((key for key in scores if scores[key] > 0), key=lambda key: -scores[key])
        if not ranked:
            return []

        best = ranked[0]
        rows = self._rows[best]
        wording, meaning = float(by_words[rows].max()), 0 if by_meaning is None else float(by_meaning[rows].max())
        # Sharing "I would like to" with an example, or "hello", says nothing about what is wanted.
        shares_a_subject = of_subject[rows].max() >= _SAME_SUBJECT and not small_talk(text, self._language)
        extra = _MORE_WITH_MEANING if is_fused else 0
        is_sure = scores[best] >= self._sure + extra and (shares_a_subject or wording >= _ALIKE or meaning >= _RELATED)
        if sticky is not None and sticky != best:
            is_clear = scores[best] >= max(_SURE_TO_MOVE + extra, scores.get(sticky, 0) + _LEAD_TO_MOVE)
            is_sure = is_sure and is_clear and self._changes_the_subject(message, best, wording, meaning)
        return [
            Likeness(key, scores[key], self._nearest(key, cosines), bool(is_sure) and key == best) for key in ranked
        ]

    def _by_meaning(self, text: str, message: Features, vector: Floats | None) -> Floats | None:
        """None for small talk and for "yes, the 12th", in which a model finds a meaning that only the context gives."""
        if vector is None or self._meanings is None or small_talk(text, self._language):
            return None
        return self._meanings.cosines(vector) if message.topics or message.raises_something else None

    def _changes_the_subject(self, message: Features, key: str, wording: float, meaning: float) -> bool:
        """An answer to the bot ("yes, on the 12th", "the double room") does not, whoever has an example like it."""
        says_enough = len(message.topics) > 1 or (message.raises_something and bool(message.topics))
        signs = [
            message.raises_something or message.word_count >= _WORDS_OF_A_SENTENCE,
            not message.topics.isdisjoint(self._topics[key]) or (says_enough and meaning >= _SAME_MEANING),
            wording >= _THE_SAME,
        ]
        return sum(signs) >= 2

    def _classifier(self, key: str, is_fused: bool) -> Classifier:
        if (key, is_fused) not in self._classifiers:  # Two threads may both train it, with the same result.
            meanings = self._meanings if is_fused else None
            self._classifiers[key, is_fused] = Classifier(self._vectors, self._rows[key], meanings)
        return self._classifiers[key, is_fused]

    def _nearest(self, key: str, cosines: Floats) -> tuple[str, ...]:
        rows = self._rows[key]
        nearest = rows[np.argsort(-cosines[rows], kind="stable")[:_NEAREST]]
        return tuple(self._texts[row] for row in nearest if cosines[row] >= cosines[nearest[0]] / 2)
