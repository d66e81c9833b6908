"""The order of the rules: keywords, examples, the scenario that the conversation is in, the default."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from scenarios.routing.choices import Candidate, Choice, Explanation, Likeness, RouteReason
from scenarios.routing.keywords import KeywordIndex, KeywordMatch, Trigger

if TYPE_CHECKING:
    from scenarios.llm.embeddings import Vector
    from scenarios.routing.examples import ExampleIndex


class Router:
    """Needs no database, and never changes once built, so threads may share it."""

    def __init__(
        self,
        candidates: Iterable[Candidate],
        language: str,
        *,
        default: str | None = None,
        vectors: "Mapping[str, Vector] | None" = None,
    ) -> None:
        """`vectors` holds the embedding of each of `example_texts(candidates)`. If one lacks it, only words count."""
        self._vectors = vectors
        self.candidates = {each.key: each for each in sorted(candidates, key=lambda each: each.key)}
        self.language = language
        self.default = default if default in self.candidates else None
        listed = self.candidates.values()
        self._keywords = KeywordIndex([Trigger(each.key, each.keywords, each.priority) for each in listed], language)
        self._exclusions = KeywordIndex([Trigger(each.key, each.exclusions) for each in listed], language)

    def choose(self, text: str, *, sticky: str | None = None, vector: "Vector | None" = None) -> Choice:
        """`sticky` is the scenario that the conversation is in, if it is under way. `vector` embeds the text."""
        ruled_out = {match.key for match in self.ruled_out(text)}
        if matches := self._keywords.rank(text, without=ruled_out):
            return Choice(matches[0].key, RouteReason.KEYWORD, matches[0].matched)
        likenesses = self._likenesses(text, ruled_out, sticky, vector)
        if likenesses and likenesses[0].is_sure:
            return Choice(likenesses[0].key, RouteReason.EXAMPLE, likenesses[0].nearest[:1])
        if sticky in self.candidates and sticky != self.default and sticky not in ruled_out:
            return Choice(sticky, RouteReason.STICKY)
        return Choice(self.default, RouteReason.DEFAULT)

    def explain(self, text: str, *, sticky: str | None = None, vector: "Vector | None" = None) -> Explanation:
        """The choice, with what came near it."""
        ruled_out = self.ruled_out(text)
        keys = {match.key for match in ruled_out}
        keywords, likenesses = self._keywords.rank(text, without=keys), self._likenesses(text, keys, sticky, vector)
        return Explanation(self.choose(text, sticky=sticky, vector=vector), keywords, likenesses, ruled_out)

    def ruled_out(self, text: str) -> list[KeywordMatch]:
        return self._exclusions.find(text)

    def keywords_in(self, text: str) -> list[KeywordMatch]:
        """Every keyword that the text holds, whether or not it would win."""
        return self._keywords.find(text)

    def _likenesses(
        self, text: str, ruled_out: Collection[str], sticky: str | None, vector: "Vector | None"
    ) -> list[Likeness]:
        return self._examples.rank(text, without=ruled_out, sticky=sticky, vector=vector) if self._examples else []

    @cached_property
    def _examples(self) -> "ExampleIndex | None":
        if not any(candidate.examples for candidate in self.candidates.values()):
            return None
        from scenarios.routing.examples import ExampleIndex  # NumPy would slow the start of every command.

        return ExampleIndex(list(self.candidates.values()), self.language, self._vectors)
