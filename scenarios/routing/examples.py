"""Finds the scenarios whose examples a message is like."""

from collections.abc import Collection, Sequence

from scenarios.languages import load_language
from scenarios.routing.choices import Candidate, Likeness
from scenarios.words import words

_SURE = 0.5


class ExampleIndex:
    def __init__(self, candidates: Sequence[Candidate], language: str) -> None:
        self._common = load_language(language).function_words
        self._examples = [
            (each.key, text, set(words(text)) - self._common) for each in candidates for text in each.examples
        ]

    def rank(self, text: str, *, without: Collection[str] = (), sticky: str | None = None) -> list[Likeness]:
        said = set(words(text)) - self._common
        scored = [
            (len(said & own) / len(said | own), key, example) for key, example, own in self._examples if said & own
        ]
        best: dict[str, Likeness] = {}
        for score, key, example in sorted(scored, reverse=True):
            if key not in without:
                best.setdefault(key, Likeness(key, score, (example,), not best and score >= _SURE))
        return list(best.values())
