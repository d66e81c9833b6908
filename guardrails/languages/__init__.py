"""Language tables: words and patterns, one TOML file a language. The header of `en.toml` gives the format."""

import re
import tomllib
import unicodedata
from functools import cache, cached_property
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
FALLBACK = "en"

_ACCENT = re.compile("[\u0300-\u036f]")
_REFERENCE = re.compile(r"<([a-z_]+\.[a-z_]+)>")
_WORD = re.compile(r"[a-z]+")
# A phrase that starts or ends with a letter must not touch another letter. Digits may: "10h", "R$10".
WORD_EDGE = r"(?<![a-z](?=[a-z]))"


def _unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text))


class Language:
    """One table, addressed as "section.entry". Its patterns apply to folded text."""

    def __init__(self, code: str, entries: dict[str, Any]) -> None:
        self.code = code
        self.entries = entries
        # Cached for each instance, because these are called for every number in the evidence.
        self.words = cache(self._words)
        self.meanings = cache(self._meanings)
        self.anywhere = cache(self._anywhere)
        self.leading = cache(self._leading)
        self.trailing = cache(self._trailing)
        self.prefilter_words = cache(self._prefilter_words)

    def _words(self, key: str) -> frozenset[str]:
        return frozenset(_unaccented(self.entries[key]).split())

    def _meanings(self, key: str) -> dict[str, Any]:
        return {_unaccented(phrase): meaning for phrase, meaning in self.entries[key].items()}

    def _anywhere(self, key: str) -> re.Pattern[str]:
        return re.compile(f"{WORD_EDGE}{self.expression(key)}{WORD_EDGE}", re.MULTILINE)

    def _leading(self, key: str) -> re.Pattern[str]:
        return re.compile(rf"{WORD_EDGE}({self.expression(key)}) {{0,6}}\Z", re.MULTILINE)

    def _trailing(self, key: str) -> re.Pattern[str]:
        return re.compile(f" {{0,6}}({self.expression(key)}){WORD_EDGE}", re.MULTILINE)

    def _prefilter_words(self, *keys: str) -> tuple[frozenset[str], tuple[str, ...]]:
        """The longest word of each phrase in these sets and tables, and the phrases that have none, such as "24/7"."""
        entries = (self.words(key) if isinstance(self.entries[key], str) else self.meanings(key) for key in keys)
        longest = {phrase: max(_WORD.findall(phrase), key=len, default="") for entry in entries for phrase in entry}
        return frozenset(filter(None, longest.values())), tuple(phrase for phrase in longest if not longest[phrase])

    @cached_property
    def foreign_words(self) -> frozenset[str]:
        """The distinctive words of the other languages that this one does not share."""
        return words_of_all_languages("words.distinctive") - self.words("words.distinctive")

    def expression(self, key: str) -> str:
        """The entry as a group of a regular expression."""
        entry = self.entries[key]
        if isinstance(entry, list):
            options = [_REFERENCE.sub(lambda found: self.expression(found[1]), _unaccented(item)) for item in entry]
        else:
            phrases = self.words(key) if isinstance(entry, str) else self.meanings(key)
            options = [re.escape(phrase) for phrase in sorted(phrases, key=lambda phrase: (-len(phrase), phrase))]
        return f"(?:{'|'.join(options) or '(?!)'})"


# Languages are compared by identity, and `cache` lets threads that start together each run the function.
_loaded: dict[str, Language] = {}


@cache
def all_languages() -> dict[str, Language]:
    shared = _read_entries(FOLDER / "_shared.toml")
    languages = {}
    for path in sorted(FOLDER.glob("[a-z]*.toml")):
        own = _read_entries(path)
        extended = {key: _joined(shared[key], own[key]) for key in shared.keys() & own.keys()}
        languages[path.stem] = _loaded.setdefault(path.stem, Language(path.stem, shared | own | extended))
    return languages


def _read_entries(path: Path) -> dict[str, Any]:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return {f"{section}.{name}": entry for section in table for name, entry in table[section].items()}


def _joined(shared: Any, own: Any) -> Any:
    if isinstance(own, str):
        return f"{shared} {own}"
    return shared | own if isinstance(own, dict) else shared + own


def get_language(code: str) -> Language:
    """The table for "pt", "pt-BR" or "pt_br". A language without one gets English, which still reads digits."""
    languages = all_languages()
    return languages.get(code.strip().lower().replace("_", "-").partition("-")[0]) or languages[FALLBACK]


def guess_language(folded: str, expected: Language) -> Language:
    """The language of a text, since customers, staff and tools do not all write the inbox's."""
    return language_of(frozenset(_WORD.findall(folded, 0, 400)), expected)


def language_of(words: frozenset[str], expected: Language) -> Language:
    if words.isdisjoint(expected.foreign_words):
        return expected
    # One word is no proof: without their accents, Portuguese "lá" and "tô" are Spanish and English.
    best, best_count = expected, max(1, len(words & expected.words("words.distinctive")))
    for language in all_languages().values():
        if (count := len(words & language.words("words.distinctive"))) > best_count:
            best, best_count = language, count
    return best


@cache
def words_of_all_languages(key: str) -> frozenset[str]:
    """A set of words from every language, for keys of tool results, which are too short to show their language."""
    return frozenset().union(*(language.words(key) for language in all_languages().values()))
