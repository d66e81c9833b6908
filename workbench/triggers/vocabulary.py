"""Finds a topic's distinctive words, and removes duplicate triggers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from scenarios.routing.keywords import KeywordIndex, Trigger
from scenarios.text.languages import load_language
from scenarios.text.words import words
from workbench.triggers.answer_parser import is_valid_keyword

_WRITTEN_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_SHORTEST_WORD = 3
_MOST_EXAMPLES_READ = 500


def new_keywords(offered: Iterable[str], known: Sequence[str], language: str, *, most: int | None = None) -> list[str]:
    """The offered keywords, less repeats and those known but for capitals, accents, hyphens or a plural."""
    index = KeywordIndex([Trigger("", known)], language)
    fresh: dict[str, KeywordIndex] = {}
    for keyword in offered:
        # Two keywords are the same when each would catch the other.
        inside = [other for match in index.find(keyword) for other in match.matched]
        inside += [other for other, finder in fresh.items() if finder.find(keyword)]
        itself = KeywordIndex([Trigger("", [keyword])], language)
        if not any(itself.find(other) for other in inside):
            fresh[keyword] = itself
        if len(fresh) == most:
            break
    return list(fresh)


def new_examples(offered: Iterable[str], known: Sequence[str], language: str) -> list[str]:
    seen = {_normalize(example, language) for example in known}
    fresh = []
    for example in offered:
        if (skeleton := _normalize(example, language)) not in seen:
            seen.add(skeleton)
            fresh.append(example)
    return fresh


def is_everyday(text: str, language: str) -> bool:
    """Whether customers would write it about any topic, as they do "please" and "I want"."""
    said = load_language(language).spell_out(words(text))
    return bool(said) and all(word in _everyday_words(language) for word in said)


def distinctive_words(examples: Sequence[str], elsewhere: Iterable[str], language: str) -> list[str]:
    """Words that the examples use and the texts of other scenarios do not, most used first, as they were written."""
    theirs = {root for text in elsewhere for root in _roots(text, language)}
    uses: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for example in examples[:_MOST_EXAMPLES_READ]:
        roots = _roots(example, language)
        uses.update(root for root in roots if root not in theirs)
        spellings = roots | spellings
    ranked = sorted(uses, key=lambda root: (-uses[root], -len(root)))
    return [spellings[root] for root in ranked if is_valid_keyword(spellings[root])]


def _roots(text: str, language: str) -> dict[str, str]:
    written = _WRITTEN_WORD.findall(unicodedata.normalize("NFC", text).lower())
    significant = (word for word in written if len(word) >= _SHORTEST_WORD and not word[0].isdigit())
    return {_normalize(word, language): word for word in significant if not is_everyday(word, language)}


def _normalize(text: str, language: str) -> str:
    """A key shared by texts that differ only in capitals, accents, punctuation or regular plurals."""
    forms = load_language(language).plurals.forms
    return "".join(min(forms(word), key=lambda form: (len(form), form)) for word in words(text)) or text


@cache
def _everyday_words(code: str) -> frozenset[str]:
    language = load_language(code)
    phrases = [*language.greetings, *language.thanks, *language.courtesies, *language.filler, *language.days]
    alone = {phrase[0] for phrase in phrases if len(phrase) == 1 and phrase not in language.not_only_small_talk}
    in_greetings = {word for phrase in language.greetings for word in phrase}
    return language.function_words | language.asking | alone | in_greetings
