"""Finds the scenarios whose examples a message is like, and says whether the best is sure enough to act on."""

from collections.abc import Collection, Sequence

import numpy as np

from scenarios.routing.choices import Candidate, Likeness
from scenarios.routing.classifier import Classifier
from scenarios.routing.features import Features, feature_reader
from scenarios.routing.vectors import Floats, Rows, Vectors
from scenarios.small_talk import small_talk

_SHORTLIST = 5
_NEAREST = 3

# Scores.
_SURE = 0.18
_SURE_OF_FEW = 0.23  # A few examples cannot show which of their words also turn up in other subjects.
_SURE_TO_MOVE = 0.25
_LEAD_TO_MOVE = 0.15
# Cosines.
_SAME_SUBJECT = 0.08
_ALIKE = 0.7
_THE_SAME = 0.9

_ENOUGH_EXAMPLES = 120
_WORDS_OF_A_SENTENCE = 4


class ExampleIndex:
    """A scenario's classifier is trained when a message first comes near it, so no message waits for them all."""

    def __init__(self, candidates: Sequence[Candidate], language: str) -> None:
        self._language = language
        self._reader = feature_reader(language)
        self._texts: list[str] = []
        self._rows: dict[str, Rows] = {}
        self._topics: dict[str, frozenset[str]] = {}
        self._classifiers: dict[str, Classifier] = {}
        described = []
        for candidate in candidates:
            if texts := candidate.texts:
                features = [self._reader.read(text) for text in texts]
                self._rows[candidate.key] = np.arange(len(self._texts), len(self._texts) + len(texts))
                self._topics[candidate.key] = frozenset().union(*(each.topics for each in features))
                self._texts += texts
                described += [each.subject | each.phrasing for each in features]
        self._vectors = Vectors(described)
        self._speller = self._reader.speller(self._texts)
        self._sure = float(np.interp(len(self._texts), [0, _ENOUGH_EXAMPLES], [_SURE_OF_FEW, _SURE]))

    def rank(self, text: str, *, without: Collection[str] = (), sticky: str | None = None) -> list[Likeness]:
        """The few likeliest, best first. Only the first can be sure."""
        message = self._reader.read(text, self._speller)
        of_subject, of_phrasing = self._vectors.cosines(message.subject, message.phrasing)
        cosines = of_subject + of_phrasing
        closest = {key: float(cosines[rows].max()) for key, rows in self._rows.items() if key not in without}
        shortlist = sorted(closest, key=lambda key: -closest[key])[:_SHORTLIST]
        scores = {key: self._score(key, cosines) for key in closest if key in (*shortlist, sticky) and closest[key]}
        ranked = sorted((key for key in scores if scores[key] > 0), key=lambda key: -scores[key])
        if not ranked:
            return []

        best = ranked[0]
        # Sharing "I would like to" with an example, or "hello", says nothing about what is wanted.
        shares_a_subject = of_subject[self._rows[best]].max() >= _SAME_SUBJECT and not small_talk(text, self._language)
        is_sure = scores[best] >= self._sure and (shares_a_subject or closest[best] >= _ALIKE)
        if sticky is not None and sticky != best:
            is_clear = scores[best] >= max(_SURE_TO_MOVE, scores.get(sticky, 0) + _LEAD_TO_MOVE)
            is_sure = is_sure and is_clear and self._changes_the_subject(message, best, closest[best])
        return [
            Likeness(key, scores[key], self._nearest(key, cosines), bool(is_sure) and key == best) for key in ranked
        ]

    def _changes_the_subject(self, message: Features, key: str, cosine: float) -> bool:
        """An answer to the bot ("yes, on the 12th", "the double room") does not, whoever has an example like it."""
        signs = [
            message.raises_something or message.word_count >= _WORDS_OF_A_SENTENCE,
            not message.topics.isdisjoint(self._topics[key]),
            cosine >= _THE_SAME,
        ]
        return sum(signs) >= 2

    def _score(self, key: str, cosines: Floats) -> float:
        if key not in self._classifiers:  # Two threads may both train it, with the same result.
            self._classifiers[key] = Classifier(self._vectors, self._rows[key])
        return self._classifiers[key].score(cosines)

    def _nearest(self, key: str, cosines: Floats) -> tuple[str, ...]:
        rows = self._rows[key]
        nearest = rows[np.argsort(-cosines[rows], kind="stable")[:_NEAREST]]
        return tuple(self._texts[row] for row in nearest if cosines[row] >= cosines[nearest[0]] / 2)
