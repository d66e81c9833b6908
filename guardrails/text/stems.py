"""Stemming: a text's content words, reduced so that their forms compare equal."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

import Stemmer

from guardrails.languages import Language
from guardrails.text import fold_in_place, split_words
from plumbing.text import fold

Words = frozenset[str]

ROOT_LENGTH = 5  # The stemmers leave a verb and its noun apart, more so without accents.
LONGEST_CACHED = 4000


@lru_cache(maxsize=20_000)
def stem(word: str, language: Language) -> str:
    # A stemmer must not be shared between threads, and making one takes under a microsecond.
    return str(Stemmer.Stemmer(language.entries["words.stemmer"], 0).stemWord(word))


def content_stems(folded: str, language: Language) -> set[str]:
    return stems_among(split_words(folded), language)


def stems_among(words: Iterable[str], language: Language) -> set[str]:
    return set(filter(None, map(_content_stemmer(language), words)))


@cache
def _content_stemmer(language: Language) -> Callable[[str], str]:
    """Gives a word's stem, or nothing if the word carries no meaning."""
    common = language.words("words.common")

    @lru_cache(maxsize=20_000)
    def content_stem(word: str) -> str:
        return "" if word in common or len(word) >= 40 else stem(word, language)

    return content_stem


def roots_of(text: str, language: Language) -> Words:
    """The first letters of each content stem of an unfolded text."""
    return (_cached_roots if len(text) <= LONGEST_CACHED else _roots)(text, language)


def _roots(text: str, language: Language) -> Words:
    return frozenset({stem[:ROOT_LENGTH] for stem in stems_among(split_words(fold_in_place(text)), language)})


# The same articles and rows come back on every turn.
_cached_roots = lru_cache(maxsize=4096)(_roots)


@cache
def synonym_heads(language: Language) -> dict[str, str]:
    """Each stem of a group of synonyms, mapped to the group's first."""
    groups = [[stem(word, language) for word in fold(group).split()] for group in language.entries["loop.synonyms"]]
    return {member: group[0] for group in groups for member in group}
