"""Analyzes a sentence into the terms that it is about: stems, synonyms and aspects."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from scenarios.text.languages import Phrase, load_language
from scenarios.text.phrases import PhraseTable

_LONGEST_WORD = 40


@dataclass(frozen=True)
class Analysis:
    """In "how much is parking tomorrow?" the topic is `park`, the detail `tomorrow` and the aspect `price`."""

    topics: frozenset[str]
    details: frozenset[str]
    aspects: frozenset[str]
    is_complaint: bool

    @property
    def terms(self) -> frozenset[str]:
        return self.topics | self.details


class Analyzer:
    """A language's tables, arranged for look-up. Threads may share it."""

    def __init__(self, code: str) -> None:
        self.language = language = load_language(code)
        self._stemmer = Stemmer.Stemmer(language.stemmer) if language.stemmer else None
        self._stemming = threading.Lock()  # A stemmer keeps state between calls.
        self._cached_stem = lru_cache(maxsize=50_000)(self._stem)

        # "Evening" or "team" alone is small talk, but inside a question it has a meaning.
        meaningful = {*language.details, *language.not_only_small_talk}
        ignored = [*language.greetings, *language.thanks, *language.courtesies, *language.filler]
        ignored += [(word,) for word in language.function_words]
        asked: dict[Phrase, frozenset[str]] = {phrase: frozenset() for phrase in ignored if phrase not in meaningful}
        for name, aspect in language.aspects.items():
            asked |= {phrase: asked.get(phrase, frozenset()) | {name} for phrase in aspect.asked_by}
        self._asked = PhraseTable(asked)
        self._implied = {word: name for name, aspect in language.aspects.items() for word, *_ in aspect.implied_by}
        self.strict_aspects = frozenset(name for name, aspect in language.aspects.items() if aspect.shown_by)
        self._complaints = PhraseTable(dict.fromkeys(language.complaints, True))

        names = {self._stems(phrase): " ".join(self._stems(phrase)) for phrase in [*language.details, *language.days]}
        for group in language.synonyms:
            names |= dict.fromkeys(map(self._stems, group), " ".join(self._stems(group[0])))
        self._named = PhraseTable(names)
        self.days = frozenset(map(self._term, language.days))
        self.reversals = frozenset(map(self._term, language.reversals))
        self.bookings = frozenset(map(self._term, language.bookings))
        self.placeholders = frozenset(map(self._term, language.placeholders))
        self.measures = frozenset(map(self._term, language.measures))
        self._details = frozenset(map(self._term, language.details)) | self.days | self.placeholders
        self.general = {self._term(kind): self._term(name) for name, kinds in language.kinds.items() for kind in kinds}

        listed = [
            *asked,
            *meaningful,
            *language.days,
            *language.complaints,
            *(phrase for group in language.synonyms for phrase in group),
        ]
        listed += [phrase for name, kinds in language.kinds.items() for phrase in (name, *kinds)]
        self.vocabulary = frozenset(word for phrase in listed for word in phrase)

    def analyze(self, said: Sequence[str]) -> Analysis:
        terms: set[str] = set()
        aspects = {self._implied[word] for word in said if word in self._implied}
        for _start, term, asked in self.scan(said):
            if term:
                terms.add(term)
            else:
                aspects |= asked
        details = set(filter(self.is_detail, terms))
        is_complaint = any(self._complaints.at(said, start)[0] for start in range(len(said)))
        return Analysis(frozenset(terms - details), frozenset(details), frozenset(aspects), is_complaint)

    def scan(self, said: Sequence[str]) -> Iterator[tuple[int, str | None, frozenset[str]]]:
        """Each word or known phrase in turn: where it starts, and its term or else the aspects that it asks about."""
        stems = self._stems(said)
        position = 0
        while position < len(said):
            asked_length, asked = self._asked.at(said, position)
            named_length, name = self._named.at(stems, position)
            if asked is not None and asked_length >= named_length:
                yield position, None, asked
            else:
                yield position, name or stems[position], frozenset()
            position += max(asked_length, named_length, 1)

    def is_detail(self, term: str) -> bool:
        return term in self._details or term[0].isdigit()

    def stem(self, word: str) -> str:
        # Customers decide what gets into the cache, so what is too long to be a word stays out.
        return self._cached_stem(word) if len(word) <= _LONGEST_WORD else word

    def widened(self, terms: frozenset[str]) -> frozenset[str]:
        """The terms and what they are kinds of: "pet" along with "dog"."""
        return terms.union(self.general[term] for term in terms if term in self.general)

    def _term(self, phrase: Phrase) -> str:
        stems = self._stems(phrase)
        return self._named.at(stems, 0)[1] or " ".join(stems)

    def _stems(self, said: Iterable[str]) -> Phrase:
        return tuple(map(self.stem, said))

    def _stem(self, word: str) -> str:
        if self._stemmer is None or not word.isalpha():
            return word
        if (singular := word.removesuffix("s")) in self.language.unstemmed:
            return f"{singular}="  # Marked, or it could still equal another word's stem.
        for typed, known in self.language.stemmer_endings.items():
            if word.endswith(typed) and len(word) > len(typed) + 1:
                word = word.removesuffix(typed) + known
                break
        with self._stemming:
            return str(self._stemmer.stemWord(word))


@lru_cache(maxsize=32)
def analyzer_for(code: str) -> Analyzer:
    return Analyzer(code)
