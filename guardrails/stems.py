"""The words that carry a text's meaning, reduced so that their forms compare equal."""

from functools import cache, lru_cache

import Stemmer

from guardrails.language import Language
from guardrails.text import WORD
from plumbing.text import fold


@lru_cache(maxsize=20_000)
def stem(word: str, language: Language) -> str:
    # A stemmer must not be shared between threads, and making one takes under a microsecond.
    return str(Stemmer.Stemmer(language.entries["words.stemmer"], 0).stemWord(word))


def content_stems(folded: str, language: Language) -> set[str]:
    common = language.words("words.common")
    return {stem(word, language) for word in WORD.findall(folded) if word not in common and len(word) < 40}


@cache
def synonym_heads(language: Language) -> dict[str, str]:
    """Each stem of a group of synonyms, mapped to the group's first."""
    groups = [[stem(word, language) for word in fold(group).split()] for group in language.entries["loop.synonyms"]]
    return {member: group[0] for group in groups for member in group}
