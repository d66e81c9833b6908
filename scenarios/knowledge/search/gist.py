"""A question's key terms, by which two wordings of it are recognised as the same."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from scenarios.knowledge.search.query import parse_query
from scenarios.knowledge.search.spelling import Speller
from scenarios.text.analysis import analyzer_for

_LONGEST_READ = 1000
_SHORTEST_MISSPELT = 5  # Of a stem.
_MOSTLY = 0.66


@dataclass(frozen=True)
class Gist:
    """Accents, plurals, filler, synonyms and word order make no difference to it."""

    topics: frozenset[str]
    subject: frozenset[str]  # The topics, or what there is in their place: "are you open on Sundays?" has none.
    angle: frozenset[str]  # What makes another question of the same subject: its price, its time, cancelling it.

    def __bool__(self) -> bool:
        return bool(self.subject)

    @property
    def key(self) -> str:
        return "|".join(",".join(sorted(terms)) for terms in (self.subject, self.angle))

    def shared_with(self, other: "Gist") -> frozenset[str]:
        return frozenset(term for term in self.subject if any(_is_same(term, theirs) for theirs in other.subject))

    def is_like(self, other: "Gist", *, is_familiar: Callable[[str], bool] = lambda term: False) -> bool:
        """One word in common is enough for "a sauna" and "a dry sauna", but not a familiar one such as "room"."""
        if self.angle != other.angle or not (shared := self.shared_with(other)):
            return False
        share = 2 * len(shared) / (len(self.subject) + len(other.subject))
        return share >= 1 or (share >= _MOSTLY and (len(shared) > 1 or not any(map(is_familiar, shared))))


def gist_of(text: str, language: str) -> Gist:
    analyzer = analyzer_for(language)
    questions = parse_query(text[:_LONGEST_READ], analyzer, _speller(language)).questions
    topics = frozenset(term for question in questions for term in question.topics)
    aspects = frozenset(aspect for question in questions for aspect in question.aspects)
    details = frozenset(term for question in questions for term in question.details if not term[0].isdigit())
    return Gist(
        topics, topics or details | aspects, (aspects & analyzer.strict_aspects) | (topics & analyzer.reversals)
    )


def _is_same(term: str, other: str) -> bool:
    """But for a letter left out, doubled or swapped. A changed letter usually makes another word."""
    if term == other:
        return True
    if min(len(term), len(other)) < _SHORTEST_MISSPELT or term[:2] != other[:2]:
        return False
    return (len(term) != len(other) or sorted(term) == sorted(other)) and OSA.distance(term, other) == 1


@lru_cache(maxsize=32)
def _speller(language: str) -> Speller:
    return Speller([], analyzer_for(language))
