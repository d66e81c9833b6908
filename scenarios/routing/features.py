"""Describes a text by weighted features: stems, pairs of words, pieces of words, and what it is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from scenarios.knowledge.search.spelling import Speller
from scenarios.text.analysis import analyzer_for
from scenarios.text.phrases import PhraseTable
from scenarios.text.words import words

# A long message or a pasted page must not make routing slow.
_MAX_CHARACTERS = 1000
_MAX_WORD = 24

_STEM = 1.3
_COMMON_WORD = 2.0  # It has no pieces, and "on" or "not" can be all that tells two scenarios apart.
_NEIGHBOURS = 1.3
_NEARBY = 0.8
_NEARBY_WORDS = 3
_EDGE = 1.0
_TOPIC = 1.6
_PIECE_SIZES = (3, 4)
_USUAL_PIECES = 12
_PIECE_DAMPING = 0.2  # A long word has more pieces, and should count only a little more for them.


@dataclass(frozen=True)
class Features:
    subject: dict[str, float]  # From the words that carry meaning.
    phrasing: dict[str, float]  # From word order and the words that any message has.
    topics: frozenset[str]  # Without dates, numbers and other details, as knowledge search reads them.
    word_count: int
    raises_something: bool  # It asks, complains or wants something undone.


class FeatureExtractor:
    def __init__(self, code: str) -> None:
        self._analyzer = analyzer_for(code)
        language = self._analyzer.language
        self._common = language.function_words | {phrase[0] for phrase in language.filler if len(phrase) == 1}
        meaningful = {*language.details, *language.not_only_small_talk}
        courtesies = [phrase for phrase in [*language.greetings, *language.thanks] if phrase not in meaningful]
        self._courtesies = PhraseTable(dict.fromkeys(courtesies, True))

    def speller(self, texts: Iterable[str]) -> Speller:
        return Speller((text[:_MAX_CHARACTERS] for text in texts), self._analyzer)

    def extract(self, text: str, speller: Speller | None = None) -> Features:
        everything = self._analyzer.language.spell_out([word[:_MAX_WORD] for word in words(text[:_MAX_CHARACTERS])])
        if speller:
            everything = speller.joined(everything)
            corrections = speller.corrections(everything)
            everything = [fixed for word in everything for fixed in corrections.get(word, [word])]
        said = self._without_courtesies(everything) or everything
        stems = [self._analyzer.stem(word) for word in said]
        subject: dict[str, float] = {}
        phrasing = {f"{one} {other}": _NEIGHBOURS for one, other in pairwise(stems)}
        if stems:
            phrasing |= {f"^{stems[0]}": _EDGE, f"{stems[-1]}$": _EDGE}
        recent: list[str] = []
        for word, stem in zip(said, stems, strict=True):
            if word in self._common:
                phrasing[f"={stem}"] = _COMMON_WORD
                continue
            subject.update(_pieces(word))
            subject[f"={stem}"] = _STEM
            for other in recent[-_NEARBY_WORDS:]:
                subject[f"{other}+{stem}" if other < stem else f"{stem}+{other}"] = _NEARBY
            recent.append(stem)
        analysis = self._analyzer.analyze(said)
        topics = self._analyzer.widened(analysis.topics)
        subject |= {f"#{topic}": _TOPIC for topic in sorted(topics)}
        subject |= {f"?{aspect}": _TOPIC for aspect in sorted(analysis.aspects)}
        asks = "?" in text or bool(analysis.aspects) or not self._analyzer.language.asking.isdisjoint(said[:1])
        objects = analysis.is_complaint or not self._analyzer.reversals.isdisjoint(topics)
        return Features(subject, phrasing, topics, len(said), asks or objects)

    def _without_courtesies(self, said: Sequence[str]) -> list[str]:
        kept = []
        position = 0
        while position < len(said):
            length, _ = self._courtesies.at(said, position)
            if not length:
                kept.append(said[position])
            position += length or 1
        return kept


@lru_cache(maxsize=32)
def feature_extractor(language: str) -> FeatureExtractor:
    return FeatureExtractor(language)


@lru_cache(maxsize=10_000)
def _pieces(word: str) -> dict[str, float]:
    """Runs of letters, which survive a typing mistake or another ending."""
    marked = f"<{word}>"
    pieces = [marked[start : start + size] for size in _PIECE_SIZES for start in range(len(marked) - size + 1)]
    return dict.fromkeys(pieces, (_USUAL_PIECES / len(pieces)) ** _PIECE_DAMPING)
