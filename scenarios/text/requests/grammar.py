"""How each language asks: one TOML file a language, found by its name. `en.toml` explains each key."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from rapidfuzz.distance import OSA

from guardrails.languages import get_language
from guardrails.text import Text
from plumbing.text import fold
from scenarios.text.languages import load_language
from scenarios.text.words import APOSTROPHES, words

_SHORTEST_CORRECTED = 5
_PART = re.compile(r"\{([a-z_]+)\}")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_ONE_APOSTROPHE = str.maketrans(dict.fromkeys([*APOSTROPHES, "´"], "'"))


class Grammar:
    """Its patterns apply to what `spell` gives, and match whole words only."""

    def __init__(self, code: str) -> None:
        data = tomllib.loads((files(__package__) / f"{code}.toml").read_text(encoding="utf-8"))
        self.code = code
        self._contractions: Mapping[str, str] = data.get("contractions", {})
        self._often_misspelt = words(data["often_misspelt"])
        self._well_spelt = frozenset(words(data["well_spelt"]))
        self._parts: Mapping[str, str] = data["parts"]
        self._patterns = {name: self._compile(listed) for name, listed in data["patterns"].items()}

    def spell(self, text: str) -> str:
        """Folded words with one space between them, and with abbreviations written out."""
        text = text.lower().translate(_ONE_APOSTROPHE)
        for short, full in self._contractions.items():
            text = text.replace(short, full)
        return " ".join(load_language(self.code).spell_out([*map(self._corrected, words(text))]))

    def opens(self, name: str, said: str) -> re.Match[str] | None:
        return self._patterns[name].match(said)

    def within(self, name: str, said: str) -> re.Match[str] | None:
        return self._patterns[name].search(said)

    def is_all(self, name: str, said: str) -> bool:
        return bool(self._patterns[name].fullmatch(said))

    def _corrected(self, word: str) -> str:
        """A slip in the middle only: at either end, a letter more or less makes another word."""
        word = _STRETCHED.sub(r"\1", word)
        if len(word) < _SHORTEST_CORRECTED or word in self._well_spelt:
            return word
        alike = (right for right in self._often_misspelt if (right[0], right[-1]) == (word[0], word[-1]))
        return next((right for right in alike if OSA.distance(word, right) <= 1), word)

    def _compile(self, alternatives: Iterable[str]) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{fold(self._expand('|'.join(alternatives)))})\b")

    def _expand(self, pattern: str) -> str:
        return _PART.sub(lambda part: f"(?:{self._expand(self._choices(part[1]))})", pattern)

    def _choices(self, part: str) -> str:
        return "|".join(re.split(r",\s+", self._parts[part].strip()))


@cache
def grammar_of(code: str) -> Grammar:
    return Grammar(code)


def grammar_for(text: str, expected: str) -> Grammar:
    """Customers do not always write in their inbox's language."""
    return grammar_of(Text(text, get_language(expected)).language.code)
